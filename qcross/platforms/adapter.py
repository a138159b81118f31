"""The interface through which `qcross.testing` inspects an SDK's objects in the user's process.

`check --python` loads adapters in an interpreter that has only the SDK, so they import the engine lazily.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from qcross.program.observables import Observable

PauliTerms = Sequence[tuple[Any, Mapping[Any, str]]]
"""Coefficients, each with a map from the SDK's qubits to the letters I, X, Y and Z."""


class Adapter:
    """A subclass imports its SDK, so it is loaded only when the user passes an object of that SDK."""

    circuit_type: type

    def get_function_parameters(self, function: Any) -> Sequence[str] | None:
        """Return the required parameters of a function that builds a circuit, or None for any other object."""
        return None

    def build_circuit(self, function: Any, values: Mapping[str, float]) -> Any:
        """Return the circuit of a function that `get_function_parameters` accepts."""
        raise NotImplementedError

    def get_pauli_terms(self, observable: Any) -> tuple[PauliTerms, int | None] | None:
        """Return the terms of an observable and, if its qubits are only indices, its width. Else return None."""
        return None

    def get_variables(self, circuit: Any, get_value: Callable[[str], float]) -> dict[str, Any]:
        """Return the namespace variables that the importer needs. `get_value` gives a free parameter's value."""
        raise NotImplementedError

    def get_qubit_indices(self, circuit: Any, source: Any) -> dict[Hashable, int] | None:
        """Map each qubit name of `circuit` to its imported wire, reusing the names of `source` if it is set.

        None means that the circuit has only the wires that its operations use, each named by its index.
        """
        raise NotImplementedError

    def find_unsupported_feature(self, circuit: Any) -> str | None:
        """Describe anything that affects the circuit's result but is missing from its imported program."""
        return None

    def get_boundary_qubits(self, circuit: Any) -> tuple[Sequence[Hashable], Sequence[Hashable]]:
        """Return the names of the qubits that `circuit` declares to start at zero, and of those that it discards."""
        return (), ()

    def has_observables(self, circuit: Any) -> bool:
        """Return whether `circuit` requests a result that its imported program does not define."""
        return False

    def split_observables(self, circuit: Any) -> tuple[Any, list[Observable]]:
        """Return `circuit` without its final observables, and those observables."""
        return circuit, []

    def get_qubit_name(self, qubit: Any) -> Hashable:
        """Return the name of `qubit`, which is an integer if the SDK numbers it."""
        return qubit  # type: ignore[no-any-return]

    def get_layout(self, circuit: Any) -> tuple[Sequence[int], Sequence[int]] | None:
        """Return the initial and final layout, if `circuit` records them."""
        return None

    def to_function(self, transform: Any, input_type: type | None) -> Any:
        """Return `transform` as a function of a circuit. `input_type` is its parameter's annotation."""
        return transform

    def remap_qubits(self, built_circuit: Any, original: Any) -> Any:
        """Return `built_circuit`, which was built from the import of `original`, on the qubits of `original`."""
        return built_circuit

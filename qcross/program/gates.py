"""The gate registry: the semantics of each operation name. Platforms register their SDK-specific gates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

import bloqs

type Matrix = NDArray[np.complex128]
type KrausFunction = Callable[[Sequence[float], Any, tuple[int, ...]], Sequence[Matrix]]
"""Maps an operation's angles, `data` and wire dimensions to its Kraus operators."""


@dataclass(frozen=True)
class GateDefinition:
    """The semantics of an operation. A unitary has one Kraus operator, and a directive has none.

    The first qubit is the most significant. `num_qubits` is None for a variable-width operation.
    """

    name: str
    num_qubits: int | None
    num_params: int
    kraus: KrausFunction
    is_unitary: bool = True
    sample_data: Callable[[Random, tuple[int, ...]], tuple[complex, ...] | str] | None = None
    """Returns random `data` for the given wire dimensions. None if the operation has no `data`."""
    supports_qudits: bool = False
    action: Callable[[Sequence[float], Any, Matrix, bool], Matrix] | None = None
    """Applies the gate to column vectors without building its matrix. See `qcross.program.actions`."""


GATE_DEFINITIONS: dict[str, GateDefinition] = {}


def register_definition(definition: GateDefinition) -> None:
    if GATE_DEFINITIONS.setdefault(definition.name, definition) is not definition:
        raise ValueError(f"An operation named {definition.name!r} is already registered.")


def register_gate(name: str, num_qubits: int, num_params: int, matrix: Callable[..., Matrix]) -> None:
    """Register a qubit gate whose `matrix` is a function of its angles only."""
    definition = GateDefinition(name, num_qubits, num_params, lambda angles, _data, _dims: (matrix(*angles),))
    register_definition(definition)


def get_pauli_matrix(paulis: str) -> Matrix:
    product: Any = np.ones((1, 1), dtype=complex)
    for letter in paulis:
        product = np.kron(product, bloqs.GATES["id" if letter == "I" else letter.lower()].matrix())
    return np.asarray(product)


for _gate in bloqs.GATES.values():
    register_gate(_gate.name, _gate.num_qubits, len(_gate.params), _gate.matrix)

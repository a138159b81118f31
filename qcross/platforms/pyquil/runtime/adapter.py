"""The adapter for PyQuil programs, which runs in the user's process."""

from collections.abc import Callable, Hashable
from typing import Any

import pyquil
from pyquil.gates import I
from pyquil.paulis import PauliSum, PauliTerm
from pyquil.quilatom import Qubit
from pyquil.quilbase import Pragma

from qcross.platforms.adapter import Adapter, PauliTerms

_NOISE_PRAGMAS = ("ADD-KRAUS", "READOUT-POVM")


class PyQuilAdapter(Adapter):
    circuit_type = pyquil.Program

    def get_variables(self, circuit: Any, get_value: Callable[[str], float]) -> dict[str, Any]:
        resolved_circuit = circuit.copy()
        resolved_circuit.resolve_label_placeholders()
        values = {}
        for name, region in circuit.declarations.items():
            if region.memory_type == "REAL":
                size = region.memory_size
                values[name] = [get_value(f"{name}[{index}]" if size > 1 else name) for index in range(size)]
        return {"circuit": resolved_circuit, "values": values}

    def find_unsupported_feature(self, circuit: Any) -> str | None:
        commands = [pragma.command for pragma in circuit.instructions if isinstance(pragma, Pragma)]
        reasons = (f"the noise model in PRAGMA {name}" for name in commands if name in _NOISE_PRAGMAS)
        return next(reasons, None)

    def get_qubit_indices(self, circuit: Any, source: Any) -> None:
        return None

    def get_qubit_name(self, qubit: Any) -> Hashable:
        return qubit.index if isinstance(qubit, Qubit) else super().get_qubit_name(qubit)

    def get_pauli_terms(self, observable: Any) -> tuple[PauliTerms, int | None] | None:
        if not isinstance(observable, PauliTerm | PauliSum):
            return None
        terms = observable.terms if isinstance(observable, PauliSum) else [observable]
        return [(term.coefficient, dict(iter(term))) for term in terms], None

    def remap_qubits(self, built_circuit: Any, original: Any) -> Any:
        """Add an identity gate on each idle qubit of `original`, since a program's matrix omits idle qubits."""
        idle_qubits = original.get_qubit_indices() - built_circuit.get_qubit_indices()
        return built_circuit + [I(qubit) for qubit in idle_qubits]


ADAPTER = PyQuilAdapter()

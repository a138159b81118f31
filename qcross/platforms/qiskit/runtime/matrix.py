from typing import Any

from qiskit import QuantumCircuit
from qiskit.quantum_info import Operator


def compute_matrix(
    circuit: QuantumCircuit, values: Any, features: Any, qubit_count: int, width: int, has_layout: bool
) -> Any:
    """Return the unitary of `circuit` on its first `width` logical qubits, with ancillas in the zero state."""
    if qubit_count > width:
        return _to_matrix(circuit, values, features, has_layout)[: 2**width, : 2**width]
    return _to_matrix(circuit, values, features, has_layout)


def _to_matrix(circuit: QuantumCircuit, values: Any, features: frozenset[str], has_layout: bool) -> Any:
    return (Operator.from_circuit if has_layout else Operator)(
        _remove_measurements(circuit, features).assign_parameters(values, strict=False)
        if "symbol" in features
        else _remove_measurements(circuit, features)
    ).data


def _remove_measurements(circuit: QuantumCircuit, features: frozenset[str]) -> QuantumCircuit:
    return circuit.remove_final_measurements(inplace=False) if "measure" in features else circuit

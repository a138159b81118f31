"""The unitary of a value that a nested call receives or returns, for fault localization."""

from typing import Any

from qiskit.circuit import Operation, QuantumCircuit
from qiskit.quantum_info import Operator

from qcross.runtime.tracing.call_checks import MAX_QUBIT_COUNT, Factor


def list_factors(value: Any) -> list[Factor] | None:
    """A DAGCircuit has none, because passes modify it after the call that is checked."""
    if not isinstance(value, QuantumCircuit | Operation) or value.num_qubits > MAX_QUBIT_COUNT:
        return None
    return [(Operator(value).data, None)]

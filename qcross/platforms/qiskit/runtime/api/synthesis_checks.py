"""Checks of decomposers and synthesis plugins."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.converters import dag_to_circuit
from qiskit.quantum_info import Statevector
from qiskit.transpiler import PassManager

from qcross.platforms.qiskit.runtime.api.semantics import get_matrix
from qcross.runtime.api.assertions import assert_close, require_success


def check_decomposer(
    name: str, decompose: Callable[[Any], Any], matrices: Sequence[Any], tolerance: float
) -> None:
    """One decomposer is used for all matrices."""
    for matrix in matrices:
        result = decompose(np.array(matrix, dtype=complex))
        circuit = result if isinstance(result, QuantumCircuit) else dag_to_circuit(result)
        assert_close(
            name, "synthesizes a non-equivalent matrix", get_matrix(circuit), matrix, tolerance, True
        )
        assert_close(f"The global phase of {name}", "is wrong", get_matrix(circuit), matrix, tolerance)


def check_plugin(
    name: str,
    synthesis: Any,
    operation: Any,
    qubits: Sequence[int],
    input_qubits: Sequence[int],
    width: int,
    up_to_phase: bool,
) -> str | None:
    """Of the qubits that the operation does not use, those in `input_qubits` are dirty and the others are clean."""
    circuit = QuantumCircuit(width)
    for qubit in input_qubits:
        circuit.u(0.9 + 0.3 * qubit, 0.4 * qubit + 0.2, 0, qubit)
    circuit.append(operation, qubits)
    result = require_success(PassManager([synthesis]).run, circuit)
    if result.count_ops() == circuit.count_ops():
        return "the plugin did not apply"
    actual = Statevector(result).data
    assert_close(
        name, "synthesizes a non-equivalent operation", actual, Statevector(circuit).data, 1e-6, up_to_phase
    )
    return None

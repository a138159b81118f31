"""Analytical decompositions. `entries` is the program's unitary, as the reference simulator computes it."""

from typing import Any

import cirq
import numpy as np

from qcross.platforms.cirq.runtime.arguments import Keywords, Qubits, Values

Entries = list[list[complex]]


def decompose_matrix(qubits: Qubits, entries: Entries, component: str, keywords: Keywords) -> Any:
    matrix = np.array(entries, dtype=complex)
    if component == "single_qubit_matrix_to_phxz":
        return cirq.Circuit((cirq.single_qubit_matrix_to_phxz(matrix) or cirq.I).on(*qubits))
    if component == "single_qubit_matrix_to_pauli_rotations":
        rotations = cirq.single_qubit_matrix_to_pauli_rotations(matrix)
        return cirq.Circuit(pauli.on(*qubits) ** exponent for pauli, exponent in rotations)
    if component == "single_qubit_op_to_framed_phase_form":
        frame, relative_phase, global_phase = cirq.single_qubit_op_to_framed_phase_form(matrix)
        matrix = global_phase * frame.conj().T @ np.diag([1, relative_phase]) @ frame
        return cirq.Circuit(cirq.MatrixGate(matrix).on(*qubits))
    if component.startswith("single_qubit"):
        return cirq.Circuit(gate.on(*qubits) for gate in getattr(cirq, component)(matrix))
    if component == "two_qubit_matrix_to_diagonal_and_cz_operations":
        diagonal, operations = getattr(cirq, component)(*qubits, matrix, **keywords)
        return cirq.Circuit(cirq.MatrixGate(diagonal).on(*qubits), operations)
    if component.startswith("prepare"):
        return cirq.Circuit(getattr(cirq, component)(*qubits, matrix[:, 0], **keywords))
    if component == "quantum_shannon_decomposition":
        return cirq.Circuit(cirq.quantum_shannon_decomposition(list(qubits), matrix))
    return cirq.Circuit(getattr(cirq, component)(*qubits, matrix, **keywords))


def decompose_to_fsim(qubits: Qubits, entries: Entries, theta: float, phi: float) -> cirq.Circuit:
    matrix, fsim = np.array(entries, dtype=complex), cirq.FSimGate(theta, phi)
    return cirq.decompose_two_qubit_interaction_into_four_fsim_gates(matrix, fsim_gate=fsim, qubits=qubits)


def append_cphase(circuit: cirq.Circuit, qubits: Qubits, exponent: float, theta: float, phi: float) -> Any:
    gate, fsim = cirq.CZPowGate(exponent=exponent), cirq.FSimGate(theta, phi)
    return circuit + cirq.Circuit(cirq.decompose_cphase_into_two_fsim(gate, fsim_gate=fsim, qubits=qubits))


def decompose_parameterized(circuit: cirq.Circuit, values: Values, keywords: Keywords) -> cirq.Circuit:
    def decompose_op(operation: cirq.Operation) -> Any:
        parts: Any = cirq.is_parameterized(operation) and len(operation.qubits) == 2
        parts = parts and cirq.parameterized_2q_op_to_sqrt_iswap_operations(operation, **keywords)
        return operation if parts is NotImplemented or not parts else parts

    return cirq.resolve_parameters(cirq.Circuit(map(decompose_op, circuit.all_operations())), values)


def append_controlled_x(circuit: cirq.Circuit, qubits: Qubits, controls: int) -> Any:
    control_qubits, free_qubits = qubits[1 : controls + 1], qubits[controls + 1 :]
    return circuit + cirq.Circuit(cirq.decompose_multi_controlled_x(control_qubits, qubits[0], free_qubits))


def decompose_controlled_rotation(entries: Entries, controls: int) -> tuple[cirq.Circuit, Qubits]:
    matrix = np.array(entries, dtype=complex)
    qubits: Any = cirq.LineQubit.range(controls + 1)
    circuit = cirq.Circuit(cirq.decompose_multi_controlled_rotation(matrix, qubits[1:], qubits[0]))
    return circuit, qubits


def decompose_tableau(circuit: cirq.Circuit, qubits: Qubits) -> cirq.Circuit:
    tableau = cirq.CliffordGate.from_op_list(list(circuit.all_operations()), qubits).clifford_tableau
    return cirq.Circuit(cirq.decompose_clifford_tableau_to_operations(qubits, tableau))


def convert_to_pauli_string(circuit: cirq.Circuit, qubits: Qubits, entries: Entries) -> cirq.Circuit:
    string = cirq.transformers.unitary_to_pauli_string(np.array(entries, dtype=complex))
    return circuit if string is None else cirq.Circuit(string.on(*qubits))


def append_hamiltonian(circuit: cirq.Circuit, qubits: Qubits, formulas: list[str], angle: float) -> Any:
    names = [f"x{index}" for index in range(len(qubits))]
    return circuit + cirq.BooleanHamiltonianGate(names, formulas, angle).on(*qubits)

"""Protocols on single operations. Each is applied to every operation as a semantics-preserving rewrite."""

from typing import Any

import cirq
import numpy as np


def replace_equal_operations(circuit: cirq.Circuit, component: str, exponent: int | None) -> cirq.Circuit:
    def rewrite_op(operation: Any) -> Any:
        if not operation.gate:
            variant = operation
        elif exponent is None:
            variant = operation.with_qubits(*operation.qubits[::-1])
        else:
            variant = cirq.pow(operation.untagged, exponent, operation)
        if component == "Operation.__eq__":
            return variant if variant == operation else operation
        return variant if cirq.equal_up_to_global_phase(variant, operation) else operation

    return cirq.Circuit(map(rewrite_op, circuit.all_operations()))


def swap_commuting(circuit: cirq.Circuit, moments: bool) -> cirq.Circuit:
    elements: Any = list(circuit if moments else circuit.all_operations())
    for index in range(len(elements) - 1):
        if cirq.commutes(elements[index], elements[index + 1], default=False):
            elements[index], elements[index + 1] = elements[index + 1], elements[index]
    return cirq.Circuit(elements, strategy=cirq.InsertStrategy.NEW)


def rewrite_operations(
    circuit: cirq.Circuit, component: str, exponents: Any = (), turns: float = 0
) -> cirq.Circuit:
    def rewrite_op(op: Any) -> Any:
        if component == "pow":
            powers = [cirq.pow(op, exponent, None) for exponent in exponents] if op.gate else [None]
            return op if None in powers else powers
        if component == "phase_by":
            phased_op = cirq.phase_by(op, turns, 0, default=None) if op.qubits else None
            if phased_op is None:
                return op
            rotation = cirq.Z(op.qubits[0]) ** (2 * turns)
            return [rotation, phased_op, rotation**-1]
        if component == "CliffordGate.from_op_list":
            gate: Any = cirq.CliffordGate.from_op_list([op], op.qubits)
            return [(gate**exponent).on(*op.qubits) for exponent in exponents]
        gate = len(op.qubits) == 1 and cirq.SingleQubitCliffordGate.from_unitary(cirq.unitary(op))
        return [(gate**2).on(*op.qubits), (gate**-1).on(*op.qubits)] if gate else op

    return cirq.Circuit(map(rewrite_op, circuit.all_operations()))


def compute_distances(circuit: cirq.Circuit) -> tuple[list[float], list[float]]:
    bounds = [cirq.trace_distance_bound(op) for op in circuit.all_operations()]
    spectra: Any = [np.angle(np.linalg.eigvals(cirq.unitary(op))) for op in circuit.all_operations()]
    distances = [cirq.trace_distance_from_angle_list(angles) for angles in spectra]
    return bounds, distances


def is_bounded(bounds: list[float], distances: list[float]) -> bool:
    return all(bound > distance - 1e-6 for bound, distance in zip(bounds, distances, strict=True))


def multiply_unitaries(circuit: cirq.Circuit, qubits: Any, component: str) -> np.ndarray:
    def to_matrix_gate(op: cirq.Operation) -> cirq.Operation:
        if component == "unitary":
            return cirq.MatrixGate(cirq.unitary(op), qid_shape=cirq.qid_shape(op)).on(*op.qubits)
        terms = cirq.pauli_expansion(op, default=None) if op.qubits else None
        if terms is None:
            return op
        matrix: Any = sum(
            weight * cirq.unitary(cirq.DensePauliString(term)) for term, weight in terms.items()
        )
        return cirq.MatrixGate(matrix, unitary_check=False).on(*op.qubits)

    return cirq.Circuit(map(to_matrix_gate, circuit.all_operations())).unitary(qubit_order=qubits)


def apply_channels(circuit: cirq.Circuit, qubits: Any) -> Any:
    """Convert each moment through every representation of a channel before applying it."""
    line = cirq.LineQubit.range(len(qubits))
    result = np.eye(4 ** len(line))[0]
    for moment in circuit.transform_qubits(dict(zip(qubits, line, strict=True))):
        choi = cirq.kraus_to_choi(cirq.kraus(moment.expand_to(line)))
        operators = cirq.superoperator_to_kraus(cirq.choi_to_superoperator(choi))
        result = cirq.kraus_to_superoperator(operators) @ result
    return result

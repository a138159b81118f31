"""Equality and commutation of opaque gates."""

from functools import lru_cache

import numpy as np

from qcross.oracles.wide.circuits import MAX_GATE_QUBITS, Gate, compute_matrix, multiply_gates
from qcross.oracles.wide.factoring import ROUNDING_ERROR, split_phase
from qcross.program import Block, Operation
from qcross.program.gates import get_pauli_matrix


def _get_narrow_node(gate: Gate) -> Operation | Block | None:
    is_narrow = gate.is_unitary and len(gate.wires) <= MAX_GATE_QUBITS
    return gate.node if is_narrow and isinstance(gate.node, Operation | Block) else None


def match_gates(expected: Gate, actual: Gate) -> tuple[float, float] | None:
    """If `actual` is `expected` times a phase, return that phase and the rounding error."""
    if expected.wires == actual.wires and expected.node == actual.node:
        return 0.0, 0.0
    expected_node, actual_node = _get_narrow_node(expected), _get_narrow_node(actual)
    if expected_node is None or actual_node is None or set(expected.wires) != set(actual.wires):
        return None
    actual_matrix = multiply_gates([Gate(actual.wires, compute_matrix(actual_node))], expected.wires)
    phase, error = split_phase(actual_matrix @ compute_matrix(expected_node).conj().T)
    return (phase, error) if error <= ROUNDING_ERROR else None


def is_commuting(first: Gate, second: Gate) -> bool:
    """Return True if, on each shared wire, both gates commute with the same Pauli operator. That is sufficient."""
    first_node, second_node = _get_narrow_node(first), _get_narrow_node(second)
    if first_node is None or second_node is None:
        return False
    first_axes = dict(zip(first.wires, _find_commuting_axes(first_node), strict=True))
    second_axes = zip(second.wires, _find_commuting_axes(second_node), strict=True)
    return all(axes & first_axes[wire] for wire, axes in second_axes if wire in first_axes)


@lru_cache(maxsize=1 << 12)
def _find_commuting_axes(node: Operation | Block) -> list[set[str]]:
    """Return, for each qubit of `node`, the Pauli operators on it that commute exactly with `node`."""
    matrix, qubit_count = compute_matrix(node), len(node.qubits)

    def is_commuting_axis(qubit: int, axis: str) -> bool:
        pauli = get_pauli_matrix("I" * qubit + axis + "I" * (qubit_count - qubit - 1))
        return np.array_equal(pauli @ matrix, matrix @ pauli)

    return [{axis for axis in "XYZ" if is_commuting_axis(qubit, axis)} for qubit in range(qubit_count)]

"""A tape's unitary."""

from typing import Any

import pennylane as qml

from qcross.platforms.pennylane.runtime.passes import Wires


def compute_matrix(circuit: qml.tape.QuantumScript, wires: Wires) -> Any:
    return qml.matrix(circuit, wire_order=wires)


def compute_unitary(
    circuit: Any, wires: Wires, final_layout: list[int], qubit_count: int, width: int, has_layout: bool
) -> Any:
    """Return the unitary on the first `width` logical qubits, with the ancillas in state 0."""
    if not has_layout and qubit_count <= width:
        return compute_matrix(circuit, wires)
    unitary = compute_matrix(circuit, wires)
    if has_layout:
        unitary = unitary.reshape([2] * qubit_count + [-1]).transpose([*final_layout, qubit_count])
        unitary = unitary.reshape(2**qubit_count, -1)
    if qubit_count > width:
        return unitary[:: 2 ** (qubit_count - width), :: 2 ** (qubit_count - width)]
    return unitary

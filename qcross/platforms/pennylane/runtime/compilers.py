"""Calls that decompose or route a tape."""

from typing import Any

import networkx as nx
import pennylane as qml
from pennylane.tape import QuantumScript

from qcross.platforms.pennylane.runtime.passes import Wires

Edges = list[tuple[int, int]]


def resolve_work_wires(circuit: QuantumScript, wires: Wires) -> tuple[QuantumScript, Wires]:
    """Replace dynamic wires with integers. PennyLane raises WireError if one remains."""
    [circuit], _ = qml.transforms.resolve_dynamic_wires(circuit, min_int=100 + len(wires))
    wires = wires + [wire for wire in circuit.wires if wire not in wires and isinstance(wire, int)]
    qml.devices.preprocess.validate_device_wires(circuit, qml.wires.Wires(wires))
    return circuit, wires


def decompose_with_graph(
    circuit: QuantumScript, wires: Wires, keywords: dict[str, Any], work_wires: int
) -> tuple[QuantumScript, Wires]:
    qml.decomposition.enable_graph()
    try:
        [circuit], _ = qml.transforms.decompose(circuit, **keywords)
    finally:
        qml.decomposition.disable_graph()
    return resolve_work_wires(circuit, wires) if work_wires else (circuit, wires)


def transpile_tape(circuit: QuantumScript, wires: Wires, edges: Edges) -> tuple[QuantumScript, list[int]]:
    """Route `circuit` onto `edges`. The wires of an added measurement give the final layout."""
    circuit = circuit.copy(measurements=[*circuit.measurements, qml.probs(wires=wires)])
    [routed_tape], _ = qml.transforms.transpile(
        circuit, coupling_map=[(wires[i], wires[j]) for i, j in edges]
    )
    final_layout = [wires.index(wire) for wire in routed_tape.measurements[-1].wires]
    circuit = routed_tape.copy(measurements=routed_tape.measurements[:-1])
    return circuit, final_layout


def apply_rowcol(circuit: QuantumScript, edges: Edges) -> QuantumScript:
    [circuit], _ = qml.transforms.rowcol(circuit, nx.Graph(edges))
    return circuit


def is_routed(circuit: QuantumScript, wires: Wires, edges: Edges) -> bool:
    return {frozenset(operation.wires) for operation in circuit.operations if len(operation.wires) == 2} <= {
        frozenset((wires[i], wires[j])) for i, j in edges
    }

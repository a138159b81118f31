"""Calls of the transforms that optimize a tape or move its measurements."""

from typing import Any

import pennylane as qml
from pennylane.tape import QuantumScript

Wires = list[int | str]


def apply_transform(circuit: QuantumScript, component: str, keywords: dict[str, Any]) -> QuantumScript:
    [circuit], _ = getattr(qml.transforms, component)(circuit, **keywords)
    return circuit


def order_wires(circuit: QuantumScript, wires: Wires) -> QuantumScript:
    """Use every wire once, in order, for calls that fail on nearly all tapes with idle or unordered wires."""
    return circuit.copy(operations=[*map(qml.Identity, wires), *circuit.operations])


def match_pattern(
    circuit: QuantumScript, wires: Wires, pattern: str, is_ordered: bool = True
) -> QuantumScript:
    if is_ordered:
        circuit = order_wires(circuit, wires)
    operations = {
        "phases": [qml.S(0), qml.S(0), qml.Z(0)],
        "cnots": [qml.CNOT([1, 2]), qml.CNOT([0, 1]), qml.CNOT([1, 2]), qml.CNOT([0, 1]), qml.CNOT([0, 2])],
        "swap": [qml.CNOT([0, 1]), qml.CNOT([1, 0]), qml.CNOT([0, 1]), qml.SWAP([0, 1])],
        "cz": [qml.H(1), qml.CNOT([0, 1]), qml.H(1), qml.CZ([0, 1])],
        "flips": [qml.X(0), qml.CNOT([0, 1]), qml.X(0), qml.CNOT([0, 1]), qml.X(1)],
    }[pattern]
    [circuit], _ = qml.transforms.pattern_matching_optimization(circuit, [qml.tape.QuantumScript(operations)])
    return circuit


def match_gate(circuit: QuantumScript, wires: Wires, transform: str) -> QuantumScript:
    [circuit], _ = getattr(qml.transforms, transform)(order_wires(circuit, wires))
    return circuit


def defer_measurements(circuit: QuantumScript, wires: Wires) -> tuple[QuantumScript, Wires]:
    [circuit], _ = qml.transforms.defer_measurements(circuit)
    wires = wires + [wire for wire in circuit.wires if wire not in wires]
    return circuit, wires


def simplify_tape(circuit: QuantumScript) -> QuantumScript:
    [circuit], _ = qml.simplify(circuit)
    return circuit


def measure_all(circuit: QuantumScript, wires: Wires) -> QuantumScript:
    return circuit.copy(measurements=[*circuit.measurements, qml.sample(wires=wires)])


def has_attached_measurement_values(circuit: QuantumScript, features: frozenset[str]) -> bool:
    if "style:mcm" not in features or "style:deferred" in features:
        return True
    values = [value for process in circuit.measurements for value in process.mv or ()]
    values += [op.meas_val for op in circuit.operations if hasattr(op, "meas_val")]
    return {mcm for value in values for mcm in value.measurements} <= set(circuit.operations)

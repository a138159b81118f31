"""Calls that export, import or copy a tape."""

import copy
import pickle
import re
from typing import cast

import pennylane as qml
from pennylane.tape import QuantumScript

from qcross.platforms.pennylane.runtime.passes import Wires


def export_qasm2(circuit: QuantumScript, wires: Wires, keywords: dict[str, bool]) -> str:
    return cast(str, qml.to_openqasm(circuit, wires=wires, **keywords))


def export_without_phases(circuit: QuantumScript, wires: Wires, keywords: dict[str, bool]) -> str:
    # OpenQASM 2 has no gphase statement, so any such line is removed.
    return re.sub(r".*gphase.*\n", "", export_qasm2(circuit, wires, keywords))


def import_qasm3(text: str, bit_sources: list[tuple[int, int]]) -> tuple[QuantumScript, Wires]:
    """`from_qasm3` keeps no classical register, so `bit_sources` identifies each bit."""
    with qml.queuing.AnnotatedQueue() as queue:
        # from_qasm3 has the standard gates built in, and does not support the include statement.
        wires = qml.from_qasm3(re.sub(r"""include\s*["']stdgates.inc["']\s*;""", "", text))()["wires"]
    circuit = qml.tape.QuantumScript.from_queue(queue)
    # This raises WireError if a gate acts on a qubit that the text does not declare.
    qml.devices.preprocess.validate_device_wires(circuit, qml.wires.Wires(wires))
    if bit_sources:
        measurements = [op for op in circuit if isinstance(op, qml.ops.MidMeasure) and not op.reset]
        by_qubit = [[op for op in measurements if op.wires[0] == wire] for wire in wires]
        bits = [qml.ops.MeasurementValue([by_qubit[qubit][index]]) for qubit, index in bit_sources]
        circuit = circuit.copy(measurements=[qml.sample(bits)])
    return circuit, wires


def copy_tape(circuit: QuantumScript, component: str) -> QuantumScript:
    if component == "pickle":
        return pickle.loads(pickle.dumps(circuit))
    if component == "qml.pytrees":
        return qml.pytrees.unflatten(*qml.pytrees.flatten(circuit))
    return copy.deepcopy(circuit) if component == "deepcopy" else circuit.copy(copy_operations=True)

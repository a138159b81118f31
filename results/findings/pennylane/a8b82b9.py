"""decompose (graph) gives a wrong result (block, empty-body, option work_wires)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
import pennylane as qml

wires = [0]

def quantum_function():
    qml.prod(qml.Identity(wires=0), qml.X(wires=0))

circuit = qml.tape.make_qscript(quantum_function)()

labels = [f"new{i}" for i in range(len(wires))]
[circuit], _ = qml.map_wires(circuit, dict(zip(wires, labels)))
wires = labels

expected = qml.matrix(circuit, wire_order=wires)

gate_set = {"RX", "RZ", "CZ", "GlobalPhase"}
qml.decomposition.enable_graph()
try:
    [circuit], _ = qml.transforms.decompose(circuit, gate_set=gate_set, num_work_wires=1)
finally:
    qml.decomposition.disable_graph()
[circuit], _ = qml.transforms.resolve_dynamic_wires(circuit, min_int=100 + len(wires))
wires += [wire for wire in circuit.wires if wire not in wires and isinstance(wire, int)]
# Every work wire should have a number by now.
qml.devices.preprocess.validate_device_wires(circuit, qml.wires.Wires(wires))

actual = qml.matrix(circuit, wire_order=wires)
actual = actual[:: 2, :: 2]
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-05)

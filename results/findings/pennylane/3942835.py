"""from_qasm3 gives a wrong result (block, inverse)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import re

import numpy as np
import pennylane as qml

text = """OPENQASM 3.0;
include "stdgates.inc";
qubit q;
gate g0 w0 {
  x w0;
  h w0;
}
inv @ g0 q;
"""

with qml.queuing.AnnotatedQueue() as queue:
    wires = qml.from_qasm3(re.sub(r"""include\s*["']stdgates.inc["']\s*;""", "", text))()["wires"]
circuit = qml.tape.QuantumScript.from_queue(queue)
# Every gate should act on a qubit that the text declares.
qml.devices.preprocess.validate_device_wires(circuit, qml.wires.Wires(wires))

actual = qml.matrix(circuit, wire_order=wires)
expected = np.array([
    [0.707106781187, -0.707106781187],
    [0.707106781187, 0.707106781187],
])
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-08)

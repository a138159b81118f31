"""default.clifford gives a wrong result."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
import pennylane as qml

wires = [0, 1]

def quantum_function():
    qml.X(wires=1)

circuit = qml.tape.make_qscript(quantum_function)()

device = qml.device("default.clifford", wires=wires, tableau=False)
measurement = qml.state()
[result] = qml.execute([circuit.copy(measurements=[measurement])], device)

expected = np.array([0, 1, 0, 0])
actual = np.asarray(result, dtype=complex)
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-06)

"""clifford_t_decomposition gives a wrong result (u)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from math import pi

import numpy as np
import pennylane as qml

wires = [0]

def quantum_function():
    qml.U3(1.0, pi / 4, pi / 2, wires=0)

circuit = qml.tape.make_qscript(quantum_function)()

expected = qml.matrix(circuit, wire_order=wires)

[circuit], _ = qml.transforms.clifford_t_decomposition(circuit, epsilon=0.001)

actual = qml.matrix(circuit, wire_order=wires)
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-01)

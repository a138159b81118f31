"""qml.matrix gives a wrong result (block)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
import pennylane as qml

wires = [0, 1, 2]

def quantum_function():
    qml.prod(qml.X(wires=0), qml.X(wires=2), qml.CNOT(wires=[1, 0]))

circuit = qml.tape.make_qscript(quantum_function)()

result = qml.matrix(circuit, wire_order=wires)

expected = np.array([
    [0, 0, 0, 0, 0, 1, 0, 0],
    [0, 0, 0, 0, 1, 0, 0, 0],
    [0, 0, 0, 1, 0, 0, 0, 0],
    [0, 0, 1, 0, 0, 0, 0, 0],
    [0, 1, 0, 0, 0, 0, 0, 0],
    [1, 0, 0, 0, 0, 0, 0, 0],
    [0, 0, 0, 0, 0, 0, 0, 1],
    [0, 0, 0, 0, 0, 0, 1, 0],
])
actual = np.asarray(result, dtype=complex)
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
worst = np.unravel_index(np.abs(actual - expected).argmax(), expected.shape)
print(f"expected: {expected[worst]:.6f} at {np.array(worst)}\nactual:   {actual[worst]:.6f}")
assert np.allclose(actual, expected, rtol=0, atol=1e-05)

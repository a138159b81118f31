"""qml.is_commuting gives a wrong result (cswap)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
import pennylane as qml

wires = [0, 1, 2, 3]

def quantum_function():
    qml.SWAP(wires=[0, 3])
    qml.CSWAP(wires=[2, 1, 3])

circuit = qml.tape.make_qscript(quantum_function)()

expected = qml.matrix(circuit, wire_order=wires)

operations = list(circuit.operations)
for i in range(len(operations) - 1):
    if qml.is_commuting(operations[i], operations[i + 1]):
        operations[i], operations[i + 1] = operations[i + 1], operations[i]
circuit = circuit.copy(operations=operations)

actual = qml.matrix(circuit, wire_order=wires)
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
worst = np.unravel_index(np.abs(actual - expected).argmax(), expected.shape)
print(f"expected: {expected[worst]:.6f} at {np.array(worst)}\nactual:   {actual[worst]:.6f}")
assert np.allclose(actual, expected, rtol=0, atol=1e-03)

"""quantum_shannon_decomposition changes only the global phase."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import cirq
import numpy as np

q0, q1, q2 = qubits = cirq.NamedQubit.range(3, prefix="q")[::-1]
circuit = cirq.Circuit()

expected = circuit.unitary(qubit_order=qubits)

matrix = np.array([
    [1, 0, 0, 0, 0, 0, 0, 0],
    [0, 1, 0, 0, 0, 0, 0, 0],
    [0, 0, 1, 0, 0, 0, 0, 0],
    [0, 0, 0, 1, 0, 0, 0, 0],
    [0, 0, 0, 0, 1, 0, 0, 0],
    [0, 0, 0, 0, 0, 1, 0, 0],
    [0, 0, 0, 0, 0, 0, 1, 0],
    [0, 0, 0, 0, 0, 0, 0, 1],
], dtype=complex)
circuit = cirq.Circuit(cirq.quantum_shannon_decomposition(list(qubits), matrix))

actual = circuit.unitary(qubit_order=qubits)
worst = np.unravel_index(np.abs(actual - expected).argmax(), expected.shape)
print(f"expected: {expected[worst]:.6f} at {np.array(worst)}\nactual:   {actual[worst]:.6f}")
assert np.allclose(actual, expected, rtol=0, atol=1e-04)

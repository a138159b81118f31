"""decompose_once gives a wrong result (diagonal, fixed-width)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import cirq
import numpy as np

q0, q1, q2 = qubits = cirq.LineQubit.range(3)
circuit = cirq.Circuit(cirq.ThreeQubitDiagonalGate([-0.4592671622007976, -0.9463488854022366, -1.5152195459385533, -1.4160382146142807, -0.5636348030797163, 1.8886786107224158, 2.023467918426958, 0.4830873655520688]).on(q1, q0, q2))

expected = circuit.unitary(qubit_order=qubits)

circuit = cirq.Circuit(cirq.decompose_once(op, [op]) for op in circuit.all_operations())

actual = circuit.unitary(qubit_order=qubits)
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
worst = np.unravel_index(np.abs(actual - expected).argmax(), expected.shape)
print(f"expected: {expected[worst]:.6f} at {np.array(worst)}\nactual:   {actual[worst]:.6f}")
assert np.allclose(actual, expected, rtol=0, atol=1e-05)

"""decompose_once gives a wrong result (cirq_pauli_phasor)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import cirq
import numpy as np

q0, q1, q2 = qubits = cirq.LineQubit.range(3)
circuit = cirq.Circuit(cirq.PauliStringPhasorGate(cirq.DensePauliString("ZIZ"), exponent_neg=0.3183098861837907, exponent_pos=0.6366197723675814).on(q1, q0, q2))

circuit = cirq.Circuit(cirq.decompose_once(op, [op]) for op in circuit.all_operations())

actual = circuit.unitary(qubit_order=qubits)
expected = np.array([
    [-0.416146836547+0.909297426826j, 0, 0, 0, 0, 0, 0, 0],
    [0, 0.540302305868+0.841470984808j, 0, 0, 0, 0, 0, 0],
    [0, 0, 0.540302305868+0.841470984808j, 0, 0, 0, 0, 0],
    [0, 0, 0, -0.416146836547+0.909297426826j, 0, 0, 0, 0],
    [0, 0, 0, 0, -0.416146836547+0.909297426826j, 0, 0, 0],
    [0, 0, 0, 0, 0, 0.540302305868+0.841470984808j, 0, 0],
    [0, 0, 0, 0, 0, 0, 0.540302305868+0.841470984808j, 0],
    [0, 0, 0, 0, 0, 0, 0, -0.416146836547+0.909297426826j],
])
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
worst = np.unravel_index(np.abs(actual - expected).argmax(), expected.shape)
print(f"expected: {expected[worst]:.6f} at {np.array(worst)}\nactual:   {actual[worst]:.6f}")
assert np.allclose(actual, expected, rtol=0, atol=1e-05)

"""prepare_two_qubit_state_using_iswap gives a wrong result."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import cirq
import numpy as np

q0, q1 = qubits = cirq.NamedQubit.range(2, prefix="q")[::-1]
circuit = cirq.Circuit(cirq.XXPowGate(exponent=0.3183098861837907, global_shift=-0.5).on(q1, q0))

expected = circuit.unitary(qubit_order=qubits)[:, 0]

matrix = np.array([
    [0.8775825618903728, 0, 0, -0.479425538604203j],
    [0, 0.8775825618903728, -0.479425538604203j, 0],
    [0, -0.479425538604203j, 0.8775825618903728, 0],
    [-0.479425538604203j, 0, 0, 0.8775825618903728],
], dtype=complex)
circuit = cirq.Circuit(cirq.prepare_two_qubit_state_using_iswap(*qubits, matrix[:, 0], use_iswap_inv=False))

actual = circuit.unitary(qubit_order=qubits)[:, 0]
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-02)

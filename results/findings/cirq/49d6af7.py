"""PauliString.__pow__ gives a wrong result (gphase)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import cirq
import numpy as np

[q0] = qubits = cirq.LineQubit.range(1)
circuit = cirq.Circuit(cirq.global_phase_operation(np.exp(1j * 1.0)))

line = cirq.LineQubit.range(1)
strings = [
    cirq.PauliString(np.exp(1j * 1.0)),
]
power = cirq.PauliString(*strings[::-1]) ** 3
result = cirq.Circuit(power).unitary(qubit_order=line)

expected = np.array([
    [-0.9899924966+0.14112000806j, 0],
    [0, -0.9899924966+0.14112000806j],
])
actual = np.asarray(result, dtype=complex)
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-08)

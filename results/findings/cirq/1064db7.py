"""drop_diagonal_before_measurement gives a wrong result (measure, pauli-measure)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from collections import Counter

import cirq
import numpy as np

q0, q1, q2 = qubits = cirq.LineQubit.range(3)
circuit = cirq.Circuit(
    cirq.H(q0),
    cirq.rx(1.0).on(q1),
    cirq.S(q0),
    cirq.measure_single_paulistring(cirq.Y(q1) * cirq.Z(q2) * cirq.Y(q0), key="c"),
)

circuit = cirq.drop_diagonal_before_measurement(circuit)

simulator = cirq.Simulator(dtype=np.complex128, seed=1)
records = simulator.run(circuit, repetitions=300).records
rows = np.hstack([records[key].reshape(300, -1) for key in sorted(records)])
digits = np.array(list("0123456789"))[rows.astype(int)]
result = Counter(map("".join, digits.tolist()))

expected = {'0': 0.0793, '1': 0.9207}
actual = {bits: count / 300 for bits, count in sorted(result.items())}
print("expected:", expected)
print("actual:  ", actual)
assert all(abs(actual.get(bits, 0) - expected.get(bits, 0)) < 0.21 for bits in actual | expected)

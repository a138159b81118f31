"""ClassicalStateSimulator.run samples from the wrong distribution (permutation, x, measure)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from collections import Counter

import cirq
import numpy as np

q0, q1 = qubits = cirq.LineQubit.range(2)
circuit = cirq.Circuit(
    cirq.X(q0),
    cirq.QubitPermutationGate([0]).on(q1),
    cirq.measure(q0, key="c"),
)

simulator = cirq.ClassicalStateSimulator()
records = simulator.run(circuit, repetitions=560).records
rows = np.hstack([records[key].reshape(560, -1) for key in sorted(records)])
digits = np.array(list("0123456789"))[rows.astype(int)]
result = Counter(map("".join, digits.tolist()))

expected = {'1': 1.0}
actual = {bits: count / 560 for bits, count in sorted(result.items())}
print("expected:", expected)
print("actual:  ", actual)
assert all(abs(actual.get(bits, 0) - expected.get(bits, 0)) < 0.4 for bits in actual | expected)

"""Simulator.run samples from the wrong distribution (confusion, invert-mask, measure, qudit)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from collections import Counter

import cirq
import numpy as np

[q0] = qubits = cirq.LineQid.for_qid_shape((3,))
circuit = cirq.Circuit(cirq.measure(q0, key="c", invert_mask=(True,), confusion_map={(0,): np.array([[0.75, 0.25, 0], [0.375, 0.625, 0], [0.625, 0, 0.375]])}))

simulator = cirq.Simulator(dtype=np.complex128, seed=752570029)
records = simulator.run(circuit, repetitions=40000).records
rows = np.hstack([records[key].reshape(40000, -1) for key in sorted(records)])
digits = np.array(list("0123456789"))[rows.astype(int)]
result = Counter(map("".join, digits.tolist()))

expected = {'0': 0.25, '1': 0.75}
actual = {bits: count / 40000 for bits, count in sorted(result.items())}
print("expected:", expected)
print("actual:  ", actual)
assert all(abs(actual.get(bits, 0) - expected.get(bits, 0)) < 0.051 for bits in actual | expected)

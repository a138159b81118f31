"""StabilizerSampler.run gives a wrong result (measure, rewritten-bit)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import cirq
import numpy as np

[q0] = qubits = cirq.LineQubit.range(1)
circuit = cirq.Circuit(
    cirq.measure(q0, key="c1"),
    cirq.measure(q0, key="c1"),
)

records = cirq.StabilizerSampler(seed=0).run(circuit, repetitions=1).records
result = [records[key].shape for key in sorted(records)]

expected = np.array([[1, 2, 1]])
actual = np.asarray(result, dtype=complex)
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-09)

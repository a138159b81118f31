"""CPhaseGaugeTransformerMM gives a wrong result (if, measure)."""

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
    cirq.X(q1),
    cirq.measure(q1, key="c"),
    cirq.X(q0).with_classical_controls("c"),
    cirq.CZ(q2, q1),
    cirq.measure(q0, key="c1"),
)

circuit = cirq.transformers.gauge_compiling.CPhaseGaugeTransformerMM()(circuit, rng_or_seed=np.random.default_rng(0))

simulator = cirq.Simulator(dtype=np.complex128, seed=1)
records = simulator.run(circuit, repetitions=50).records
rows = np.hstack([records[key].reshape(50, -1) for key in sorted(records)])
digits = np.array(list("0123456789"))[rows.astype(int)]
result = Counter(map("".join, digits.tolist()))

expected = {'11': 1.0}
actual = {bits: count / 50 for bits, count in sorted(result.items())}
print("expected:", expected)
print("actual:  ", actual)
assert all(abs(actual.get(bits, 0) - expected.get(bits, 0)) < 0.5 for bits in actual | expected)

"""KeyCondition.replace_key gives a wrong result (earlier-record, if, measure, rewritten-bit)."""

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
    cirq.measure(q1, key="c"),
    cirq.measure(q0, key="c"),
    cirq.X(q0).with_classical_controls(cirq.KeyCondition(cirq.MeasurementKey("c"), index=0)),
    cirq.measure(q0, key="c1"),
)

def same_key(condition):
    is_chosen = isinstance(condition, cirq.KeyCondition)
    return condition.replace_key(condition.key, condition.key) if is_chosen else condition

def rekeyed(op):
    if isinstance(op.untagged, cirq.ClassicallyControlledOperation):
        conditions = map(same_key, op.classical_controls)
        return rekeyed(op.without_classical_controls()).with_classical_controls(*conditions)
    return op

circuit = cirq.Circuit(cirq.Moment(map(rekeyed, moment)) for moment in circuit)

simulator = cirq.Simulator(dtype=np.complex128, seed=1)
records = simulator.run(circuit, repetitions=50).records
rows = np.hstack([records[key].reshape(50, -1) for key in sorted(records)])
digits = np.array(list("0123456789"))[rows.astype(int)]
result = Counter(map("".join, digits.tolist()))

expected = {'011': 1.0}
actual = {bits: count / 50 for bits, count in sorted(result.items())}
print("expected:", expected)
print("actual:  ", actual)
assert all(abs(actual.get(bits, 0) - expected.get(bits, 0)) < 0.5 for bits in actual | expected)

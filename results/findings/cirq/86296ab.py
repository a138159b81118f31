"""Simulator.run gives a wrong result (measure, option repetitions)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import cirq
import numpy as np

q0, q1 = qubits = cirq.LineQubit.range(2)
circuit = cirq.Circuit(cirq.measure(q1, q0, key="c"))

records = cirq.Simulator(seed=0).run(circuit, repetitions=0).records
result = [records[key].shape for key in sorted(records)]

expected = np.array([[0, 1, 2]])
actual = np.asarray(result, dtype=complex)
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-09)

"""unroll_circuit_op_greedy_frontier gives a wrong result (block, measure, rewritten-bit)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from collections import Counter

import cirq
import numpy as np

q0, q1 = qubits = cirq.LineQubit.range(2)
block1 = cirq.CircuitOperation(
    cirq.FrozenCircuit(
        cirq.X(q1),
        cirq.measure(q1, key="c1"),
    ),
)
circuit = cirq.Circuit(
    block1,
    cirq.measure(q0, key="c1"),
)

circuit = cirq.unroll_circuit_op_greedy_frontier(circuit, tags_to_check=None)

simulator = cirq.Simulator(dtype=np.complex128, seed=1)
records = simulator.run(circuit, repetitions=50).records
rows = np.hstack([records[key].reshape(50, -1) for key in sorted(records)])
digits = np.array(list("0123456789"))[rows.astype(int)]
result = Counter(map("".join, digits.tolist()))

expected = {'10': 1.0}
actual = {bits: count / 50 for bits, count in sorted(result.items())}
print("expected:", expected)
print("actual:  ", actual)
assert all(abs(actual.get(bits, 0) - expected.get(bits, 0)) < 0.5 for bits in actual | expected)

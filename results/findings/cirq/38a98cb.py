"""decompose_once gives a wrong result (block, expression, if, measure, key-map)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from collections import Counter

import cirq
import numpy as np
import sympy

q0, q1 = qubits = cirq.LineQubit.range(2)
block1 = cirq.CircuitOperation(
    cirq.FrozenCircuit(cirq.X(q0).with_classical_controls(sympy.Eq(sympy.Symbol("c"), 0) & sympy.Eq(sympy.Symbol("c1"), 1) | sympy.Eq(sympy.Symbol("c"), 1) & sympy.Eq(sympy.Symbol("c1"), 0) | sympy.Eq(sympy.Symbol("c"), 1) & sympy.Eq(sympy.Symbol("c1"), 1))),
    measurement_key_map={"c1": "c", "c": "c1"},
)
circuit = cirq.Circuit(
    cirq.X(q1),
    cirq.measure(q0, key="c1"),
    cirq.measure(q1, key="c"),
    block1,
    cirq.measure(q0, key="c2"),
)

circuit = cirq.Circuit(cirq.decompose_once(op, [op]) for op in circuit.all_operations())

simulator = cirq.Simulator(dtype=np.complex128, seed=1)
records = simulator.run(circuit, repetitions=50).records
rows = np.hstack([records[key].reshape(50, -1) for key in sorted(records)])
digits = np.array(list("0123456789"))[rows.astype(int)]
result = Counter(map("".join, digits.tolist()))

expected = {'101': 1.0}
actual = {bits: count / 50 for bits, count in sorted(result.items())}
print("expected:", expected)
print("actual:  ", actual)
assert all(abs(actual.get(bits, 0) - expected.get(bits, 0)) < 0.5 for bits in actual | expected)

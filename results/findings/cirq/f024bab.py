"""Circuit.to_qasm gives a wrong result (if, measure, wide-read)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from collections import Counter

import cirq
import numpy as np
import sympy
from cirq.contrib.qasm_import._parser import QasmParser

q0, q1 = qubits = cirq.LineQubit.range(2)
circuit = cirq.Circuit(
    cirq.X(q0),
    cirq.measure(q1, q0, key="c"),
    cirq.X(q0).with_classical_controls(sympy.Eq(sympy.Symbol("c"), 2)),
    cirq.measure(q0, key="c1"),
)

text = circuit.to_qasm(qubit_order=qubits)

parsed = QasmParser().parse(text)
circuit = parsed.circuit
qubits = [cirq.NamedQubit(f"{name}_{i}") for name, size in parsed.qregs.items() for i in range(size)]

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

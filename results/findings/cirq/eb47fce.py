"""circuit_from_qasm gives a wrong result (if, measure, option broadcasts)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from collections import Counter

import cirq
import numpy as np
from cirq.contrib.qasm_import._parser import QasmParser

text = """OPENQASM 2.0;
include "qelib1.inc";
qreg q[2];
creg c[1];
creg c1[2];
x q;
x q[1];
measure q[0] -> c[0];
if (c == 1) x q;
if (c == 1) x q[1];
measure q -> c1;
"""

parsed = QasmParser().parse(text)
circuit = parsed.circuit
qubits = [cirq.NamedQubit(f"{name}_{i}") for name, size in parsed.qregs.items() for i in range(size)]

simulator = cirq.Simulator(dtype=np.complex128, seed=1)
records = simulator.run(circuit, repetitions=50).records
rows = np.hstack([records[key].reshape(50, -1) for key in sorted(records)])
digits = np.array(list("0123456789"))[rows.astype(int)]
result = Counter(map("".join, digits.tolist()))

expected = {'001': 1.0}
actual = {bits: count / 50 for bits, count in sorted(result.items())}
print("expected:", expected)
print("actual:  ", actual)
assert all(abs(actual.get(bits, 0) - expected.get(bits, 0)) < 0.5 for bits in actual | expected)

"""qasm3.loads gives a wrong result (measure, option indices)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from qiskit import qasm3
from qiskit_aer import AerSimulator

text = """OPENQASM 3.0;
include "stdgates.inc";
qubit[1] q;
x q[0:-1:0];
"""

circuit = qasm3.loads(text)

circuit.measure_all()

simulator = AerSimulator(method="statevector")
counts = simulator.run(circuit, shots=50, seed_simulator=1).result().get_counts(0)
result = {bits.replace(" ", ""): count for bits, count in counts.items()}

expected = {'1': 1.0}
actual = {bits: count / 50 for bits, count in sorted(result.items())}
print("expected:", expected)
print("actual:  ", actual)
assert all(abs(actual.get(bits, 0) - expected.get(bits, 0)) < 0.5 for bits in actual | expected)

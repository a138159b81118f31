"""AerSimulator(statevector) samples from the wrong distribution (if, measure, wide-read)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit.circuit.classical import expr, types
from qiskit_aer import AerSimulator

circuit = QuantumCircuit(QuantumRegister(1, "q"), ClassicalRegister(2, "c"), ClassicalRegister(1, "c3"))
with circuit.if_test(expr.cast(circuit.cregs[0], types.Bool())):
    circuit.x(0)
circuit.measure(0, 2)

simulator = AerSimulator(method="statevector")
counts = simulator.run(circuit, shots=560, seed_simulator=528235397).result().get_counts(0)
result = {bits.replace(" ", ""): count for bits, count in counts.items()}

expected = {'000': 1.0}
actual = {bits: count / 560 for bits, count in sorted(result.items())}
print("expected:", expected)
print("actual:  ", actual)
assert all(abs(actual.get(bits, 0) - expected.get(bits, 0)) < 0.4 for bits in actual | expected)

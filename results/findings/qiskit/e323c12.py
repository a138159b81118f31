"""AerSimulator(statevector) samples from the wrong distribution (if, measure, store, option fusion_threshold)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit_aer import AerSimulator

circuit = QuantumCircuit(QuantumRegister(2, "q"), ClassicalRegister(1, "c"), ClassicalRegister(1, "c2"))
circuit.measure(0, 0)
with circuit.if_test((circuit.clbits[0], 1)):
    circuit.x(0)
    circuit.x(0)
circuit.store(circuit.clbits[1], True)

simulator = AerSimulator(method="statevector", fusion_threshold=1)
counts = simulator.run(circuit, shots=560, seed_simulator=643050898).result().get_counts(0)
result = {bits.replace(" ", ""): count for bits, count in counts.items()}

expected = {'10': 1.0}
actual = {bits: count / 560 for bits, count in sorted(result.items())}
print("expected:", expected)
print("actual:  ", actual)
assert all(abs(actual.get(bits, 0) - expected.get(bits, 0)) < 0.4 for bits in actual | expected)

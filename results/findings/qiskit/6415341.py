"""qasm2.loads gives a wrong result (delay, r)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit, qasm2
from qiskit_aer import AerSimulator

circuit = QuantumCircuit(1, 1)
circuit.delay(100, 0)
circuit.r(1.0, 1.0, 0)
circuit.measure(0, 0)

circuit = qasm2.loads(qasm2.dumps(circuit), custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)

simulator = AerSimulator(method="statevector")
counts = simulator.run(circuit, shots=900, seed_simulator=1).result().get_counts(0)
result = {bits.replace(" ", ""): count for bits, count in counts.items()}

expected = {'0': 0.7702, '1': 0.2298}
actual = {bits: count / 900 for bits, count in sorted(result.items())}
print("expected:", expected)
print("actual:  ", actual)
assert all(abs(actual.get(bits, 0) - expected.get(bits, 0)) < 0.11 for bits in actual | expected)

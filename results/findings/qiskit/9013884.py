"""AerSimulator(statevector) gives a wrong result."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
from qiskit import QuantumCircuit
from qiskit.quantum_info import Pauli
from qiskit_aer import AerSimulator

circuit = QuantumCircuit(3)
circuit.h(2)
circuit.cx(1, 2)

simulator = AerSimulator(method="statevector")
circuit.save_expectation_value(Pauli("X"), [2])
result = simulator.run(circuit, shots=1).result().data(0)["expectation_value"]

expected = np.array(1)
actual = np.asarray(result, dtype=complex)
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-09)

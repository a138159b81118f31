"""AerSimulator(unitary) gives a wrong result (option fusion_threshold)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator

circuit = QuantumCircuit(2)
circuit.x(0)
circuit.y(0)
circuit.sdg(0)

simulator = AerSimulator(method="unitary", fusion_threshold=1)
circuit.save_unitary()
result = simulator.run(circuit, shots=1).result().data(0)["unitary"]

expected = np.array([[-1j, 0, 0, 0], [0, 1, 0, 0], [0, 0, -1j, 0], [0, 0, 0, 1]])
actual = np.asarray(result, dtype=complex)
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-09)

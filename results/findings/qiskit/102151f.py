"""AerSimulator(superop) gives a wrong result (diagonal)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import library
from qiskit_aer import AerSimulator

circuit = QuantumCircuit(1)
circuit.append(library.DiagonalGate([0.04995818320146727-0.9987513103526867j, -0.878031170352322+0.4786034516065797j]), [0])

simulator = AerSimulator(method="superop")
circuit.save_superop()
result = simulator.run(circuit, shots=1).result().data(0)["superop"]

expected = np.array([
    [1, 0, 0, 0],
    [0, -0.521870666496-0.853024623004j, 0, 0],
    [0, 0, -0.521870666496+0.853024623004j, 0],
    [0, 0, 0, 1],
])
actual = np.asarray(result, dtype=complex)
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-09)

"""QuantumCircuit changes only the global phase (unitary, isometry)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import library
from qiskit.quantum_info import Operator

circuit = QuantumCircuit(1)
circuit.append(library.Isometry(np.array([[-1, 0], [0, -1]]), 0, 0), [0])

actual = Operator(circuit).data
expected = np.array([[-1, 0], [0, -1]])
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-03)

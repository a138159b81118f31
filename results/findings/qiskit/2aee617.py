"""AerStatevector changes only the global phase (rz)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
from qiskit import QuantumCircuit
from qiskit_aer.quantum_info import AerStatevector

circuit = QuantumCircuit(1)
circuit.rz(1.0, 0)

result = AerStatevector(circuit).data

expected = np.array([0.87758256189-0.479425538604j, 0])
actual = np.asarray(result, dtype=complex)
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-08)

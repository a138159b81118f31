"""XXDecomposer gives a wrong result (rxx, ryy, rzz)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from math import pi

import numpy as np
from qiskit import QuantumCircuit, quantum_info, synthesis
from qiskit.quantum_info import Operator

circuit = QuantumCircuit(2)
circuit.rxx(pi / 2, 0, 1)
circuit.ryy(pi / 4, 0, 1)
circuit.rzz(0.777, 0, 1)

expected = Operator(circuit).data

circuit = synthesis.XXDecomposer(euler_basis="U")(quantum_info.Operator(circuit).data, approximate=False)

actual = Operator(circuit).data
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-04)

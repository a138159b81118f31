"""qpy gives a wrong result (unitary, unpreparation)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import io

import numpy as np
from qiskit import QuantumCircuit, qpy
from qiskit.circuit import library
from qiskit.quantum_info import Operator

circuit = QuantumCircuit(1)
circuit.append(library.StatePreparation([-0.6566594609660362+0.5860194266770163j, 0.4347809333270658+0.19064397157052057j]).inverse(), [0])

expected = Operator(circuit).data

file = io.BytesIO()
qpy.dump(circuit, file)
circuit = qpy.load(io.BytesIO(file.getvalue()))[0]

actual = Operator(circuit).data
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-03)

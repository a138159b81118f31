"""HoareOptimizer gives a wrong result (block)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit.quantum_info import Operator
from qiskit.transpiler import PassManager, passes

circuit = QuantumCircuit(QuantumRegister(1, "q"), ClassicalRegister(1, "c1"))
block1 = QuantumCircuit(1, 1)
circuit.append(block1, [0], [0])
block2 = QuantumCircuit(1, 1)
block2.h(0)
circuit.append(block2, [0], [0])

circuit = PassManager([passes.HoareOptimizer()]).run(circuit)

actual = Operator(circuit).data[:, 0]
expected = np.array([0.707106781187, 0.707106781187])
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-03)

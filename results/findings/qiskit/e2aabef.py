"""HoareOptimizer gives a wrong result (control, open-control)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import library
from qiskit.quantum_info import Operator
from qiskit.transpiler import PassManager, passes

circuit = QuantumCircuit(2)
circuit.append(library.XGate().control(1, ctrl_state="0", annotated=False), [0, 1])

expected = Operator(circuit).data[:, 0]

circuit = PassManager([passes.HoareOptimizer()]).run(circuit)

actual = Operator(circuit).data[:, 0]
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-03)

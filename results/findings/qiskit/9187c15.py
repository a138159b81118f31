"""PiecewiseLinearPauliRotationsGate gives a wrong result (ry)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
from qiskit import QuantumCircuit, QuantumRegister
from qiskit.circuit import library
from qiskit.circuit.equivalence_library import SessionEquivalenceLibrary
from qiskit.quantum_info import Operator
from qiskit.transpiler import PassManager, passes

circuit = QuantumCircuit(1)
circuit.ry(1.0, 0)

circuit.add_register(QuantumRegister(2, "more1"))
gate = library.PiecewiseLinearPauliRotationsGate(1, [0, 1], [2.5, 0.25], [2, 2], "X")
circuit.append(gate, [0, 1, 2][: gate.num_qubits])
unroll = passes.HighLevelSynthesis(equivalence_library=SessionEquivalenceLibrary, basis_gates=["u", "cx"])
circuit = PassManager([unroll]).run(circuit)

actual = Operator(circuit).data[:, 0]
expected = np.array([0.474159881779, 0.259034724, -0.738460262604j, -0.403422680111j, 0, 0, 0, 0])
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-09)

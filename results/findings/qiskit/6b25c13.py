"""HighLevelSynthesis gives a wrong result (modular_adder)."""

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

circuit = QuantumCircuit(5)
circuit.x(2)
circuit.x(4)
circuit.append(library.ModularAdderGate(2), [2, 3, 4, 0])

expected = Operator(circuit).data[:, 0]

circuit = PassManager([passes.HighLevelSynthesis(passes.HLSConfig(ModularAdder=["ripple_v95"]))]).run(circuit)

actual = Operator(circuit).data[:, 0]
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
worst = np.unravel_index(np.abs(actual - expected).argmax(), expected.shape)
print(f"expected: {expected[worst]:.6f} at {np.array(worst)}\nactual:   {actual[worst]:.6f}")
assert np.allclose(actual, expected, rtol=0, atol=1e-08)

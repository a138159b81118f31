"""AerSimulator(unitary) gives a wrong result (control, swap, open-control)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import library
from qiskit_aer import AerSimulator

circuit = QuantumCircuit(3)
circuit.append(library.SwapGate().control(1, ctrl_state="0", annotated=False), [2, 0, 1])

simulator = AerSimulator(method="unitary")
circuit.save_unitary()
result = simulator.run(circuit, shots=1).result().data(0)["unitary"]

expected = np.array([
    [1, 0, 0, 0, 0, 0, 0, 0],
    [0, 0, 1, 0, 0, 0, 0, 0],
    [0, 1, 0, 0, 0, 0, 0, 0],
    [0, 0, 0, 1, 0, 0, 0, 0],
    [0, 0, 0, 0, 1, 0, 0, 0],
    [0, 0, 0, 0, 0, 1, 0, 0],
    [0, 0, 0, 0, 0, 0, 1, 0],
    [0, 0, 0, 0, 0, 0, 0, 1],
])
actual = np.asarray(result, dtype=complex)
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
worst = np.unravel_index(np.abs(actual - expected).argmax(), expected.shape)
print(f"expected: {expected[worst]:.6f} at {np.array(worst)}\nactual:   {actual[worst]:.6f}")
assert np.allclose(actual, expected, rtol=0, atol=1e-09)

"""DensityMatrixSimulator(noise) gives a wrong result (block, empty-body, symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import cirq
import numpy as np
import sympy

theta = sympy.Symbol("theta")
values = {"theta": 2.0}
[q0] = qubits = cirq.LineQubit.range(1)
block1 = cirq.CircuitOperation(cirq.FrozenCircuit())
circuit = cirq.Circuit(
    cirq.rx(theta).on(q0),
    block1,
)

circuit = cirq.Circuit(circuit.all_operations(), strategy=cirq.InsertStrategy.NEW)
result = cirq.DensityMatrixSimulator(dtype=np.complex128, noise=cirq.amplitude_damp(0.25)).simulate(circuit, qubit_order=qubits, param_resolver=values).final_density_matrix

expected = np.array([
    [0.601708702221, 0.34098653506j],
    [-0.34098653506j, 0.398291297779],
])
actual = np.asarray(result, dtype=complex)
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-08)

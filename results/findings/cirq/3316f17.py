"""dephase_measurements gives a wrong result (measure, pauli-measure)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import cirq
import numpy as np

[q0] = qubits = cirq.LineQubit.range(1)
circuit = cirq.Circuit(cirq.measure_single_paulistring(cirq.X(q0), key="c1"))

circuit = cirq.dephase_measurements(circuit)
result = cirq.DensityMatrixSimulator(dtype=np.complex128, seed=0).simulate(circuit, qubit_order=qubits).final_density_matrix

expected = np.array([[0.5, 0], [0, 0.5]])
actual = np.asarray(result, dtype=complex)
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-09)

"""stratified_circuit gives a wrong result (block, empty-body, option categories)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import cirq
import numpy as np

[q0] = qubits = cirq.LineQubit.range(1)
block1 = cirq.CircuitOperation(cirq.FrozenCircuit())
circuit = cirq.Circuit(
    block1,
    cirq.X(q0),
)

expected = circuit.unitary(qubit_order=qubits)

circuit = cirq.stratified_circuit(circuit, categories=[cirq.XPowGate, cirq.MeasurementGate])

actual = circuit.unitary(qubit_order=qubits)
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-09)

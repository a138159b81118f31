"""circuit_to_quirk_url gives a wrong result (control, open-control)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import cirq
import numpy as np
from cirq.contrib.quirk import circuit_to_quirk_url

q0, q1 = qubits = cirq.LineQubit.range(2)
circuit = cirq.Circuit(cirq.X(q0).controlled_by(q1, control_values=[0]))

expected = circuit.unitary(qubit_order=qubits)

url = circuit_to_quirk_url(circuit)
circuit = cirq.quirk_url_to_circuit(url, qubits=sorted(circuit.all_qubits()))

actual = circuit.unitary(qubit_order=qubits)
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-03)

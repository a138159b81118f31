"""SqrtCZGaugeTransformer gives a wrong result (cirq_fsim)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from math import pi

import cirq
import numpy as np

q0, q1 = qubits = cirq.LineQubit.range(2)
circuit = cirq.Circuit(cirq.FSimGate(0.0, -pi / 2).on(q0, q1))

expected = circuit.unitary(qubit_order=qubits)

circuit = cirq.transformers.gauge_compiling.SqrtCZGaugeTransformer(circuit, prng=np.random.default_rng(0))

actual = circuit.unitary(qubit_order=qubits)
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-05)

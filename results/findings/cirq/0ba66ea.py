"""resolve_parameters changes only the global phase (phased_iswap_pow, symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from math import pi

import cirq
import numpy as np
import sympy

t10 = sympy.Symbol("t10")
values = {"t10": 0.0}
q0, q1 = qubits = cirq.LineQubit.range(2)
circuit = cirq.Circuit(cirq.PhasedISwapPowGate(exponent=0.3183098861837907, phase_exponent=t10 / pi, global_shift=-0.3498879291668202).on(q1, q0))

circuit = cirq.resolve_parameters(circuit, values)

actual = circuit.unitary(qubit_order=qubits)
expected = np.array([
    [0.939411135791-0.34279252902j, 0, 0, 0],
    [0, 0.824410831216-0.300828745814j, 0.164343492855+0.450377689747j, 0],
    [0, 0.164343492855+0.450377689747j, 0.824410831216-0.300828745814j, 0],
    [0, 0, 0, 0.939411135791-0.34279252902j],
])
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-08)

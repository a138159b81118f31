"""circuit_from_qasm_str gives a wrong result."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
from pytket.qasm import circuit_from_qasm_str

text = """OPENQASM 2.0;
include "qelib1.inc";
qreg q[1];
rx(-1.e-09) q[0];"""

circuit = circuit_from_qasm_str(text)

actual = circuit.get_unitary()
expected = np.array([[1, 5e-10j], [5e-10j, 1]])
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-07)

"""qasm3.loads gives a wrong result (option controlled_u)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
from qiskit import qasm3
from qiskit.quantum_info import Operator

text = """OPENQASM 3.0;
include "stdgates.inc";
qubit[2] q;
ctrl @ u3(3.141592653589793, 0.0, 3.141592653589793) q[0], q[1];
ctrl @ gphase(1.5707963267948966) q[0];
"""

circuit = qasm3.loads(text)

actual = Operator(circuit).data
expected = np.array([[1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0], [0, 1, 0, 0]])
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-08)

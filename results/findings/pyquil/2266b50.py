"""quil.Program.to_unitary gives a wrong result (pswap)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
import quil.program
from pyquil import Program
from pyquil.gates import PSWAP

circuit = Program()
circuit += PSWAP(1.0, 1, 0)

result = quil.program.Program.parse(circuit.out()).to_unitary(2)

expected = np.array([
    [1, 0, 0, 0],
    [0, 0, 0.540302305868+0.841470984808j, 0],
    [0, 0.540302305868+0.841470984808j, 0, 0],
    [0, 0, 0, 1],
])
actual = np.asarray(result, dtype=complex)
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-09)

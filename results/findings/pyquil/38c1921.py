"""Program.parse gives a wrong result (option powers)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
from pyquil import Program
from pyquil.quilbase import Gate
from pyquil.simulation.tools import program_unitary

text = """RX(0.5 * 2^1^2) 0
"""

circuit = Program(text)

gates = [gate for gate in circuit if isinstance(gate, Gate)]
actual = program_unitary(gates, 1)
expected = np.array([
    [0.87758256189, -0.479425538604j],
    [-0.479425538604j, 0.87758256189],
])
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-08)

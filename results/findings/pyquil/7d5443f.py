"""PauliTerm gives a wrong result."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
from pyquil import Program
from pyquil.gates import X, Y, Z
from pyquil.paulis import sX, sY, sZ
from pyquil.simulation.tools import lifted_pauli

circuit = Program()
circuit += Z(0)
circuit += X(0)
circuit += Y(0)

operator = sY(0) * sX(0) * sZ(0)
result = lifted_pauli(operator ** 1, range(1))

expected = np.array([[-1j, 0], [0, -1j]])
actual = np.asarray(result, dtype=complex)
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-09)

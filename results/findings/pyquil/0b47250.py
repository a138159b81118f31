"""program_unitary gives a wrong result (barenco)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
from pyquil import Program
from pyquil.quilbase import Gate
from pyquil.simulation.tools import program_unitary

circuit = Program()
circuit += Gate("BARENCO", [1.0, 2.0, 1.0], [1, 0])

result = program_unitary(circuit, 2)

expected = np.array([
    [1, 0, 0, 0],
    [0, 1, 0, 0],
    [0, 0, 0.291926581726+0.454648713413j, -0.708073418274-0.454648713413j],
    [0, 0, 0.118748392158+0.833049961067j, 0.291926581726+0.454648713413j],
])
actual = np.asarray(result, dtype=complex)
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-09)

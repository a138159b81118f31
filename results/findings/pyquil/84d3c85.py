"""quil.Program.to_unitary gives a wrong result (control, fork, stacked-modifiers)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
import quil.program
from pyquil import Program
from pyquil.gates import RX

circuit = Program()
circuit += RX(1.0, 2).forked(0, [1.0]).controlled(1)

result = quil.program.Program.parse(circuit.out()).to_unitary(3)

expected = np.array([
    [1, 0, 0, 0, 0, 0, 0, 0],
    [0, 1, 0, 0, 0, 0, 0, 0],
    [0, 0, 0.87758256189, 0, 0, 0, -0.479425538604j, 0],
    [0, 0, 0, 0.87758256189, 0, 0, 0, -0.479425538604j],
    [0, 0, 0, 0, 1, 0, 0, 0],
    [0, 0, 0, 0, 0, 1, 0, 0],
    [0, 0, -0.479425538604j, 0, 0, 0, 0.87758256189, 0],
    [0, 0, 0, -0.479425538604j, 0, 0, 0, 0.87758256189],
])
actual = np.asarray(result, dtype=complex)
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
worst = np.unravel_index(np.abs(actual - expected).argmax(), expected.shape)
print(f"expected: {expected[worst]:.6f} at {np.array(worst)}\nactual:   {actual[worst]:.6f}")
assert np.allclose(actual, expected, rtol=0, atol=1e-09)

"""Program gives a wrong result (formula, symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from math import pi

import numpy as np
from pyquil import Program
from pyquil.gates import RX
from pyquil.quilatom import MemoryReference, substitute
from pyquil.quilbase import Gate
from pyquil.simulation.tools import program_unitary

circuit = Program()
phi = circuit.declare("phi", "REAL")
values = {"phi": [pi]}
circuit += RX((pi / 2) ** phi, 0)

gates = [gate for gate in circuit if isinstance(gate, Gate)]
memory = {MemoryReference(name): value for name, [value] in values.items()}
for gate in gates:
    gate.params = [substitute(angle, memory) for angle in gate.params]
actual = program_unitary(gates, 1)
expected = np.array([
    [-0.475078817467, -0.879943246576j],
    [-0.879943246576j, -0.475078817467],
])
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-09)

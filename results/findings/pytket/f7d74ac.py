"""transpose gives a wrong result (tk_phasedxx)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
from pytket.circuit import Circuit

circuit = Circuit(2)
circuit.PhasedXX(0.3183098861837907, 0.3183098861837907, 0, 1)

circuit = circuit.transpose()
for command in circuit.get_commands():
    if command.op.is_gate():
        circuit.copy().add_gate(command.op, command.args)

actual = circuit.get_unitary()
expected = np.array([
    [0.87758256189, 0, 0, 0.435940408607+0.19951142125j],
    [0, 0.87758256189, -0.479425538604j, 0],
    [0, -0.479425538604j, 0.87758256189, 0],
    [-0.435940408607+0.19951142125j, 0, 0, 0.87758256189],
])
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-08)

"""get_unitary gives a wrong result (block, permutation)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
from pytket.circuit import CircBox, Circuit

circuit = Circuit(2)
box1 = Circuit(2)
box2 = Circuit(2).SWAP(0, 1)
box2.replace_SWAPs()
box1.add_circuit(box2, [0, 1])
circuit.add_gate(CircBox(box1), [0, 1])

result = circuit.get_unitary()

expected = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
actual = np.asarray(result, dtype=complex)
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-08)

"""UnitaryTableau gives a wrong result (permutation)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
from pytket.circuit import Circuit
from pytket.tableau import UnitaryTableau

circuit = Circuit(2)
box1 = Circuit(2).SWAP(0, 1)
box1.replace_SWAPs()
circuit.add_circuit(box1, [0, 1])

expected = circuit.get_unitary()

circuit = UnitaryTableau(circuit).to_circuit()

actual = circuit.get_unitary()
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-08)

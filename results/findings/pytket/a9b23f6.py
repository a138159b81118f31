"""RemoveRedundancies changes only the global phase (tk_twinphasedx)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
from pytket import passes
from pytket.circuit import Circuit

circuit = Circuit(2)
circuit.TwinPhasedX(2, 0.3183098861837907, 0, 1)

expected = circuit.get_unitary()

compiler = passes.RemoveRedundancies()
compiler.apply(circuit)

actual = circuit.get_unitary()
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-08)

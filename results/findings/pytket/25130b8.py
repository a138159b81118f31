"""RemoveRedundancies changes only the global phase (gphase, phase-gate, symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from math import pi

import numpy as np
import sympy
from pytket import passes
from pytket.circuit import Circuit

t10 = sympy.Symbol("t10")
values = {"t10": -0.94}
circuit = Circuit(1)
circuit.Phase(t10 / pi)

bound = circuit.copy()
bound.symbol_substitution({symbol: values[symbol.name] for symbol in bound.free_symbols()})
expected = bound.get_unitary()

compiler = passes.RemoveRedundancies()
compiler.apply(circuit)

actual = circuit.get_unitary()
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-08)

"""symbol_substitution gives a wrong result (control, open-control, symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from math import pi

import numpy as np
import sympy
from pytket.circuit import Circuit, Op, OpType, QControlBox

t10 = sympy.Symbol("t10")
values = {"t10": -pi}
circuit = Circuit(2)
circuit.add_gate(QControlBox(Op.create(OpType.Rx, [t10 / pi]), 1, [False]), [1, 0])

circuit.symbol_substitution({symbol: values[symbol.name] for symbol in circuit.free_symbols()})

actual = circuit.get_unitary()
expected = np.array([[0, 0, 1j, 0], [0, 1, 0, 0], [1j, 0, 0, 0], [0, 0, 0, 1]])
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-05)

"""SynthesiseTK raises RuntimeError (tk_phasedxx, symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('RuntimeError') or (22 <= stack.tb_lineno < 25 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from math import pi

import sympy
from pytket import passes
from pytket.circuit import Circuit

t2 = sympy.Symbol("t2")
values = {"t2": 3.0}
circuit = Circuit(2)
circuit.PhasedXX(0.3183098861837907, t2 / pi, 0, 1)

print('expected: SynthesiseTK succeeds', flush=True)
try:
    compiler = passes.SynthesiseTK()
    compiler.apply(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

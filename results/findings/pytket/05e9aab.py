"""Circuit dies of SIGABRT (formula, symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('SIGABRT') or (16 <= stack.tb_lineno < 21 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from math import pi

import sympy
from pytket.circuit import Circuit

print('expected: Circuit succeeds', flush=True)
try:
    theta = sympy.Symbol("theta")
    values = {"theta": 0.0}
    circuit = Circuit(1)
    circuit.Rx((abs(sympy.exp(theta))) / pi, 0)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

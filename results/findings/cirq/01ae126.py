"""repr raises NameError (formula, symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('NameError') or (20 <= stack.tb_lineno < 22 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq
import numpy as np
import sympy

t2 = sympy.Symbol("t2")
values = {"t2": 2.85}
[q0] = qubits = cirq.LineQubit.range(1)
circuit = cirq.Circuit(cirq.rx(sympy.cos(t2)).on(q0))

print('expected: repr succeeds', flush=True)
try:
    circuit = eval(repr(circuit), {"cirq": cirq, "np": np, "sympy": sympy})
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""ParameterExpression.__hash__ raises OverflowError (formula, symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('OverflowError') or (22 <= stack.tb_lineno < 24 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from math import pi

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter, ParameterExpression

alpha = Parameter("alpha")
values = {"alpha": -3 * pi / 2}
circuit = QuantumCircuit(1)
circuit.rx(np.tan(2.0 - (alpha - alpha)), 0)

print('expected: ParameterExpression.__hash__ succeeds', flush=True)
try:
    angles = {p for item in circuit.data for p in item.params if isinstance(p, ParameterExpression)}
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""PyQVM raises TypeError (rx, symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('TypeError') or (20 <= stack.tb_lineno < 23 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from pyquil import Program
from pyquil.gates import MOVE, RX
from pyquil.pyqvm import PyQVM

circuit = Program()
alpha = circuit.declare("alpha", "REAL")
values = {"alpha": [1.64]}
circuit += RX(alpha, 0)

print('expected: PyQVM succeeds', flush=True)
try:
    qvm = PyQVM(1).execute(Program(MOVE(name, value) for name, [value] in values.items()) + circuit)
    result = qvm.wf_simulator.wf
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""NumpyWavefunctionSimulator raises ValueError (control)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (18 <= stack.tb_lineno < 21 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from pyquil import Program
from pyquil.gates import X
from pyquil.pyqvm import PyQVM

circuit = Program()
circuit += X(1).controlled(0)

print('expected: NumpyWavefunctionSimulator succeeds', flush=True)
try:
    qvm = PyQVM(2).execute(circuit)
    result = qvm.wf_simulator.wf
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

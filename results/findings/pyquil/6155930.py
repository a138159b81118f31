"""PyQVM raises ValueError (symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (21 <= stack.tb_lineno < 24 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from pyquil import Program
from pyquil.gates import RX
from pyquil.pyqvm import PyQVM
from pyquil.simulation import ReferenceWavefunctionSimulator

circuit = Program()
alpha = circuit.declare("alpha", "REAL")
values = {"alpha": [-2.63]}
circuit += RX(alpha, 0)

print('expected: PyQVM succeeds', flush=True)
try:
    qvm = PyQVM(1, ReferenceWavefunctionSimulator).execute(circuit, {"alpha": [-2.63]})
    result = qvm.wf_simulator.wf
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""Program.out raises PyProgramError (symbol, option scale)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('PyProgramError') or (20 <= stack.tb_lineno < 23 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from pyquil import Program
from pyquil.gates import MOVE, RX
from pyquil.quilatom import MemoryReference

circuit = Program()
alpha = circuit.declare("alpha", "REAL")
values = {"alpha": [3.0]}
circuit += RX(alpha, 0)

print('expected: Program.out succeeds', flush=True)
try:
    operands = {name: value * 1e+20 for name, [value] in values.items()}
    parsed = Program(Program(MOVE(MemoryReference(name), value) for name, value in operands.items()).out())
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

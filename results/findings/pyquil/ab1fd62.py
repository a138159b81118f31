"""Program.parse raises PyProgramError (option unary_plus)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('PyProgramError') or (16 <= stack.tb_lineno < 18 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from pyquil import Program

text = """RX(+1.0) 0
"""

print('expected: Program.parse succeeds', flush=True)
try:
    circuit = Program(text)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

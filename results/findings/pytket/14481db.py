"""CliffordResynthesis raises RuntimeError (barrier)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('RuntimeError') or (17 <= stack.tb_lineno < 20 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from pytket import passes
from pytket.circuit import Circuit

circuit = Circuit(1)
circuit.add_barrier([0])

print('expected: CliffordResynthesis succeeds', flush=True)
try:
    compiler = passes.CliffordResynthesis(allow_swaps=False)
    compiler.apply(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

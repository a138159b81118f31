"""RemoveRedundancies raises IndexError (if, measure, rewritten-bit)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('IndexError') or (18 <= stack.tb_lineno < 21 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from pytket import passes
from pytket.circuit import Circuit

circuit = Circuit(1, 1)
circuit.Measure(0, 0)
circuit.Measure(0, 0, condition_bits=[0], condition_value=1)

print('expected: RemoveRedundancies succeeds', flush=True)
try:
    compiler = passes.RemoveRedundancies()
    compiler.apply(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

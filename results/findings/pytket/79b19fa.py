"""DecomposeBoxes dies of SIGABRT (if, measure, shared-bit)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('SIGABRT') or (21 <= stack.tb_lineno < 25 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from pytket import passes
from pytket.circuit import CircBox, Circuit

circuit = Circuit(1, 1)
box1 = Circuit(1, 1)
box1.X(0)
box1.Measure(0, 0)
box1.X(0, condition_bits=[0], condition_value=1)
circuit.add_gate(CircBox(box1), [0, 0], condition_bits=[0], condition_value=1)

print('expected: DecomposeBoxes succeeds', flush=True)
try:
    compiler = passes.DecomposeBoxes()
    compiler.apply(circuit)
    commands = circuit.get_commands()
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

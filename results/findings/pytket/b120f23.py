"""transpose raises RuntimeError (tk_sycamore)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('RuntimeError') or (16 <= stack.tb_lineno < 21 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from pytket.circuit import Circuit

circuit = Circuit(2)
circuit.Sycamore(1, 0)

print('expected: transpose succeeds', flush=True)
try:
    circuit = circuit.transpose()
    for command in circuit.get_commands():
        if command.op.is_gate():
            circuit.copy().add_gate(command.op, command.args)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

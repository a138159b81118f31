"""DecomposeBoxes hangs (fork, tk_nphasedx)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('Timeout') else 2)
sys.excepthook = exit_with_status

import faulthandler

from pytket import passes
from pytket.circuit import Circuit, MultiplexorBox, OpType

circuit = Circuit(2)
circuit.add_gate(MultiplexorBox({(False,): Circuit(1).add_gate(OpType.NPhasedX, [0.3183098861837907, 0.3183098861837907], [0]).get_commands()[0].op, (True,): Circuit(1).add_gate(OpType.NPhasedX, [0.3183098861837907, 0.3183098861837907], [0]).get_commands()[0].op}), [0, 1])

print('expected: DecomposeBoxes returns at once')
print("actual:   if a stack follows, it was still running after 10 seconds", flush=True)
faulthandler.dump_traceback_later(10, exit=True)
compiler = passes.DecomposeBoxes()
compiler.apply(circuit)
commands = circuit.get_commands()
faulthandler.cancel_dump_traceback_later()

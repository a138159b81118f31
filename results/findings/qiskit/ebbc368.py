"""CollectAndCollapse hangs (pauli)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('Timeout') else 2)
sys.excepthook = exit_with_status

import faulthandler

from qiskit import QuantumCircuit
from qiskit.transpiler import PassManager, passes

circuit = QuantumCircuit(3)
circuit.pauli("XZZ", [2, 1, 0])

print('expected: CollectCliffords returns at once')
print("actual:   if a stack follows, it was still running after 10 seconds", flush=True)
faulthandler.dump_traceback_later(10, exit=True)

circuit = PassManager([passes.CollectCliffords(max_block_width=2)]).run(circuit)
faulthandler.cancel_dump_traceback_later()

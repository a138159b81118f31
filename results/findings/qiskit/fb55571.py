"""CollectAndCollapse raises QiskitError (block)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('QiskitError') or (18 <= stack.tb_lineno < 21 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit
from qiskit.transpiler import PassManager, passes

circuit = QuantumCircuit(1, 1)
block1 = QuantumCircuit(1, 1)
circuit.append(block1, [0], [0])

print('expected: CollectCliffords succeeds', flush=True)
try:

    circuit = PassManager([passes.CollectCliffords(min_block_size=1, matrix_based=True)]).run(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

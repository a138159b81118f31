"""Optimize1qGates raises TypeError (p, symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('TypeError') or (20 <= stack.tb_lineno < 23 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit
from qiskit.circuit import Parameter
from qiskit.transpiler import PassManager, passes

t10 = Parameter("t10")
values = {"t10": -1.11}
circuit = QuantumCircuit(1)
circuit.p(t10, 0)

print('expected: Optimize1qGates succeeds', flush=True)
try:

    circuit = PassManager([passes.Optimize1qGates()]).run(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""UnrollForLoops raises DAGCircuitError (for, store, variable)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('DAGCircuitError') or (19 <= stack.tb_lineno < 22 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit
from qiskit.transpiler import PassManager, passes

circuit = QuantumCircuit(1)
var1 = circuit.add_var("c", False)
with circuit.for_loop(range(1)):
    circuit.store(var1, True)

print('expected: UnrollForLoops succeeds', flush=True)
try:

    circuit = PassManager([passes.UnrollForLoops()]).run(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""UnrollForLoops raises PanicException (control, else, for, if, loop-index)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('PanicException') or (22 <= stack.tb_lineno < 25 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit
from qiskit.circuit import library
from qiskit.transpiler import PassManager, passes

circuit = QuantumCircuit(2, 1)
with circuit.for_loop(range(2)) as index0:
    with circuit.if_test((circuit.clbits[0], 1)) as else_1:
        circuit.append(library.RGate(index0, index0).control(1, annotated=False), [1, 0])
    with else_1:
        circuit.x(0)

print('expected: UnrollForLoops succeeds', flush=True)
try:

    circuit = PassManager([passes.UnrollForLoops()]).run(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

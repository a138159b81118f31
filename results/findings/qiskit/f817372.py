"""qasm2.dumps raises KeyError (if, own-wires, wide-read)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('KeyError') or (19 <= stack.tb_lineno < 21 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit, qasm2
from qiskit.circuit import Clbit, Qubit

circuit = QuantumCircuit(1, 2)
block1 = QuantumCircuit([Qubit(), Clbit(), Clbit()])
block1.x(0)
circuit.if_test((circuit.cregs[0], 1), block1, [0], [1, 0])

print('expected: qasm2.dumps succeeds', flush=True)
try:
    text = qasm2.dumps(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

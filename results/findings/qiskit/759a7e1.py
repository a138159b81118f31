"""qasm2.dumps raises AttributeError (inverse, annotated)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AttributeError') or (17 <= stack.tb_lineno < 19 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit, qasm2
from qiskit.circuit import AnnotatedOperation, InverseModifier, library

circuit = QuantumCircuit(1)
circuit.append(AnnotatedOperation(library.XGate(), [InverseModifier()]), [0])

print('expected: qasm2.dumps succeeds', flush=True)
try:
    text = qasm2.dumps(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

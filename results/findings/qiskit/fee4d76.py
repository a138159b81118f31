"""QuantumCircuit raises AttributeError (block, control, inverse, stacked-modifiers, annotated, layered, symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AttributeError') or (16 <= stack.tb_lineno < 23 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from math import pi

from qiskit import QuantumCircuit
from qiskit.circuit import AnnotatedOperation, ControlModifier, InverseModifier, Parameter, library

print('expected: QuantumCircuit succeeds', flush=True)
try:
    alpha = Parameter("alpha")
    values = {"alpha": 3 * pi}
    circuit = QuantumCircuit(2)
    block1 = QuantumCircuit(2)
    block1.append(AnnotatedOperation(AnnotatedOperation(library.RXGate(alpha), InverseModifier()), ControlModifier(1)), [0, 1])
    circuit.append(block1.to_gate(), [0, 1])
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""StabilizerState.expectation_value raises AttributeError (block, inverse, annotated)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AttributeError') or (19 <= stack.tb_lineno < 21 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit
from qiskit.circuit import AnnotatedOperation, InverseModifier
from qiskit.quantum_info import Pauli, StabilizerState

circuit = QuantumCircuit(1)
block1 = QuantumCircuit(1)
circuit.append(AnnotatedOperation(block1.to_gate(), [InverseModifier()]), [0])

print('expected: StabilizerState.expectation_value succeeds', flush=True)
try:
    result = StabilizerState(circuit).expectation_value(Pauli("X"), [0])
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

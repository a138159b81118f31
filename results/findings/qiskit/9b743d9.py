"""qasm3.dumps produces invalid output (unitary, preparation)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('QASM3ParsingError') or (19 <= stack.tb_lineno < 21 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit, qasm3
from qiskit.circuit import library

circuit = QuantumCircuit(1)
circuit.append(library.StatePreparation([-0.9213379981432942-0.38876251513913634j, 0]), [0])

text = qasm3.dumps(circuit)

print('expected: qasm3.loads succeeds', flush=True)
try:
    circuit = qasm3.loads(text)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

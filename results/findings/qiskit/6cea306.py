"""qasm2.dumps produces invalid output (unitary, preparation)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('QASM2ParseError') or (19 <= stack.tb_lineno < 21 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit, qasm2
from qiskit.circuit import library

circuit = QuantumCircuit(1)
circuit.append(library.StatePreparation([-0.2695558702852714-0.4788275676367144j, -0.8293448674615947-0.10124664972712596j]), [0])

text = qasm2.dumps(circuit)

print('expected: qasm2.loads succeeds', flush=True)
try:
    circuit = qasm2.loads(text, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

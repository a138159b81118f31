"""qasm2.dumps produces invalid output (odd-name)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('QASM2ParseError') or (17 <= stack.tb_lineno < 19 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit, QuantumRegister, qasm2

circuit = QuantumCircuit(QuantumRegister(1, "x"))

text = qasm2.dumps(circuit)

print('expected: qasm2.loads succeeds', flush=True)
try:
    circuit = qasm2.loads(text, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

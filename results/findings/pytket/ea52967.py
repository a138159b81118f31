"""circuit_to_qasm_str produces invalid output (odd-name)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('QASM2ParseError') or (23 <= stack.tb_lineno < 25 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from math import pi

from pytket.circuit import Circuit
from pytket.qasm import circuit_to_qasm_str
from qiskit import qasm2

circuit = Circuit()
circuit.add_q_register("q", 1)
circuit.add_c_register("pi", 1)

text = circuit_to_qasm_str(circuit)

print('expected: qasm2.loads succeeds', flush=True)
try:
    circuit = qasm2.loads(text, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

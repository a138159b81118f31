"""to_openqasm produces invalid output (block, empty-body)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('RuntimeError') or (26 <= stack.tb_lineno < 28 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import re

import pennylane as qml
from pytket.qasm import circuit_from_qasm_str

wires = [0, 1]

def quantum_function():
    qml.Identity(wires=[0, 1])

circuit = qml.tape.make_qscript(quantum_function)()

text = qml.to_openqasm(circuit, wires=wires, measure_all=False)
text = re.sub(r".*gphase.*\n", "", text)  # OpenQASM 2 has no gphase.

print('expected: circuit_from_qasm_str succeeds', flush=True)
try:
    circuit = circuit_from_qasm_str(text)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""QuantumCircuit raises TypeError (block, if, composed)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('TypeError') or (13 <= stack.tb_lineno < 18 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister

print('expected: QuantumCircuit succeeds', flush=True)
try:
    circuit = QuantumCircuit(QuantumRegister(1, "q"), ClassicalRegister(1, "c"), ClassicalRegister(1, "c1"))
    with circuit.if_test((circuit.clbits[0], 1)):
        block1 = QuantumCircuit(1, 1)
        circuit.compose(block1, [0], [1], inplace=True)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

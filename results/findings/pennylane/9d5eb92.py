"""qml.matrix raises ValueError (qml_comparator)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (20 <= stack.tb_lineno < 22 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import pennylane as qml

wires = [0, 1]

def quantum_function():
    qml.IntegerComparator(3, geq=False, wires=[0, 1])

circuit = qml.tape.make_qscript(quantum_function)()

print('expected: qml.matrix succeeds', flush=True)
try:
    result = qml.matrix(circuit, wire_order=wires)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

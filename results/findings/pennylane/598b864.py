"""Operator.sparse_matrix raises ValueError (power)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (20 <= stack.tb_lineno < 27 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import pennylane as qml

wires = [0]

def quantum_function():
    qml.pow(qml.X(wires=0), -2)

circuit = qml.tape.make_qscript(quantum_function)()

print('expected: Operator.sparse_matrix succeeds', flush=True)
try:
    def rewritten(op):
        if not (op.wires and op.has_sparse_matrix):
            return [op]
        return [qml.QubitUnitary(op.sparse_matrix().toarray(), wires=op.wires)]

    circuit = circuit.copy(operations=[new for op in circuit.operations for new in rewritten(op)])
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""Operator.pow raises TypeError (pauli_rotation, evolve)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('TypeError') or (20 <= stack.tb_lineno < 28 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import pennylane as qml

wires = [0]

def quantum_function():
    qml.evolve(qml.Z(0), 0.5)

circuit = qml.tape.make_qscript(quantum_function)()

print('expected: Operator.pow succeeds', flush=True)
try:
    def rewritten(op):
        try:
            return [*op.pow(2), qml.pow(op, -1)]
        except qml.exceptions.PowUndefinedError:
            return [op]

    circuit = circuit.copy(operations=[new for op in circuit.operations for new in rewritten(op)])
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

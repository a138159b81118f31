"""compose raises CircuitError (x, if, measure, wide-read, option shift)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('CircuitError') or (18 <= stack.tb_lineno < 20 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister

circuit = QuantumCircuit(QuantumRegister(1, "q"), ClassicalRegister(2, "c0"))
circuit.measure(0, 0)
with circuit.if_test((circuit.cregs[0], 1)):
    circuit.x(0)

print('expected: compose succeeds', flush=True)
try:
    circuit = circuit.compose(circuit, [0], [1, 0])
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""compose raises CircuitError (empty-body, if, measure, switch, wide-read, option shift)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('CircuitError') or (23 <= stack.tb_lineno < 25 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit.circuit.classical import expr, types

circuit = QuantumCircuit(QuantumRegister(1, "q"), ClassicalRegister(2, "c"), ClassicalRegister(1, "c1"))
with circuit.switch(circuit.cregs[0]) as case1:
    with case1(2):
        with circuit.if_test(expr.cast(circuit.cregs[0], types.Bool())):
            pass
    with case1(case1.DEFAULT):
        pass
circuit.measure(0, 2)

print('expected: compose succeeds', flush=True)
try:
    circuit = circuit.compose(circuit, [0], [1, 2, 0])
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

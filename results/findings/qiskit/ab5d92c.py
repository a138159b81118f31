"""TemplateOptimization raises KeyError (loose-bit, measure)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('KeyError') or (20 <= stack.tb_lineno < 23 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit, QuantumRegister
from qiskit.circuit import Clbit, library
from qiskit.transpiler import PassManager, passes

circuit = QuantumCircuit(QuantumRegister(1, "q"), [Clbit()])
circuit.h(0)
circuit.h(0)
circuit.measure(0, 0)

print('expected: TemplateOptimization succeeds', flush=True)
try:

    circuit = PassManager([passes.TemplateOptimization([library.clifford_2_1(), library.clifford_2_3(), library.clifford_3_1(), library.clifford_4_1()])]).run(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""TemplateOptimization raises AttributeError (inverse, annotated)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AttributeError') or (18 <= stack.tb_lineno < 21 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit
from qiskit.circuit import AnnotatedOperation, InverseModifier, library
from qiskit.transpiler import PassManager, passes

circuit = QuantumCircuit(1)
circuit.append(AnnotatedOperation(library.XGate(), [InverseModifier()]), [0])

print('expected: TemplateOptimization succeeds', flush=True)
try:

    circuit = PassManager([passes.TemplateOptimization([library.template_nct_2a_1(), library.template_nct_2a_2(), library.template_nct_2a_3()])]).run(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""BasePadding raises KeyError (loose-bit, measure)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('KeyError') or (19 <= stack.tb_lineno < 22 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit, QuantumRegister
from qiskit.circuit import Clbit
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.transpiler import PassManager, passes

circuit = QuantumCircuit(QuantumRegister(1, "q"), [Clbit()])
circuit.measure(0, 0)

print('expected: ContextAwareDynamicalDecoupling succeeds', flush=True)
try:
    target = GenericBackendV2(2, seed=1).target
    circuit = PassManager([passes.ALAPScheduleAnalysis(target=target), passes.ContextAwareDynamicalDecoupling(target)]).run(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""compose raises PanicException (measure)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('PanicException') or (19 <= stack.tb_lineno < 21 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit
from qiskit.transpiler import PassManager, passes

circuit = QuantumCircuit(1, 1)
circuit.measure(0, 0)

circuit = PassManager([passes.RemoveFinalMeasurements()]).run(circuit)

print('expected: compose succeeds', flush=True)
try:
    circuit = circuit.compose(circuit, [0], [])
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

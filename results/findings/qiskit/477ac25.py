"""CollectAndCollapse raises ValueError (pauli_rotation, symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (21 <= stack.tb_lineno < 24 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit
from qiskit.circuit import Parameter, library
from qiskit.quantum_info import Pauli
from qiskit.transpiler import PassManager, passes

index0 = Parameter("index0")
values = {"index0": 0.0}
circuit = QuantumCircuit(1)
circuit.append(library.PauliEvolutionGate(Pauli("Z"), index0 / 2), [0])

print('expected: CollectCliffords succeeds', flush=True)
try:

    circuit = PassManager([passes.CollectCliffords(matrix_based=True)]).run(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

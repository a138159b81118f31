"""GateDirection lacks a feature (variable)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('PanicException') or (18 <= stack.tb_lineno < 21 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit
from qiskit.transpiler import CouplingMap, PassManager, passes

circuit = QuantumCircuit(2)
var1 = circuit.add_var("c2", False)
circuit.cx(0, 1)

print('expected: GateDirection succeeds', flush=True)
try:
    coupling_map = CouplingMap([(a, b) for a in range(2) for b in range(a)])
    circuit = PassManager([passes.GateDirection(coupling_map)]).run(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""ConsolidateBlocks raises DAGCircuitError."""

import sys

def exit_with_status(error_type, *details):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, *details)
    sys.exit(1 if error_type.__qualname__.endswith('DAGCircuitError') else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit
from qiskit.transpiler import PassManager, passes

circuit = QuantumCircuit(1)
circuit.x(0)
circuit.h(0)

print('expected: ConsolidateBlocks succeeds', flush=True)
try:

    circuit = PassManager([passes.CollectMultiQBlocks(), passes.ConsolidateBlocks(basis_gates=["u", "cx"])]).run(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

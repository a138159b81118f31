"""Unroll3qOrMore raises QiskitError (block, unitary)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('QiskitError') or (28 <= stack.tb_lineno < 31 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit
from qiskit.transpiler import PassManager, passes

circuit = QuantumCircuit(3)
block1 = QuantumCircuit(3)
block1.unitary([
    [1, 0, 0, 0, 0, 0, 0, 0],
    [0, 1, 0, 0, 0, 0, 0, 0],
    [0, 0, 1, 0, 0, 0, 0, 0],
    [0, 0, 0, 1, 0, 0, 0, 0],
    [0, 0, 0, 0, 1, 0, 0, 0],
    [0, 0, 0, 0, 0, 1, 0, 0],
    [0, 0, 0, 0, 0, 0, 1, 0],
    [0, 0, 0, 0, 0, 0, 0, 1],
], [1, 0, 2])
circuit.append(block1.to_gate(), [0, 1, 2])

print('expected: Unroll3qOrMore succeeds', flush=True)
try:

    circuit = PassManager([passes.Unroll3qOrMore()]).run(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""LookaheadSwap raises IndexError (gphase, phase-gate)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('IndexError') or (18 <= stack.tb_lineno < 22 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit
from qiskit.circuit import library
from qiskit.transpiler import CouplingMap, PassManager, passes

circuit = QuantumCircuit(1)
circuit.append(library.GlobalPhaseGate(1.0), [])

print('expected: LookaheadSwap succeeds', flush=True)
try:
    coupling_map = CouplingMap([(0, 1)])
    coupling_map.make_symmetric()
    circuit = PassManager([passes.TrivialLayout(coupling_map), passes.FullAncillaAllocation(coupling_map), passes.EnlargeWithAncilla(), passes.ApplyLayout(), passes.LookaheadSwap(coupling_map)]).run(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""AASRouting raises RuntimeError (option spare)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('RuntimeError') or (19 <= stack.tb_lineno < 27 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from pytket import passes
from pytket.architecture import Architecture
from pytket.circuit import Circuit
from pytket.predicates import CompilationUnit

circuit = Circuit(2)
circuit.CX(0, 1)

print('expected: AASRouting succeeds', flush=True)
try:
    device = Architecture([(0, 4), (1, 2), (1, 3), (2, 4), (3, 4)])
    compiler = passes.AASRouting(device, lookahead=1, cnotsynthtype=passes.CNotSynthType.Rec)
    unit = CompilationUnit(circuit)
    compiler.apply(unit)
    enters = [unit.initial_map[qubit] for qubit in circuit.qubits]
    leaves = [unit.final_map[qubit] for qubit in circuit.qubits]
    circuit = unit.circuit
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

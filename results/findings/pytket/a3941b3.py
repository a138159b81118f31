"""AASRouting raises RuntimeError."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('RuntimeError') or (20 <= stack.tb_lineno < 28 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from pytket import passes
from pytket.architecture import Architecture
from pytket.circuit import Circuit, Qubit
from pytket.predicates import CompilationUnit

circuit = Circuit()
circuit.add_q_register("q1", 1)
circuit.X(Qubit("q1", 0))

print('expected: AASRouting succeeds', flush=True)
try:
    device = Architecture([(0, 1)])
    compiler = passes.AASRouting(device, lookahead=1, cnotsynthtype=passes.CNotSynthType.Rec)
    unit = CompilationUnit(circuit)
    compiler.apply(unit)
    enters = [unit.initial_map[qubit] for qubit in circuit.qubits]
    leaves = [unit.final_map[qubit] for qubit in circuit.qubits]
    circuit = unit.circuit
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

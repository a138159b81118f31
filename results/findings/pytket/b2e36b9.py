"""CXMappingPass hangs (cx, if, option placer, option spare)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('Timeout') else 2)
sys.excepthook = exit_with_status

import faulthandler

from pytket import passes, placement
from pytket.architecture import Architecture
from pytket.circuit import Circuit
from pytket.predicates import CompilationUnit

circuit = Circuit(6, 1)
circuit.CX(0, 1)
circuit.CX(3, 5, condition_bits=[0], condition_value=1)

print('expected: CXMappingPass returns at once')
print("actual:   if a stack follows, it was still running after 10 seconds", flush=True)
faulthandler.dump_traceback_later(10, exit=True)
device = Architecture([(0, 4), (1, 2), (1, 4), (1, 6), (2, 5), (3, 6), (5, 8), (6, 7)])
compiler = passes.CXMappingPass(device, placement.Placement(device), directed_cx=False, delay_measures=False)
unit = CompilationUnit(circuit)
compiler.apply(unit)
enters = [unit.initial_map[qubit] for qubit in circuit.qubits]
leaves = [unit.final_map[qubit] for qubit in circuit.qubits]
circuit = unit.circuit
faulthandler.cancel_dump_traceback_later()

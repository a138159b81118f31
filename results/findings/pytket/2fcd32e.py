"""RoutingPass hangs (sx, if, variable)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('Timeout') else 2)
sys.excepthook = exit_with_status

import faulthandler

from pytket import passes
from pytket.architecture import Architecture
from pytket.circuit import Bit, CircBox, Circuit, Qubit
from pytket.predicates import CompilationUnit

circuit = Circuit()
circuit.add_q_register("q", 1)
circuit.add_c_register("tk_SCRATCH_BITREG_0", 2)
box1 = Circuit(1, 1)
box1.SX(0, condition_bits=[0], condition_value=1)
circuit.add_gate(CircBox(box1), [Qubit("q", 0), Bit("tk_SCRATCH_BITREG_0", 0)], condition_bits=[Bit("tk_SCRATCH_BITREG_0", 1)], condition_value=1)

compiler = passes.DecomposeBoxes()
compiler.apply(circuit)

print('expected: RoutingPass returns at once')
print("actual:   if a stack follows, it was still running after 10 seconds", flush=True)
faulthandler.dump_traceback_later(10, exit=True)
device = Architecture([(0, 1)])
compiler = passes.RoutingPass(device)
unit = CompilationUnit(circuit)
compiler.apply(unit)
enters = [unit.initial_map[qubit] for qubit in circuit.qubits]
leaves = [unit.final_map[qubit] for qubit in circuit.qubits]
circuit = unit.circuit
faulthandler.cancel_dump_traceback_later()

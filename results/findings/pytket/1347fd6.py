"""DefaultMappingPass breaks its promise (permutation)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from pytket import passes
from pytket.architecture import Architecture
from pytket.circuit import Circuit
from pytket.predicates import CompilationUnit

circuit = Circuit(2)
box1 = Circuit(2).SWAP(0, 1)
box1.replace_SWAPs()
circuit.add_circuit(box1, [0, 1])

device = Architecture([(0, 1)])
compiler = passes.DefaultMappingPass(device, delay_measures=False)
unit = CompilationUnit(circuit)
compiler.apply(unit)
enters = [unit.initial_map[qubit] for qubit in circuit.qubits]
leaves = [unit.final_map[qubit] for qubit in circuit.qubits]
circuit = unit.circuit

kept = all(each.verify(circuit) for each in compiler.get_postconditions())
print("expected: the output meets the pass's own postconditions")
print("actual:  ", kept)
assert kept

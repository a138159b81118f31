"""HighLevelSynthesis raises TranspilerError."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('TranspilerError') or (18 <= stack.tb_lineno < 24 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit, QuantumRegister
from qiskit.circuit import library
from qiskit.circuit.equivalence_library import SessionEquivalenceLibrary
from qiskit.transpiler import PassManager, passes

circuit = QuantumCircuit(1)

print('expected: PiecewisePolynomialPauliRotationsGate succeeds', flush=True)
try:
    circuit.add_register(QuantumRegister(2, "more1"))
    gate = library.PiecewisePolynomialPauliRotationsGate(1, [1], [[2.5, 0.0, 0.0]], "X")
    circuit.append(gate, [0, 1, 2][: gate.num_qubits])
    unroll = passes.HighLevelSynthesis(equivalence_library=SessionEquivalenceLibrary, basis_gates=["u", "cx"])
    circuit = PassManager([unroll]).run(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

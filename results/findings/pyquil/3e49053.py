"""DefGateByPaulis.out raises PyProgramError (pauli_rotation, pauli-sum)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('PyProgramError') or (24 <= stack.tb_lineno < 27 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import quil.program
from pyquil import Program
from pyquil.gates import I
from pyquil.paulis import PauliSum, PauliTerm
from pyquil.quilatom import FormalArgument, Parameter
from pyquil.quilbase import DefGateByPaulis, Gate

circuit = Program()
p0 = Parameter("p0")
a0 = FormalArgument("a0")
circuit += DefGateByPaulis("G1", [p0], [a0], PauliSum([PauliTerm.from_list([("I", a0)], p0 / 2)]))
circuit += Gate("G1", [1.0], [0])

print('expected: DefGateByPaulis.out succeeds', flush=True)
try:
    definitions = [quil.program.Program.parse(gate.out()) for gate in circuit.defined_gates]
    circuit = Program(*definitions, circuit.instructions)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

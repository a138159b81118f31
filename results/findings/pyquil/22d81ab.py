"""program_unitary raises KeyError (unitary)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('KeyError') or (23 <= stack.tb_lineno < 25 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import numpy as np
from pyquil import Program
from pyquil.quilbase import Gate
from pyquil.simulation.tools import program_unitary

circuit = Program()
circuit.defgate("G1", np.array([
    [-0.6133661156541057-0.6261675281189377j, 0.13319434338314692-0.462553242111161j],
    [0.29416574319712896-0.3810022971401809j, -0.8676909309672862-0.12416204500695992j],
]))
circuit += Gate("G1", [], [0])

print('expected: program_unitary succeeds', flush=True)
try:
    result = program_unitary(circuit, 1)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

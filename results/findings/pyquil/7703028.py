"""Program raises ValueError (unitary, constant-expressions)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (16 <= stack.tb_lineno < 20 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import numpy as np
from pyquil import Program
from pyquil.quilatom import quil_cis
from pyquil.quilbase import Gate

print('expected: Program succeeds', flush=True)
try:
    circuit = Program()
    circuit.defgate("G1", np.array([[(quil_cis(-1.9492847182808055)) * 0.33799513868005443, (quil_cis(2.23456735242122)) * 0.9411478556680938], [(quil_cis(1.4843331334509198)) * 0.9411478556680937, (quil_cis(2.526592550563152)) * 0.3379951386800545]]))
    circuit += Gate("G1", [], [0])
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

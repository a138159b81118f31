"""PyQVM raises TypeError (unitary, measure)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('TypeError') or (26 <= stack.tb_lineno < 31 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from collections import Counter

import numpy as np
from pyquil import Program
from pyquil.gates import MEASURE
from pyquil.pyqvm import PyQVM
from pyquil.quilbase import Gate
from pyquil.simulation import NumpyWavefunctionSimulator

circuit = Program()
c = circuit.declare("c", "BIT", 1)
circuit.defgate("G1", np.array([[1, 0], [0, -1j]]))
circuit += Gate("G1", [], [0])
circuit += MEASURE(0, c[0])

print('expected: PyQVM succeeds', flush=True)
try:
    qvm = PyQVM(1, NumpyWavefunctionSimulator, seed=910390988)
    qvm.execute(circuit.copy().wrap_in_numshots_loop(74))
    samples = np.hstack([qvm.read_memory(region_name="c")])
    result = Counter("".join(map(str, row)) for row in samples.astype(int))
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

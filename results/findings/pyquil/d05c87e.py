"""PyQVM raises TypeError (expression, measure, store)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('TypeError') or (25 <= stack.tb_lineno < 30 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from collections import Counter

import numpy as np
from pyquil import Program
from pyquil.gates import MEASURE, NOT
from pyquil.pyqvm import PyQVM
from pyquil.simulation import NumpyWavefunctionSimulator

circuit = Program()
c1 = circuit.declare("c1", "BIT", 1)
c2 = circuit.declare("c2", "BIT", 1)
circuit += NOT(c2[0])
circuit += MEASURE(0, c1[0])

print('expected: PyQVM succeeds', flush=True)
try:
    qvm = PyQVM(1, NumpyWavefunctionSimulator, seed=998305088)
    qvm.execute(circuit.copy().wrap_in_numshots_loop(16))
    samples = np.hstack([qvm.read_memory(region_name="c1"), qvm.read_memory(region_name="c2")])
    result = Counter("".join(map(str, row)) for row in samples.astype(int))
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""PyQVM raises KeyError (for, measure)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('KeyError') or (26 <= stack.tb_lineno < 31 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from collections import Counter

import numpy as np
from pyquil import Program
from pyquil.gates import MEASURE
from pyquil.pyqvm import PyQVM
from pyquil.quilatom import Label, MemoryReference
from pyquil.simulation import ReferenceDensitySimulator

circuit = Program()
c = circuit.declare("c", "BIT", 1)
loop1 = Program()
circuit += loop1.with_loop(1, MemoryReference("loop1_count"), Label("loop1"), Label("loop1_end"))
circuit += MEASURE(0, c[0])

print('expected: PyQVM succeeds', flush=True)
try:
    qvm = PyQVM(1, ReferenceDensitySimulator, seed=180113647)
    qvm.execute(circuit.copy().wrap_in_numshots_loop(16))
    samples = np.hstack([qvm.read_memory(region_name="c")])
    result = Counter("".join(map(str, row)) for row in samples.astype(int))
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

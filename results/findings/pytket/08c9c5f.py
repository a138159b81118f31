"""PauliExponentials lacks a feature (permutation, measure)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('RuntimeError') or (21 <= stack.tb_lineno < 24 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from pytket import passes
from pytket.circuit import CXConfigType, Circuit
from pytket.transform import PauliSynthStrat

circuit = Circuit(2, 1)
box1 = Circuit(2).SWAP(0, 1)
box1.replace_SWAPs()
circuit.add_circuit(box1, [0, 1])
circuit.Measure(1, 0)

print('expected: PauliExponentials succeeds', flush=True)
try:
    compiler = passes.PauliExponentials(PauliSynthStrat.Sets, CXConfigType.Snake)
    compiler.apply(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

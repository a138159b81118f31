"""RemoveRedundancies raises RuntimeError (initialize)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('RuntimeError') or (19 <= stack.tb_lineno < 22 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import numpy as np
from pytket import passes
from pytket.circuit import Circuit, StatePreparationBox

circuit = Circuit(1)
circuit.X(0)
circuit.add_gate(StatePreparationBox(np.array([-0.5978717144803909+0.03345910429115254j, 0.6519150696767823+0.46522751777235677j], dtype=complex), with_initial_reset=True), [0])

print('expected: RemoveRedundancies succeeds', flush=True)
try:
    compiler = passes.RemoveRedundancies()
    compiler.apply(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

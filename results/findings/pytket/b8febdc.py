"""circuit_to_symbolic_unitary raises ValueError (gphase, phase-gate)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (18 <= stack.tb_lineno < 21 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import numpy as np
from pytket.circuit import Circuit
from pytket.utils.symbolic import circuit_to_symbolic_unitary

circuit = Circuit(1)
circuit.Phase(0.3183098861837907)

print('expected: circuit_to_symbolic_unitary succeeds', flush=True)
try:
    matrix = circuit_to_symbolic_unitary(circuit)
    result = np.array(matrix.subs({s: values[s.name] for s in circuit.free_symbols()}).evalf(), dtype=complex)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

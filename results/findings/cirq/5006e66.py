"""Circuit.to_text_diagram raises TypeError (gphase, qudit, symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('TypeError') or (21 <= stack.tb_lineno < 23 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from math import pi

import cirq
import sympy

t2 = sympy.Symbol("t2")
values = {"t2": 4 * pi}
[q0] = qubits = cirq.LineQid.for_qid_shape((3,))
circuit = cirq.Circuit(cirq.global_phase_operation(1j ** (t2 * 0.6366197723675814)))

print('expected: Circuit.to_text_diagram succeeds', flush=True)
try:
    diagram = circuit.to_text_diagram()
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""resolve_parameters raises TypeError (formula, gphase, symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('TypeError') or (20 <= stack.tb_lineno < 22 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq
import sympy

t10 = sympy.Symbol("t10")
t2 = sympy.Symbol("t2")
values = {"t10": 0.0, "t2": 0.0}
[q0] = qubits = cirq.LineQubit.range(1)
circuit = cirq.Circuit(cirq.global_phase_operation(1j ** ((t10 + t2) * 0.6366197723675814)))

print('expected: resolve_parameters succeeds', flush=True)
try:
    circuit = cirq.resolve_parameters(circuit, dict(list(values.items())[0::2]))
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""drop_diagonal_before_measurement raises TypeError (iswap_pow, measure, symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('TypeError') or (24 <= stack.tb_lineno < 26 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from math import pi

import cirq
import sympy

alpha = sympy.Symbol("alpha")
values = {"alpha": -2.0}
q0, q1 = qubits = cirq.LineQubit.range(2)
circuit = cirq.Circuit(
    cirq.measure(q0, key="c1"),
    cirq.ISwapPowGate(exponent=alpha / pi, global_shift=-0.4305101232244595).on(q1, q0),
)

print('expected: drop_diagonal_before_measurement succeeds', flush=True)
try:
    circuit = cirq.drop_diagonal_before_measurement(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

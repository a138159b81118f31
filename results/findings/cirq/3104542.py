"""optimize_for_target_gateset raises ValueError (cp, symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (21 <= stack.tb_lineno < 25 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from math import pi

import cirq
import sympy

alpha = sympy.Symbol("alpha")
values = {"alpha": pi}
q0, q1 = qubits = cirq.LineQubit.range(2)
circuit = cirq.Circuit(cirq.CZPowGate(exponent=alpha / pi).on(q1, q0))

print('expected: optimize_for_target_gateset succeeds', flush=True)
try:
    gateset = cirq.SqrtIswapTargetGateset()
    circuit = cirq.optimize_for_target_gateset(circuit, gateset=gateset)
    circuit = cirq.resolve_parameters(circuit, values)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""Simulator.run raises TypeError (block, measure, power, symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('TypeError') or (23 <= stack.tb_lineno < 26 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq
import sympy

theta = sympy.Symbol("theta")
values = {"theta": 1.0}
[q0] = qubits = cirq.LineQubit.range(1)
block1 = cirq.CircuitOperation(cirq.FrozenCircuit((cirq.rx(theta).on(q0) ** 0)))
circuit = cirq.Circuit(
    cirq.measure(q0, key="c1"),
    block1,
)

print('expected: Simulator.run succeeds', flush=True)
try:
    records = cirq.Simulator(seed=0).run(circuit, values, repetitions=1).records
    result = [records[key].shape for key in sorted(records)]
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

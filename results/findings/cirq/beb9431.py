"""stratified_circuit raises ValueError (gphase, power, option deep)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (22 <= stack.tb_lineno < 24 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq
import numpy as np

[q0] = qubits = cirq.LineQubit.range(1)
block1 = cirq.CircuitOperation(cirq.FrozenCircuit(cirq.global_phase_operation(np.exp(1j * 0.56))))
block2 = cirq.CircuitOperation(cirq.FrozenCircuit(cirq.global_phase_operation(np.exp(1j * 0.56))))
circuit = cirq.Circuit(
    (block1 ** 4),
    (block2 ** 4),
)

print('expected: stratified_circuit succeeds', flush=True)
try:
    circuit = cirq.stratified_circuit(circuit, context=cirq.TransformerContext(deep=True))
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

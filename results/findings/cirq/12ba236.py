"""DensityMatrixSimulator(noise) raises ValueError (gphase)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (17 <= stack.tb_lineno < 20 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq
import numpy as np

[q0] = qubits = cirq.LineQubit.range(1)
circuit = cirq.Circuit(cirq.global_phase_operation(np.exp(1j * 1.0)))

print('expected: DensityMatrixSimulator(noise) succeeds', flush=True)
try:
    circuit = cirq.Circuit(circuit.all_operations(), strategy=cirq.InsertStrategy.NEW)
    result = cirq.DensityMatrixSimulator(dtype=np.complex128, noise=cirq.amplitude_damp(0.25)).simulate(circuit, qubit_order=qubits).final_density_matrix
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

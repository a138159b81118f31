"""dephase_measurements raises ValueError (measure, qudit)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (17 <= stack.tb_lineno < 20 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq
import numpy as np

[q0] = qubits = cirq.LineQid.for_qid_shape((3,))
circuit = cirq.Circuit(cirq.measure(q0, key="c3"))

print('expected: dephase_measurements succeeds', flush=True)
try:
    circuit = cirq.dephase_measurements(circuit)
    result = cirq.DensityMatrixSimulator(dtype=np.complex128, seed=0).simulate(circuit, qubit_order=qubits).final_density_matrix
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

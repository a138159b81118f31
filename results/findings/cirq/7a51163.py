"""CliffordTargetGateset raises IndexError (gphase)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('IndexError') or (18 <= stack.tb_lineno < 22 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq
import numpy as np
from cirq.contrib.paulistring import CliffordTargetGateset

[q0] = qubits = cirq.LineQubit.range(1)
circuit = cirq.Circuit(cirq.global_phase_operation(np.exp(1j * 1.0)))

print('expected: CliffordTargetGateset succeeds', flush=True)
try:
    target = CliffordTargetGateset.SingleQubitTarget.PAULI_STRING_PHASORS_AND_CLIFFORDS
    gateset = CliffordTargetGateset(single_qubit_target=target)
    circuit = cirq.optimize_for_target_gateset(circuit, gateset=gateset)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

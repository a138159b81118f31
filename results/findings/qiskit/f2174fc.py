"""qasm3.loads raises AttributeError (pauli_rotation, pauli-product)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AttributeError') or (22 <= stack.tb_lineno < 24 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import qasm3

text = """OPENQASM 3.0;
include "stdgates.inc";
gate pauli_product_rotation(_gate_p_0) _gate_q_0 {
  rx(1.0) _gate_q_0;
}
qubit[1] q;
pauli_product_rotation(1.0) q[0];
"""

print('expected: qasm3.loads succeeds', flush=True)
try:
    circuit = qasm3.loads(text)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

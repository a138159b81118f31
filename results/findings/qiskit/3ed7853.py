"""qasm3.loads raises CircuitError (option definitions)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('CircuitError') or (25 <= stack.tb_lineno < 27 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import qasm3

text = """OPENQASM 3.0;
include "stdgates.inc";
qubit[1] q;
gate g0(p0, p1) w0 {
  rx(p1 - p0) w0;
}
gate g1(p0, p1, p2, p3) w0 {
  g0(p1 - p0, p3 - p2) w0;
}
g1(1.0, 2.0, 1.0, 3.0) q[0];
"""

print('expected: qasm3.loads succeeds', flush=True)
try:
    circuit = qasm3.loads(text)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

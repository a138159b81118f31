"""qasm3.loads_experimental raises QASM3ImporterError (measure, option indices)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('QASM3ImporterError') or (20 <= stack.tb_lineno < 22 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import qasm3

text = """OPENQASM 3.0;
include "stdgates.inc";
qubit[1] q;
bit[1] c;
c[-1] = measure q[-1];
"""

print('expected: qasm3.loads_experimental succeeds', flush=True)
try:
    circuit = qasm3.loads_experimental(text)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

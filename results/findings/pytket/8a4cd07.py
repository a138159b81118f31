"""circuit_from_qasm_str raises UnexpectedToken (option parameters)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('UnexpectedToken') or (22 <= stack.tb_lineno < 24 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from pytket.qasm import circuit_from_qasm_str

text = """OPENQASM 2.0;
include "qelib1.inc";
qreg q[1];
gate g0(p0, p1) w0 {
  rx(p0 * (2.0 ^ p1)) w0;
}
g0(0.125, 3.0) q[0];
"""

print('expected: circuit_from_qasm_str succeeds', flush=True)
try:
    circuit = circuit_from_qasm_str(text)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

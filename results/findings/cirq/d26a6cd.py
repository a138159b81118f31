"""circuit_from_qasm raises QasmException (block, control)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('QasmException') or (23 <= stack.tb_lineno < 27 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq
from cirq.contrib.qasm_import._parser import QasmParser

text = """OPENQASM 3.0;
include "stdgates.inc";
gate _ccircuit_1884 _gate_q_0, _gate_q_1 {
  cu(1.0, -pi/2, pi/2, 0) _gate_q_0, _gate_q_1;
}
qubit[2] q;
_ccircuit_1884 q[1], q[0];
"""

print('expected: circuit_from_qasm succeeds', flush=True)
try:
    parsed = QasmParser().parse(text)
    circuit = parsed.circuit
    qubits = [cirq.NamedQubit(f"{name}_{i}") for name, size in parsed.qregs.items() for i in range(size)]
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

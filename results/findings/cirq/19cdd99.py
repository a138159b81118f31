"""circuit_from_qasm raises QasmException (measure, odd-name)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('QasmException') or (21 <= stack.tb_lineno < 25 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq
from cirq.contrib.qasm_import._parser import QasmParser

text = """OPENQASM 2.0;
include "qelib1.inc";
qreg q[1];
creg bit[1];
measure q[0] -> bit[0];
"""

print('expected: circuit_from_qasm succeeds', flush=True)
try:
    parsed = QasmParser().parse(text)
    circuit = parsed.circuit
    qubits = [cirq.NamedQubit(f"{name}_{i}") for name, size in parsed.qregs.items() for i in range(size)]
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

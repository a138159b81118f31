"""Circuit.to_qasm produces invalid output (gphase, if, measure, wide-read)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('QasmException') or (24 <= stack.tb_lineno < 28 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq
import numpy as np
import sympy
from cirq.contrib.qasm_import._parser import QasmParser

q0, q1 = qubits = cirq.LineQubit.range(2)
circuit = cirq.Circuit(
    cirq.measure(q0, q1, key="c"),
    cirq.global_phase_operation(np.exp(1j * 1.0)).with_classical_controls(sympy.Eq(sympy.Symbol("c"), 3)),
)

text = circuit.to_qasm(qubit_order=qubits)

print('expected: circuit_from_qasm succeeds', flush=True)
try:
    parsed = QasmParser().parse(text)
    circuit = parsed.circuit
    qubits = [cirq.NamedQubit(f"{name}_{i}") for name, size in parsed.qregs.items() for i in range(size)]
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

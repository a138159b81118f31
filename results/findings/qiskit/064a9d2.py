"""AnnotatedSynthesisDefault raises CircuitError (diagonal, inverse, annotated-argument)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('CircuitError') or (17 <= stack.tb_lineno < 19 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit, transpile
from qiskit.circuit import library

circuit = QuantumCircuit(1)
circuit.append(library.DiagonalGate([1j, 1]).inverse(annotated=True), [0])

print('expected: transpile succeeds', flush=True)
try:
    circuit = transpile(circuit, basis_gates=["u", "cx"], optimization_level=0)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

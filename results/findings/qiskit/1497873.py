"""qpy raises QpyError (pauli_rotation, pauli-product, option older)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('QpyError') or (20 <= stack.tb_lineno < 25 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import io

from qiskit import QuantumCircuit, qpy
from qiskit.circuit import library
from qiskit.quantum_info import Pauli

circuit = QuantumCircuit(1)
circuit.append(library.PauliProductRotationGate(Pauli("X"), 1.0), [0])

print('expected: qpy succeeds', flush=True)
try:
    file = io.BytesIO()
    version = max(qpy.QPY_VERSION - 4, qpy.QPY_COMPATIBILITY_VERSION)
    qpy.dump(circuit, file, version=version)
    circuit = qpy.load(io.BytesIO(file.getvalue()))[0]
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

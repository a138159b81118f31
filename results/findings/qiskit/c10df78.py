"""qpy raises TypeError (modular_adder)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('TypeError') or (19 <= stack.tb_lineno < 23 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import io

from qiskit import QuantumCircuit, qpy
from qiskit.circuit import library

circuit = QuantumCircuit(4)
circuit.append(library.ModularAdderGate(2), [0, 1, 3, 2])

print('expected: qpy succeeds', flush=True)
try:
    file = io.BytesIO()
    qpy.dump(circuit, file)
    circuit = qpy.load(io.BytesIO(file.getvalue()))[0]
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

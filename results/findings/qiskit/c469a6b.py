"""Optimize1qGatesDecomposition raises PanicException (id)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('PanicException') or (31 <= stack.tb_lineno < 33 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import io

from qiskit import QuantumCircuit, qasm3, qpy, transpile

circuit = QuantumCircuit(1)
circuit.id(0)

text = """OPENQASM 3.0;
include "stdgates.inc";
qubit[1] q;
id q[0];
"""

circuit = qasm3.loads(text)

file = io.BytesIO()
version = max(qpy.QPY_VERSION - 4, qpy.QPY_COMPATIBILITY_VERSION)
qpy.dump(circuit, file, version=version)
circuit = qpy.load(io.BytesIO(file.getvalue()))[0]

print('expected: transpile succeeds', flush=True)
try:
    circuit = transpile(circuit, optimization_level=1, seed_transpiler=0)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

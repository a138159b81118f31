"""SimplifyMeasured raises RuntimeError (control, measure)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('RuntimeError') or (19 <= stack.tb_lineno < 23 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from pytket import passes
from pytket.circuit import Circuit, OpType

circuit = Circuit(2, 2)
circuit.add_gate(OpType.CnX, [0, 1])
circuit.Measure(0, 0)
circuit.Measure(1, 1)

print('expected: SimplifyMeasured succeeds', flush=True)
try:
    circuit.qubit_discard_all()
    passes.SimplifyMeasured().apply(circuit)
    circuit = Circuit.from_dict(circuit.to_dict() | {"created_qubits": [], "discarded_qubits": []})
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""circuit_from_qasm_str raises UnexpectedToken (expression, store, wide-read)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('UnexpectedToken') or (23 <= stack.tb_lineno < 25 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from pytket.circuit import Bit, Circuit, ClExpr, ClOp, ClRegVar, WiredClExpr
from pytket.qasm import circuit_from_qasm_str, circuit_to_qasm_str

circuit = Circuit()
circuit.add_q_register("q", 1)
circuit.add_c_register("c", 3)
circuit.add_c_register("c1", 1)
circuit.add_c_register("c2", 3)
circuit.add_clexpr(WiredClExpr(ClExpr(ClOp.RegEq, [ClRegVar(0), ClRegVar(1)]), {}, {0: [0, 1, 2], 1: [3, 4, 5]}, [6]), [Bit("c2", 0), Bit("c2", 1), Bit("c2", 2), Bit("c", 0), Bit("c", 1), Bit("c", 2), Bit("c1", 0)])

text = circuit_to_qasm_str(circuit, header="hqslib1")

print('expected: circuit_from_qasm_str succeeds', flush=True)
try:
    circuit = circuit_from_qasm_str(text)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

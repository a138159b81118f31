"""circuit_to_qasm_str raises AssertionError (if, measure)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') or (22 <= stack.tb_lineno < 24 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from pytket.circuit import Bit, CircBox, Circuit, Qubit
from pytket.qasm import circuit_to_qasm_str

circuit = Circuit()
circuit.add_q_register("q", 1)
circuit.add_c_register("c", 2)
circuit.add_c_register("c1", 1)
box1 = Circuit(1, 2)
box1.Measure(0, 1, condition_bits=[0], condition_value=1)
circuit.add_gate(CircBox(box1), [Qubit("q", 0), Bit("c", 0), Bit("c1", 0)], condition_bits=[Bit("c", 1)], condition_value=1)

print('expected: circuit_to_qasm_str succeeds', flush=True)
try:
    text = circuit_to_qasm_str(circuit, header="hqslib1")
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

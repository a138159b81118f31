"""DelayMeasures dies of SIGABRT (block, empty-body, if, measure, store)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('SIGABRT') or (24 <= stack.tb_lineno < 28 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from pytket import passes
from pytket.circuit import Bit, CircBox, Circuit, Qubit

circuit = Circuit()
circuit.add_q_register("q", 1)
circuit.add_c_register("c", 2)
circuit.add_c_register("c1", 1)
circuit.Measure(Qubit("q", 0), Bit("c", 0))
circuit.Measure(Qubit("q", 0), Bit("c", 1))
circuit.add_c_copybits([Bit("c", 1)], [Bit("c1", 0)])
box1 = Circuit(1)
circuit.add_gate(CircBox(box1), [Qubit("q", 0)], condition_bits=[Bit("c1", 0)], condition_value=1)

print('expected: DelayMeasures succeeds', flush=True)
try:
    compiler = passes.DelayMeasures()
    compiler.apply(circuit)
    commands = circuit.get_commands()
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

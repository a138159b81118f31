"""DecomposeMultiQubitsCX breaks its promise (if)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from pytket import passes
from pytket.circuit import Circuit

circuit = Circuit(2, 1)
circuit.CZ(1, 0, condition_bits=[0], condition_value=1)

compiler = passes.DecomposeMultiQubitsCX()
compiler.apply(circuit)

kept = all(each.verify(circuit) for each in compiler.get_postconditions())
print("expected: the output meets the pass's own postconditions")
print("actual:  ", kept)
assert kept

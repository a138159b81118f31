"""symbol_substitution dies of SIGSEGV (barrier, if, symbol, variable)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('SIGSEGV') or (24 <= stack.tb_lineno < 27 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from math import pi

import sympy
from pytket.circuit import Bit, Circuit, Qubit

alpha = sympy.Symbol("alpha")
values = {"alpha": 4.0}
circuit = Circuit()
circuit.add_q_register("q", 1)
circuit.add_c_register("tk_SCRATCH_BITREG_0", 1)
circuit.add_conditional_barrier([Qubit("q", 0)], [Bit("tk_SCRATCH_BITREG_0", 0)], 1)
circuit.Rx(alpha / pi, Qubit("q", 0))

print('expected: symbol_substitution succeeds', flush=True)
try:
    circuit.symbol_substitution({symbol: values[symbol.name] for symbol in circuit.free_symbols()})
    listing = str(circuit.get_commands())
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""StabilizerSampler.run raises IndexError (measure, option repetitions)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('IndexError') or (16 <= stack.tb_lineno < 19 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq

[q0] = qubits = cirq.LineQubit.range(1)
circuit = cirq.Circuit(cirq.measure(q0, key="c"))

print('expected: StabilizerSampler.run succeeds', flush=True)
try:
    records = cirq.StabilizerSampler(seed=0).run(circuit, repetitions=0).records
    result = [records[key].shape for key in sorted(records)]
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

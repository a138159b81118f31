"""AerSimulator(statevector) raises QiskitError (for, measure, rewritten-bit, store)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('QiskitError') or (21 <= stack.tb_lineno < 25 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit
from qiskit.circuit.classical import expr, types
from qiskit_aer import AerSimulator

circuit = QuantumCircuit(1, 2)
circuit.measure(0, 1)
circuit.store(circuit.cregs[0], expr.cast(circuit.clbits[0], types.Uint(2)))
with circuit.for_loop([2, 2]):
    pass

print('expected: AerSimulator(statevector) succeeds', flush=True)
try:
    simulator = AerSimulator(method="statevector")
    counts = simulator.run(circuit, shots=256, seed_simulator=355499237).result().get_counts(0)
    result = {bits.replace(" ", ""): count for bits, count in counts.items()}
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

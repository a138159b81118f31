"""AerSimulator(statevector) raises QiskitError (x, if, measure)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('QiskitError') or (21 <= stack.tb_lineno < 25 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator

circuit = QuantumCircuit(2, 2)
circuit.measure(1, 0)
circuit.x(1)
circuit.measure(1, 1)
with circuit.if_test((circuit.clbits[0], 1)):
    circuit.x(0)

print('expected: AerSimulator(statevector) succeeds', flush=True)
try:
    simulator = AerSimulator(method="statevector")
    counts = simulator.run(circuit, shots=256, seed_simulator=289870129).result().get_counts(0)
    result = {bits.replace(" ", ""): count for bits, count in counts.items()}
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""AerSimulator(statevector) raises KeyError (if, measure, own-wires)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('KeyError') or (22 <= stack.tb_lineno < 26 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit
from qiskit.circuit import Clbit
from qiskit_aer import AerSimulator

circuit = QuantumCircuit(1, 2)
block1 = QuantumCircuit([Clbit()])
with block1.if_test((block1.clbits[0], 1)):
    pass
circuit.if_test((circuit.clbits[1], 1), block1, [], [1])
circuit.measure(0, 0)

print('expected: AerSimulator(statevector) succeeds', flush=True)
try:
    simulator = AerSimulator(method="statevector")
    counts = simulator.run(circuit, shots=256, seed_simulator=231517618).result().get_counts(0)
    result = {bits.replace(" ", ""): count for bits, count in counts.items()}
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""AerSimulator(shot_branching_enable) raises QiskitError (measure, store)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('QiskitError') or (18 <= stack.tb_lineno < 22 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit_aer import AerSimulator

circuit = QuantumCircuit(QuantumRegister(1, "q"), ClassicalRegister(2, "c1"), ClassicalRegister(1, "c3"))
circuit.store(circuit.cregs[0], 1)
circuit.measure(0, 2)

print('expected: AerSimulator(shot_branching_enable) succeeds', flush=True)
try:
    simulator = AerSimulator(method="statevector", shot_branching_enable=True)
    counts = simulator.run(circuit, shots=256, seed_simulator=1018139905).result().get_counts(0)
    result = {bits.replace(" ", ""): count for bits, count in counts.items()}
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

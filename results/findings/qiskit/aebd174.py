"""AerSimulator(statevector) raises AttributeError (measure, variable)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AttributeError') or (18 <= stack.tb_lineno < 22 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit_aer import AerSimulator

circuit = QuantumCircuit(QuantumRegister(1, "q"), ClassicalRegister(1, "c4"))
var1 = circuit.add_var("c3", False)
circuit.measure(0, 0)

print('expected: AerSimulator(statevector) succeeds', flush=True)
try:
    simulator = AerSimulator(method="statevector")
    counts = simulator.run(circuit, shots=256, seed_simulator=537519931).result().get_counts(0)
    result = {bits.replace(" ", ""): count for bits, count in counts.items()}
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

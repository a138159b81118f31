"""AerSimulator(blocking_enable) dies of SIGABRT (option fusion_threshold)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('SIGABRT') or (18 <= stack.tb_lineno < 22 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator

circuit = QuantumCircuit(4)
circuit.s(3)
circuit.s(2)

print('expected: AerSimulator(blocking_enable) succeeds', flush=True)
try:
    simulator = AerSimulator(method="density_matrix", fusion_threshold=1, blocking_enable=True, blocking_qubits=3)
    circuit.save_density_matrix()
    result = simulator.run(circuit, shots=1).result().data(0)["density_matrix"]
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

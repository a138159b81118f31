"""AerSimulator(statevector) dies of SIGSEGV (unitary, unpreparation)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('SIGSEGV') or (18 <= stack.tb_lineno < 23 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit, transpile
from qiskit.circuit import library
from qiskit_aer import AerSimulator

circuit = QuantumCircuit(1)
circuit.append(library.StatePreparation([0.49984258760813227-0.8661162667986363j, 0]).inverse(), [0])

print('expected: AerSimulator(statevector) succeeds', flush=True)
try:
    simulator = AerSimulator(method="statevector")
    circuit = transpile(circuit, target=simulator.target, optimization_level=0)
    circuit.save_statevector()
    result = simulator.run(circuit, shots=1).result().data(0)["statevector"]
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

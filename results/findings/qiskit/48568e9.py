"""UnrollForLoops produces invalid output (for, store, own-wires)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('CircuitError') or (24 <= stack.tb_lineno < 28 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit.circuit import Clbit
from qiskit.transpiler import PassManager, passes
from qiskit_aer import AerSimulator

circuit = QuantumCircuit(QuantumRegister(1, "q"), ClassicalRegister(1, "c"), ClassicalRegister(1, "c1"))
block1 = QuantumCircuit([Clbit()])
block1.store(block1.clbits[0], True)
circuit.for_loop(range(1), None, block1, [], [0])
circuit.measure(0, 1)

circuit = PassManager([passes.UnrollForLoops()]).run(circuit)

print('expected: sampling the output succeeds', flush=True)
try:
    simulator = AerSimulator(method="statevector")
    counts = simulator.run(circuit, shots=200, seed_simulator=1).result().get_counts(0)
    result = {bits.replace(" ", ""): count for bits, count in counts.items()}
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

"""AerSimulator.run(parameter_binds) raises CircuitError (for, gphase, loop-index, measure, symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('CircuitError') or (24 <= stack.tb_lineno < 28 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit.circuit import Parameter
from qiskit_aer import AerSimulator

t2 = Parameter("t2")
values = {"t2": 2.01}
circuit = QuantumCircuit(QuantumRegister(1, "q"), ClassicalRegister(1, "c1"))
circuit.global_phase += t2
with circuit.for_loop(range(1)) as index0:
    with circuit.for_loop(range(1)):
        circuit.global_phase += index0
circuit.measure(0, 0)

print('expected: AerSimulator.run(parameter_binds) succeeds', flush=True)
try:
    simulator = AerSimulator(method="statevector")
    counts = simulator.run(circuit, parameter_binds=[{p: [values[p.name]] for p in circuit.parameters}], shots=256, seed_simulator=427950904).result().get_counts(0)
    result = {bits.replace(" ", ""): count for bits, count in counts.items()}
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise

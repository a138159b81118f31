"""SabreSwap gives a wrong result (break, for, jump)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from qiskit import QuantumCircuit
from qiskit.transpiler import CouplingMap, PassManager, passes
from qiskit_aer import AerSimulator

circuit = QuantumCircuit(3, 1)
circuit.x(0)
with circuit.for_loop(range(1)):
    circuit.cx(2, 0)
    circuit.break_loop()
circuit.measure(0, 0)

coupling_map = CouplingMap([(0, 1), (1, 2)])
coupling_map.make_symmetric()
circuit = PassManager([passes.TrivialLayout(coupling_map), passes.FullAncillaAllocation(coupling_map), passes.EnlargeWithAncilla(), passes.ApplyLayout(), passes.SabreSwap(coupling_map, seed=0, trials=2)]).run(circuit)

simulator = AerSimulator(method="statevector")
counts = simulator.run(circuit, shots=50, seed_simulator=1).result().get_counts(0)
result = {bits.replace(" ", ""): count for bits, count in counts.items()}

expected = {'1': 1.0}
actual = {bits: count / 50 for bits, count in sorted(result.items())}
print("expected:", expected)
print("actual:  ", actual)
assert all(abs(actual.get(bits, 0) - expected.get(bits, 0)) < 0.5 for bits in actual | expected)

"""to_openqasm gives a wrong result (measure)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import re
from collections import Counter

import numpy as np
import pennylane as qml
from pytket.backends.backendresult import BackendResult
from pytket.circuit import Circuit, OpType
from pytket.qasm import circuit_from_qasm_str

wires = [0, 1]

def quantum_function():
    qml.X(wires=1)
    return qml.sample(wires=[1])

circuit = qml.tape.make_qscript(quantum_function)()

text = qml.to_openqasm(circuit, wires=wires, measure_all=False)
text = re.sub(r".*gphase.*\n", "", text)  # OpenQASM 2 has no gphase.

circuit = circuit_from_qasm_str(text)

rng = np.random.default_rng(1)


def unmeasured(circuit):
    gates = Circuit()
    for qubit in circuit.qubits:
        gates.add_qubit(qubit)
    for command in circuit.get_commands():
        if command.qubits and command.op.type not in (OpType.Measure, OpType.Barrier):
            gates.add_gate(command.op, command.args)
    return gates


measured = {each.bits[0]: circuit.qubits.index(each.qubits[0]) for each in circuit if each.op.type == OpType.Measure}
held = BackendResult(state=unmeasured(circuit).get_statevector(), q_bits=circuit.qubits)
levels, chances = zip(*sorted(held.get_probability_distribution().as_dict().items()))
branches = [
    ({bit: level[wire] for bit, wire in measured.items()}, None, shots)
    for level, shots in zip(levels, rng.multinomial(50, np.array(chances) / sum(chances)))
    if shots
]
names = ['c']
order = [bit for name in names for bit in circuit.bits if bit.reg_name == name]
result = Counter()
for bits, _, shots in branches:
    result["".join(str(bits.get(bit, 0)) for bit in order)] += int(shots)

expected = {'1': 1.0}
actual = {bits: count / 50 for bits, count in sorted(result.items())}
print("expected:", expected)
print("actual:  ", actual)
assert all(abs(actual.get(bits, 0) - expected.get(bits, 0)) < 0.5 for bits in actual | expected)

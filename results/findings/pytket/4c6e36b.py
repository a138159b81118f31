"""CombineCondPass gives a wrong result (permutation, if)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from collections import Counter

import numpy as np
from pytket import passes
from pytket.circuit import Circuit, OpType
from pytket.passes import DecomposeBoxes

circuit = Circuit(2, 1)
circuit.X(0)
box1 = Circuit(2).SWAP(0, 1)
box1.replace_SWAPs()
circuit.add_circuit(box1, [0, 1])
circuit.X(0, condition_bits=[0], condition_value=1)

compiler = passes.CombineCondPass()
compiler.apply(circuit)

register = circuit.add_c_register("meas", circuit.n_qubits)
for qubit, bit in zip(circuit.qubits, register.to_list()):
    circuit.Measure(qubit, bit)

rng = np.random.default_rng(1)

def run(op, args, bits, state, shots):
    """The branches that one command leaves. pytket simulates no measurement, so this script does."""
    if op.type == OpType.Conditional:
        if sum(bits.get(bit, 0) << place for place, bit in enumerate(args[: op.width])) == op.value:
            return run(op.op, args[op.width :], bits, state, shots)
        return [(bits, state, shots)]
    axes = [wires[unit] for unit in args if unit in wires]
    if op.type in (OpType.Barrier, OpType.Phase):
        return [(bits, state, shots)]
    if op.type not in (OpType.Measure, OpType.Reset, OpType.Collapse):
        matrix = op.get_unitary().reshape([2] * 2 * len(axes))
        state = np.tensordot(matrix, state, (range(len(axes), 2 * len(axes)), axes))
        return [(bits, np.moveaxis(state, range(len(axes)), axes), shots)]
    halves = np.moveaxis(state, axes[0], 0)
    ones = rng.binomial(shots, min(1, (np.linalg.norm(halves[1]) / np.linalg.norm(state)) ** 2))
    found = []
    for value, share in enumerate((shots - ones, ones)):
        if share:
            left = np.zeros_like(halves)
            left[0 if op.type == OpType.Reset else value] = halves[value] / np.linalg.norm(halves[value])
            found.append((bits | dict.fromkeys(args[1:], value), np.moveaxis(left, 0, axes[0]), share))
    return found


def unboxed(circuit):
    DecomposeBoxes().apply(circuit)
    return circuit.get_commands()


commands = unboxed(circuit.copy())
wires = {qubit: axis for axis, qubit in enumerate(sorted({qubit for each in commands for qubit in each.qubits}))}
branches = [({}, np.eye(1, 2 ** len(wires), dtype=complex).reshape([2] * len(wires)), 50)]
for command in commands:
    op, args = command.op, command.args
    branches = [new for branch in branches for new in run(op, args, *branch)]
names = ['c', 'meas']
order = [bit for name in names for bit in circuit.bits if bit.reg_name == name]
result = Counter()
for bits, _, shots in branches:
    result["".join(str(bits.get(bit, 0)) for bit in order)] += int(shots)

expected = {'001': 1.0}
actual = {bits: count / 50 for bits, count in sorted(result.items())}
print("expected:", expected)
print("actual:  ", actual)
assert all(abs(actual.get(bits, 0) - expected.get(bits, 0)) < 0.5 for bits in actual | expected)

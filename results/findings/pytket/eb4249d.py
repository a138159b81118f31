"""DecomposeClassicalExp gives a wrong result (expression, permutation, store)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from collections import Counter

import numpy as np
from pytket import passes
from pytket.circuit import Bit, Circuit, ClBitVar, ClExpr, ClOp, OpType, Qubit, WiredClExpr
from pytket.passes import DecomposeBoxes

circuit = Circuit()
circuit.add_q_register("q", 2)
circuit.add_c_register("c", 1)
circuit.add_c_register("c1", 1)
circuit.X(Qubit("q", 0))
box1 = Circuit(2).SWAP(0, 1)
box1.replace_SWAPs()
circuit.add_circuit(box1, [Qubit("q", 0), Qubit("q", 1)])
circuit.add_clexpr(WiredClExpr(ClExpr(ClOp.BitAnd, [ClBitVar(0), ClBitVar(0)]), {0: 0}, {}, [1]), [Bit("c", 0), Bit("c1", 0)])

compiler = passes.DecomposeClassicalExp()
compiler.apply(circuit)

register = circuit.add_c_register("meas", circuit.n_qubits)
for qubit, bit in zip(circuit.qubits, register.to_list()):
    circuit.Measure(qubit, bit)

rng = np.random.default_rng(1)

OPERATORS = {
    "And": lambda a, b: a & b, "Or": lambda a, b: a | b, "Xor": lambda a, b: a ^ b, "Not": lambda a: ~a,
    "Eq": lambda a, b: a == b, "Neq": lambda a, b: a != b, "Lt": lambda a, b: a < b, "Gt": lambda a, b: a > b,
    "Leq": lambda a, b: a <= b, "Geq": lambda a, b: a >= b, "Add": lambda a, b: a + b, "Sub": lambda a, b: a - b,
    "Mul": lambda a, b: a * b, "Lsh": lambda a, b: a << b, "Rsh": lambda a, b: a >> b,
    "Zero": lambda: 0, "One": lambda: -1,
}


def computed(op, args, held):
    """The bits that a classical operation writes, given the values that its arguments hold."""

    def number(positions):
        return sum(held[position] << place for place, position in enumerate(positions))

    def value(tree):
        if isinstance(tree, ClExpr):
            found = int(OPERATORS[tree.op.name[3:]](*map(value, tree.args)))
            return found & 1 if tree.op.name.startswith("Bit") else found
        if isinstance(tree, ClBitVar):
            return held[op.expr.bit_posn[tree.index]]
        return tree if isinstance(tree, int) else number(op.expr.reg_posn[tree.index])

    size = len(args)
    if op.type == OpType.SetBits:
        return dict(zip(args, map(int, op.values)))
    if op.type == OpType.CopyBits:
        return dict(zip(args[size // 2 :], held))
    if op.type == OpType.MultiBit:
        parts = [slice(start, start + size // op.multiplier) for start in range(0, size, size // op.multiplier)]
        return {bit: to for part in parts for bit, to in computed(op.basic_op, args[part], held[part]).items()}
    if op.type == OpType.ClExpr:
        return {args[at]: value(op.expr.expr) >> place & 1 for place, at in enumerate(op.expr.output_posn)}
    if op.type == OpType.RangePredicate:
        return {args[-1]: int(op.lower <= number(range(size - 1)) <= op.upper)}
    table = Circuit(0, size).add_gate(op, range(size)).to_dict()["commands"][0]["op"]["classical"]["values"]
    entry = int(table[number(range(size - (op.type == OpType.ExplicitPredicate)))])
    written = args if op.type == OpType.ClassicalTransform else args[-1:]
    return {bit: entry >> place & 1 for place, bit in enumerate(written)}


def run(op, args, bits, state, shots):
    """The branches that one command leaves. pytket simulates no measurement, so this script does."""
    if op.type == OpType.Conditional:
        if sum(bits.get(bit, 0) << place for place, bit in enumerate(args[: op.width])) == op.value:
            return run(op.op, args[op.width :], bits, state, shots)
        return [(bits, state, shots)]
    axes = [wires[unit] for unit in args if unit in wires]
    if op.type in (OpType.Barrier, OpType.Phase):
        return [(bits, state, shots)]
    if not axes:
        return [(bits | computed(op, args, [bits.get(bit, 0) for bit in args]), state, shots)]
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
names = ['c', 'c1', 'meas']
order = [bit for name in names for bit in circuit.bits if bit.reg_name == name]
result = Counter()
for bits, _, shots in branches:
    result["".join(str(bits.get(bit, 0)) for bit in order)] += int(shots)

expected = {'0001': 1.0}
actual = {bits: count / 50 for bits, count in sorted(result.items())}
print("expected:", expected)
print("actual:  ", actual)
assert all(abs(actual.get(bits, 0) - expected.get(bits, 0)) < 0.5 for bits in actual | expected)

"""A sampler built on pytket's simulators, which do not sample. A script includes only the `parts` that it needs."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from pytket.backends.backendresult import BackendResult
from pytket.circuit import Bit, Circuit, ClBitVar, ClExpr, OpType
from pytket.passes import DecomposeBoxes

from qcross.platforms.pytket.runtime.methods import get_bindings

Branch = tuple[dict[Bit, int], Any, int]
"""The values of the written bits, the state tensor and the shot count."""

OPERATORS: dict[str, Callable[..., int]] = {
    "And": lambda x, y: x & y, "Or": lambda x, y: x | y, "Xor": lambda x, y: x ^ y, "Not": lambda x: ~x,
    "Eq": lambda x, y: x == y, "Neq": lambda x, y: x != y, "Lt": lambda x, y: x < y, "Gt": lambda x, y: x > y,
    "Leq": lambda x, y: x <= y, "Geq": lambda x, y: x >= y, "Add": lambda x, y: x + y, "Sub": lambda x, y: x - y,
    "Mul": lambda x, y: x * y, "Lsh": lambda x, y: x << y, "Rsh": lambda x, y: x >> y,
    "Zero": lambda: 0, "One": lambda: -1,
}  # fmt: skip


def pack_bits(digits: Iterable[int]) -> int:
    return sum(digit << index for index, digit in enumerate(digits))


def evaluate_expression(term: Any, wired_expression: Any, inputs: list[int]) -> int:
    if isinstance(term, ClExpr):
        value = OPERATORS[term.op.name[3:]](
            *[evaluate_expression(arg, wired_expression, inputs) for arg in term.args]
        )
        return value & 1 if term.op.name.startswith("Bit") else int(value)
    if isinstance(term, int):
        return term
    bit_indices = (
        [wired_expression.bit_posn[term.index]]
        if isinstance(term, ClBitVar)
        else wired_expression.reg_posn[term.index]
    )
    return pack_bits(inputs[bit_index] for bit_index in bit_indices)


def sample_final_measurements(circuit: Circuit, shots: int, rng: np.random.Generator) -> list[Branch]:
    gates, qubit_indices = Circuit(), {}
    for qubit in circuit.qubits:
        gates.add_qubit(qubit)
    for bit in circuit.bits:
        gates.add_bit(bit)
    for command in circuit.get_commands():
        if command.op.type == OpType.Measure:
            qubit_indices[command.bits[0]] = circuit.qubits.index(command.qubits[0])
        elif command.qubits and command.op.type != OpType.Barrier:
            gates.add_gate(command.op, command.args)
    result = BackendResult(state=gates.get_statevector(), q_bits=circuit.qubits)
    states, weights = zip(*sorted(result.get_probability_distribution().as_dict().items()), strict=True)
    samples = zip(states, rng.multinomial(shots, np.array(weights) / sum(weights)), strict=True)
    return [
        ({bit: state[qubit_indices[bit]] for bit in qubit_indices}, None, shot_count)
        for state, shot_count in samples
        if shot_count
    ]


def sample_branches(
    circuit: Circuit, shots: int, rng: np.random.Generator, evaluate_store: Any
) -> list[Branch]:
    """Apply pytket's matrix for each command, and divide the shots among the outcomes of each measurement."""

    def apply_command(op: Any, args: list[Any], bits: dict[Bit, int], state: Any, count: int) -> list[Branch]:
        inputs = [bits.get(unit_id, 0) for unit_id in args]
        if op.type == OpType.Conditional and pack_bits(inputs[: op.width]) == op.value:
            return apply_command(op.op, args[op.width :], bits, state, count)
        if op.type in (OpType.Conditional, OpType.Barrier, OpType.Phase):
            return [(bits, state, count)]
        axes = [qubit_axes[unit_id] for unit_id in args if unit_id in qubit_axes]
        if not axes:
            return [(bits | evaluate_store(op, args, inputs), state, count)]
        if op.type not in (OpType.Measure, OpType.Reset, OpType.Collapse):
            matrix = op.get_unitary().reshape([2] * 2 * len(axes))
            state = np.tensordot(matrix, state, (range(len(axes), 2 * len(axes)), axes))
            return [(bits, np.moveaxis(state, range(len(axes)), axes), count)]
        projections, outcomes = np.moveaxis(state, axes[0], 0), []
        one_count = rng.binomial(count, min(1, (np.linalg.norm(projections[1]) / np.linalg.norm(state)) ** 2))
        for value, outcome_count in enumerate((count - one_count, one_count)):
            if outcome_count:
                state = np.zeros_like(projections)
                state[0 if op.type == OpType.Reset else value] = projections[value] / np.linalg.norm(
                    projections[value]
                )
                new_bits = bits | dict.fromkeys(args[1:], value)
                outcomes.append((new_bits, np.moveaxis(state, 0, axes[0]), outcome_count))
        return outcomes

    circuit = circuit.copy()
    DecomposeBoxes().apply(circuit)
    commands = circuit.get_commands()
    qubits = sorted({qubit for command in commands for qubit in command.qubits})
    qubit_axes = {qubit: axis for axis, qubit in enumerate(qubits)}
    zero_state = np.eye(1, 2 ** len(qubits), dtype=complex).reshape([2] * len(qubits))
    branches: list[Branch] = [({}, zero_state, shots)]
    for command in commands:
        op, args = command.op, command.args
        branches = [child for branch in branches for child in apply_command(op, args, *branch)]
    return branches


def sample_counts(
    circuit: Circuit,
    values: dict[str, float],
    shots: int,
    seed: int | None,
    features: frozenset[str],
    parts: set[str],
    register_names: Sequence[str] = (),
    outcome_bits: Sequence[tuple[str, int]] = (),
) -> Counter[str]:
    """Return counts over `outcome_bits`, or else over all bits of the registers in `register_names`."""
    if "stores" in parts:

        def evaluate_store(op: Any, args: list[Bit], inputs: list[int]) -> dict[Bit, int]:
            size = len(args)
            if op.type == OpType.MultiBit:
                width = size // op.multiplier
                groups = [(args[start:][:width], inputs[start:][:width]) for start in range(0, size, width)]
                return dict(item for group in groups for item in evaluate_store(op.basic_op, *group).items())
            if op.type == OpType.SetBits:
                targets, value = args, pack_bits(op.values)
            elif op.type == OpType.CopyBits:
                targets, value = args[size // 2 :], pack_bits(inputs)
            elif "expressions" in parts and op.type == OpType.RangePredicate:
                targets, value = args[-1:], op.lower <= pack_bits(inputs[:-1]) <= op.upper
            elif "expressions" in parts and op.type == OpType.ClExpr:
                targets = [args[bit_index] for bit_index in op.expr.output_posn]
                value = evaluate_expression(op.expr.expr, op.expr, inputs)
            elif "tables" in parts:
                op_data = Circuit(0, size).add_gate(op, range(size)).to_dict()["commands"][0]["op"]
                row = pack_bits(inputs[:-1] if op.type == OpType.ExplicitPredicate else inputs)
                targets = args if op.type == OpType.ClassicalTransform else args[-1:]
                value = op_data["classical"]["values"][row]
            return {bit: value >> index & 1 for index, bit in enumerate(targets)}

    if "symbol" in features:
        circuit.symbol_substitution(get_bindings(circuit, values))
    rng = np.random.default_rng(seed)
    if parts:
        branches = sample_branches(circuit, shots, rng, evaluate_store if "stores" in parts else None)
    else:
        branches = sample_final_measurements(circuit, shots, rng)
    if outcome_bits:
        columns = [Bit(name, index) for name, index in outcome_bits]
    else:
        columns = [bit for name in register_names for bit in circuit.bits if bit.reg_name == name]
    result: Counter[str] = Counter()
    for bits, _, shot_count in branches:
        result["".join(str(bits.get(bit, 0)) for bit in columns)] += int(shot_count)
    return result

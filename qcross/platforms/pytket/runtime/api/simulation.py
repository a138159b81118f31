"""An exact simulator of dynamic circuits, for checks. pytket has none."""

from typing import Any

import numpy as np
from pytket.circuit import Bit, Circuit, OpType


def apply_matrix(matrix: Any, state: Any, axes: list[int]) -> Any:
    moved_state = np.moveaxis(state, axes, range(len(axes)))
    product = matrix @ moved_state.reshape(len(matrix), -1)
    return np.moveaxis(product.reshape(state.shape), range(len(axes)), axes)


def evaluate_classical(operation: dict[str, Any], bits: list[int]) -> list[int]:
    """Return the values of all arguments of a serialized classical operation, after it."""
    kind, fields = operation["type"], operation["classical"]
    number = sum(bit << index for index, bit in enumerate(bits))
    if kind == "MultiBit":
        size = len(bits) // fields["n"]
        return [
            bit
            for start in range(0, len(bits), size)
            for bit in evaluate_classical(fields["op"], bits[start : start + size])
        ]
    if kind == "ClassicalTransform":
        return [fields["values"][number] >> index & 1 for index in range(len(bits))]
    if kind in ("SetBits", "CopyBits"):
        return list(fields["values"]) if kind == "SetBits" else bits[: len(bits) // 2] * 2
    if kind != "ExplicitModifier":
        number %= 2 ** (len(bits) - 1)
    return [
        *bits[:-1],
        fields["lower"] <= number <= fields["upper"]
        if kind == "RangePredicate"
        else fields["values"][number],
    ]


def apply_operation(operation: Any, wires: list[int], state: Any, bits: dict[int, int]) -> list[Any]:
    """Return the branches, each an unnormalized state and its bit values. `wires` index the qubits, then the bits."""
    if operation.type == OpType.Conditional:
        value = sum(bits.get(wire, 0) << index for index, wire in enumerate(wires[: operation.width]))
        is_applied = value == operation.value
        return (
            apply_operation(operation.op, wires[operation.width :], state, bits)
            if is_applied
            else [(state, bits)]
        )
    if operation.type in (OpType.Barrier, OpType.Phase):
        return [(state, bits)]
    if operation.type in (OpType.Measure, OpType.Reset):
        branches = []
        for value in (0, 1):
            projector = np.outer(np.eye(2)[value if wires[1:] else 0], np.eye(2)[value])
            branches.append(
                (apply_matrix(projector, state, wires[:1]), bits | dict.fromkeys(wires[1:], value))
            )
        return [branch for branch in branches if np.linalg.norm(branch[0]) > 1e-9]
    if hasattr(operation, "get_circuit"):
        return run_circuit(operation.get_circuit(), wires, [(state, bits)])
    if operation.is_gate():
        return [(apply_matrix(operation.get_unitary(), state, wires), bits)]
    classical = Circuit(0, len(wires)).add_gate(operation, [Bit(index) for index in range(len(wires))])
    values = evaluate_classical(
        classical.to_dict()["commands"][0]["op"], [bits.get(wire, 0) for wire in wires]
    )
    return [(state, bits | dict(zip(wires, map(int, values), strict=True)))]


def run_circuit(circuit: Circuit, wires: list[int], branches: list[Any]) -> list[Any]:
    circuit = circuit.copy()
    circuit.replace_implicit_wire_swaps()
    wires_by_unit = dict(zip([*circuit.qubits, *circuit.bits], wires, strict=True))
    for command in circuit.get_commands():
        arguments = [wires_by_unit[unit] for unit in command.args]
        branches = [
            result for branch in branches for result in apply_operation(command.op, arguments, *branch)
        ]
    return branches


def compute_distribution(circuit: Circuit, bits: list[Bit]) -> Any:
    """Return the probability of each value of `bits`, as a tensor with one axis for each bit."""
    state = np.eye(2**circuit.n_qubits, 1).reshape([2] * circuit.n_qubits)
    wires = {unit: wire for wire, unit in enumerate([*circuit.qubits, *circuit.bits])}
    probabilities = np.zeros([2] * len(bits))
    for branch, values in run_circuit(circuit, list(wires.values()), [(state, {})]):
        probabilities[tuple(values.get(wires.get(bit), 0) for bit in bits)] += np.linalg.norm(branch) ** 2
    return probabilities

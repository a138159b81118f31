"""Preconditions that several steps share. Each returns the reason why a program is unsupported, or None."""

import math
from dataclasses import replace

import numpy as np

from qcross import reference
from qcross.platforms import Options
from qcross.platforms.pennylane.features import NOISE, count_mid_measurements, is_gate
from qcross.program import Block, Body, Instruction, Operation, Program, evaluate_angle, walk
from qcross.program.features import GATE_PREFIX
from qcross.program.instructions import get_qubits, get_targets


def check_decomposed_size(program: Program, _options: Options, max_gates: int = 1500) -> str | None:
    """Reject `program` if it decomposes into more than `max_gates` gates, which would exceed the timeout."""
    return "decomposes into too many gates" if _estimate_size(program.operations, 0) > max_gates else None


def _estimate_size(body: Body, control_count: int) -> float:
    """Estimate the decomposed size of `body`, with a factor of five for each further qubit of a gate."""
    total = 0.0
    for node in body:
        if isinstance(node, Operation | Block):
            repetitions = math.prod(max(1, abs(modifier.exponent)) for modifier in node.modifiers)
            qubit_count = control_count + len(node.qubits)
            if isinstance(node, Block):
                total += repetitions * _estimate_size(node.body, qubit_count - len(get_targets(node)))
            elif node.name != "barrier":
                total += repetitions * 5 ** max(0, qubit_count - 1)
        else:
            total += sum(_estimate_size(branch, control_count + 1) for branch in node.bodies)
    return total


def check_deferrable(program: Program, options: Options, max_qubits: int = 13) -> str | None:
    """Reject `program` if deferral, with one ancilla per measurement, exceeds `max_qubits` or controls a channel."""
    if program.num_qubits + count_mid_measurements(program) > max_qubits:
        return "too many ancillas"
    conditional_nodes = walk([node for node in program.operations if node.kind == "if"])
    if any(isinstance(node, Operation) and GATE_PREFIX + node.name in NOISE for node in conditional_nodes):
        return "a channel cannot be controlled"
    return check_decomposed_size(program, options)


def check_semantics(program: Program) -> str | None:
    """Reject the programs whose semantics PennyLane does not define uniquely."""
    if "gate:prepare" in program.features and _has_late_preparation(program.operations):
        return "cannot express a state preparation on used wires"
    if "fractional-power" in program.features and not all(map(_has_unique_root, walk(program.operations))):
        return "cannot express a power with an ambiguous root"
    return None


def _has_late_preparation(body: Body) -> bool:
    used_qubits: set[int] = set()
    for node in body:
        qubits = get_qubits([node])
        is_initial = isinstance(node, Operation) and not node.modifiers and used_qubits.isdisjoint(qubits)
        if not is_initial and any(is_gate(child, "prepare") for child in walk([node])):
            return True
        used_qubits = used_qubits - qubits if is_gate(node, "reset") else used_qubits | qubits
    return False


def _has_unique_root(node: Instruction) -> bool:
    """Return whether `Operator.pow` (angle scaling) and `Pow.matrix` (principal root) agree on `node`."""
    if not isinstance(node, Operation | Block) or not any(item.exponent % 1 for item in node.modifiers):
        return True
    angles = [angle for gate in walk([node]) if isinstance(gate, Operation) for angle in gate.params]
    has_large_angle = any(abs(value) > 1 for value in map(evaluate_angle, angles))
    base = replace(node, qubits=get_targets(node), modifiers=())
    qubit_count = max(base.qubits, default=0) + 1
    if any(modifier.exponent % 1 for modifier in node.modifiers[:-1]) or has_large_angle or qubit_count > 6:
        return False
    return bool(np.abs(np.linalg.eigvals(reference.unitary(Program(qubit_count, (base,)))) + 1).min() > 0.01)

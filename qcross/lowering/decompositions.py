"""Decompositions of variable-width operations into gates that every platform supports."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from qcross.limits import OperationCounter
from qcross.program import Angle, Body, Measure, Operation

_BASIS_CHANGES = {"X": ("h", "h"), "Y": ("sx", "sxdg")}
"""For each Pauli axis, the basis change to Z and its inverse."""


def wrap_in_parity_ladder(paulis: str, qubits: Sequence[int], make_body: Callable[[int], Body]) -> Body:
    """Compute the Pauli product `paulis` into one qubit's Z, apply `make_body(qubit)`, and uncompute it."""
    axes = {qubit: axis for qubit, axis in zip(qubits, paulis, strict=True) if axis != "I"}
    to_z_basis, from_z_basis = (
        [Operation(_BASIS_CHANGES[axis][direction], (qubit,)) for qubit, axis in axes.items() if axis != "Z"]
        for direction in (0, 1)
    )
    cx_chain = [Operation("cx", pair) for pair in pairwise(axes)]
    return (*to_z_basis, *cx_chain, *make_body(list(axes)[-1]), *cx_chain[::-1], *from_z_basis)


def make_global_phase(angle: Angle) -> Operation:
    return Operation("gphase", (), (angle,))


def decompose_pauli_rotation(paulis: str, qubits: Sequence[int], angle: Angle) -> Body:
    if not paulis.strip("I"):
        return (make_global_phase(angle / -2.0),)
    return wrap_in_parity_ladder(paulis, qubits, lambda qubit: (Operation("rz", (qubit,), (angle,)),))


def decompose_qft(node: Operation) -> Body:
    qubits, gates = node.qubits, list[Operation]()
    OperationCounter().check_capacity(len(qubits) ** 2 // 2)
    for index, target in enumerate(qubits):
        gates.append(Operation("h", (target,)))
        for distance, control in enumerate(qubits[index + 1 :], start=1):
            gates.append(Operation("cp", (control, target), (math.ldexp(math.pi, -distance),)))
    swaps = (Operation("swap", (qubits[index], qubits[-1 - index])) for index in range(len(qubits) // 2))
    return (*gates, *swaps)


def decompose_measurement(node: Measure) -> Body:
    """Return instructions equivalent to `node` whose measurement has no Pauli product and no inversion mask."""
    if node.confusion:
        mask = sum(1 << len(node.bits) - 1 - index for index in node.invert)
        rows = tuple(tuple(row[column ^ mask] for column in range(len(row))) for row in node.confusion)
        return (replace(node, confusion=rows, invert=()),)
    if node.pauli:
        return wrap_in_parity_ladder(
            node.pauli, node.qubits, lambda i: decompose_measurement(replace(node, pauli="", qubits=(i,)))
        )
    x_gates = [Operation("x", (node.qubits[index],)) for index in node.invert]
    return (*x_gates, replace(node, invert=()), *x_gates)


def _decompose_permutation(node: Operation) -> Body:
    sources, swaps = list(range(len(node.qubits))), []
    for wire, source in enumerate(np.asarray(node.data).real):
        if (source_index := sources.index(int(source))) != wire:
            sources[wire], sources[source_index] = sources[source_index], sources[wire]
            swaps.append(Operation("swap", (node.qubits[wire], node.qubits[source_index])))
    return tuple(swaps)


def _decompose_pauli(node: Operation) -> Body:
    pairs = zip(str(node.data), node.qubits, strict=True)
    return tuple(Operation(axis.lower(), (qubit,)) for axis, qubit in pairs if axis != "I")


DECOMPOSITIONS: Mapping[str, Callable[[Operation], Body]] = {
    "pauli": _decompose_pauli,
    "pauli_rotation": lambda node: decompose_pauli_rotation(str(node.data), node.qubits, node.params[0]),
    "permutation": _decompose_permutation,
    "initialize": lambda node: (
        *(Operation("reset", (qubit,)) for qubit in node.qubits),
        replace(node, name="prepare"),
    ),
}

"""Flat gate lists with an output permutation, their inversion, and fusion into two-qubit blocks."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from qcross.oracles.wide.factoring import ROUNDING_ERROR, factor_unitary, split_phase
from qcross.program import INVERSE, Block, Instruction, Operation
from qcross.program.editing import map_qubits
from qcross.program.gates import Matrix
from qcross.reference.evolution import apply_matrix, apply_node, make_identity

MAX_GATE_QUBITS = 5
"""A wider gate gets no matrix, so it cancels only against an identical gate."""


@dataclass(frozen=True, eq=False, slots=True)
class Gate:
    """Either a `matrix` or an opaque `node`, whose qubit i is `wires[i]`. Negative wires are classical bits."""

    wires: tuple[int, ...]
    matrix: Matrix | None = None
    node: Instruction | None = None
    is_unitary: bool = True

    def map_wires(self, mapping: Sequence[int] | Mapping[int, int]) -> "Gate":
        wires = tuple(wire if wire < 0 else mapping[wire] for wire in self.wires)
        return Gate(wires, self.matrix, self.node, self.is_unitary)

    def to_node(self) -> Instruction:
        if self.node is not None:
            return map_qubits((self.node,), self.wires)[0]
        assert self.matrix is not None
        return Operation("unitary", self.wires, data=tuple(self.matrix.ravel().tolist()))


@dataclass(frozen=True)
class Circuit:
    """Applies `gates` and the global `phase`. Input k starts on wire k, and output k ends on `outputs[k]`."""

    gates: Sequence[Gate]
    outputs: tuple[int, ...]
    phase: float = 0.0
    error: float = 0.0
    """An upper bound on the operator norm of all approximations that were made to this circuit."""

    def get_active_wires(self) -> set[int]:
        return {wire for gate in self.gates for wire in gate.wires}

    def invert(self) -> "Circuit":
        """Return the inverse. Opaque nodes are only reordered, so they are valid again after a second call."""
        labels = np.argsort(self.outputs).tolist()
        gates = (
            gate if gate.matrix is None else Gate(gate.wires, gate.matrix.conj().T)
            for gate in reversed(self.gates)
        )
        return Circuit([gate.map_wires(labels) for gate in gates], tuple(labels), -self.phase, self.error)


def build_inverse(gates: Iterable[Gate], qubit_count: int) -> Block:
    return Block(tuple(gate.to_node() for gate in gates), tuple(range(qubit_count)), modifiers=(INVERSE,))


@lru_cache(maxsize=1 << 12)
def compute_matrix(node: Operation | Block) -> Matrix:
    """Return the matrix of the unitary `node`, whose qubits are numbered from 0."""
    return apply_node(make_identity((2,) * len(node.qubits)), node).reshape(1 << len(node.qubits), -1)


def add_matrices(circuit: Circuit) -> Circuit:
    """Replace each unitary node on at most `MAX_GATE_QUBITS` qubits by its matrix."""

    def convert_gate(gate: Gate) -> Gate:
        if not gate.is_unitary or len(gate.wires) > MAX_GATE_QUBITS:
            return gate
        assert isinstance(gate.node, Operation | Block)
        return Gate(gate.wires, compute_matrix(gate.node))

    return replace(circuit, gates=list(map(convert_gate, circuit.gates)))


def multiply_gates(gates: Iterable[Gate], wires: Sequence[int]) -> Matrix:
    """Return the matrix of `gates` on `wires`, of which the first is the most significant."""
    tensor = make_identity((2,) * len(wires))
    for gate in gates:
        assert gate.matrix is not None
        tensor = apply_matrix(tensor, gate.matrix, tuple(map(wires.index, gate.wires)))
    return tensor.reshape(1 << len(wires), -1)


def fuse_gates(circuit: Circuit) -> Circuit:
    """Merge single-qubit gates into the next gate, and consecutive gates on one pair of wires into a block.

    A block that is a product of single-qubit gates, with or without a swap, is replaced by those gates and a
    relabelling of the wires. That removes the swaps that routing inserted, in any basis.
    """
    fuser = _Fuser(circuit)
    for gate in circuit.gates:
        fuser.add_gate(gate.map_wires(fuser.labels))
    fuser.flush_wires(list(fuser.pending_matrices))
    outputs = tuple(fuser.labels[wire] for wire in circuit.outputs)
    return Circuit(list(fuser.gates), outputs, fuser.phase, fuser.error)


class _Fuser:
    def __init__(self, circuit: Circuit) -> None:
        self.labels = list(range(len(circuit.outputs)))
        self.phase, self.error = circuit.phase, circuit.error
        self.gates: dict[Gate, None] = {}
        self.pending_matrices: dict[int, Matrix] = {}
        self._stacks: defaultdict[int, list[Gate]] = defaultdict(list)

    def add_gate(self, gate: Gate) -> None:
        wires, pending_matrices = gate.wires, self.pending_matrices
        if gate.matrix is None:
            self.flush_wires(wires)
            self._push_gate(gate)
        elif len(wires) == 1:
            pending_matrix = pending_matrices.get(wires[0])
            pending_matrices[wires[0]] = (
                gate.matrix if pending_matrix is None else gate.matrix @ pending_matrix
            )
        else:
            gates = [Gate((wire,), pending_matrices.pop(wire)) for wire in wires if wire in pending_matrices]
            matrix = multiply_gates([*self._pop_block(wires), *gates, gate], wires)
            factorization = factor_unitary(matrix, ROUNDING_ERROR) if len(wires) == 2 else None
            if factorization is None or factorization.max_width > 1:
                self._push_gate(Gate(wires, matrix))
                return
            self.error += factorization.error
            pending_matrices.update((wires[index], factor) for (index,), factor in factorization.factors)
            if factorization.destinations[0] == 1:
                first, second = map(self.labels.index, wires)
                self.labels[first], self.labels[second] = self.labels[second], self.labels[first]

    def flush_wires(self, wires: Iterable[int]) -> None:
        for wire in wires:
            if (matrix := self.pending_matrices.pop(wire, None)) is None:
                continue
            phase, error = split_phase(matrix)
            if error <= ROUNDING_ERROR:
                self.phase, self.error = self.phase + phase, self.error + error
            else:
                self._push_gate(Gate((wire,), matrix))

    def _push_gate(self, gate: Gate) -> None:
        self.gates[gate] = None
        for wire in gate.wires:
            self._stacks[wire].append(gate)

    def _pop_block(self, wires: tuple[int, ...]) -> list[Gate]:
        """Remove and return the last gate on `wires`, if it is a matrix on exactly that pair."""
        stacks = [self._stacks[wire] for wire in wires]
        if len(wires) != 2 or not all(stacks) or (block := stacks[0][-1]) is not stacks[1][-1]:
            return []
        if block.matrix is None or len(block.wires) != 2:
            return []
        del self.gates[block], stacks[0][-1], stacks[1][-1]
        return [block]

"""A matrix product state simulator that truncates only negligible singular values, and tracks the error of doing so."""

import math
from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from qcross.oracles.wide.circuits import Circuit
from qcross.oracles.wide.problems import check_deadline
from qcross.program.gates import Matrix
from qcross.reference import Intractable
from qcross.reference.evolution import State, apply_matrix

MAX_BOND_DIMENSION = 64
_MIN_SINGULAR_VALUE = 1e-9


class MatrixProductState:
    """A chain of tensors with the axes (left bond, qubit, right bond), in mixed canonical form.

    Qubits move along the chain to meet the other operands of a gate, and are not moved back.
    """

    def __init__(self, qubit_count: int) -> None:
        self.error = 0.0
        """An upper bound on the Euclidean distance from the exact state."""
        self._tensors: list[State] = [np.array([1, 0], dtype=complex).reshape(1, 2, 1)] * qubit_count
        self._wires = list(range(qubit_count))
        self._center = 0

    def apply_circuit(self, circuit: Circuit, deadline: float) -> None:
        """Apply `circuit`, and move its output k to wire k. Raise Intractable if a bond gets too large."""
        for gate in circuit.gates:
            check_deadline(deadline)
            if gate.matrix is None:
                raise Intractable("a gate has no matrix")
            self.apply_gate(gate.matrix, gate.wires)
        labels = np.argsort(circuit.outputs).tolist()
        self._wires = [labels[wire] for wire in self._wires]

    def apply_gate(self, matrix: Matrix, wires: Sequence[int]) -> None:
        if len(wires) == 1:
            site = self._wires.index(wires[0])
            self._tensors[site] = matrix @ self._tensors[site]
            return
        ordered_wires = sorted(wires, key=self._wires.index)
        for wire, neighbor in pairwise(ordered_wires):
            self._move_after(neighbor, wire)
        start = self._wires.index(ordered_wires[0])
        tensor = self._contract_sites(start, len(wires))
        tensor = apply_matrix(tensor, matrix, tuple(1 + ordered_wires.index(wire) for wire in wires))
        # A block may include a swap from routing, after which the reverse order is less entangled.
        if len(wires) == 2 and _compute_rank(tensor.swapaxes(1, 2)) < _compute_rank(tensor):
            tensor = tensor.swapaxes(1, 2)
            self._wires[start : start + 2] = ordered_wires[::-1]
        self._split_sites(start, tensor)

    def compute_nonzero_probability(self, wires: Collection[int]) -> float:
        """Return the probability that any of `wires` is 1, as a sum of positive terms for relative accuracy."""
        sites = [site for site, wire in enumerate(self._wires) if wire in wires]
        self._move_center(sites[0])
        environment, probability = np.eye(len(self._tensors[sites[0]]), dtype=complex), 0.0
        for site in range(sites[0], sites[-1] + 1):
            tensor = np.tensordot(environment, self._tensors[site], 1)
            if self._wires[site] in wires:
                probability += float(np.linalg.norm(tensor[:, 1])) ** 2
                environment = tensor[:, 0]
            else:
                environment = np.linalg.qr(tensor.reshape(-1, tensor.shape[2]), mode="r")
        return probability

    def compute_reduced_states(self) -> dict[int, Matrix]:
        """Return the density matrix of each wire."""
        states = {}
        for site, wire in enumerate(self._wires):
            self._move_center(site)
            rows = self._tensors[site].swapaxes(0, 1).reshape(2, -1)
            states[wire] = rows @ rows.conj().T
        return states

    def _move_after(self, wire: int, left_wire: int) -> None:
        """Move `wire` leftwards until it follows `left_wire`."""
        site, destination = self._wires.index(wire), self._wires.index(left_wire) + 1
        if site > destination and self._tensors[site].size == 2:
            # An unentangled qubit can be inserted into any bond, as an isometry in both directions.
            self._move_center(destination - 1)
            vector, identity = self._tensors.pop(site).ravel(), np.eye(len(self._tensors[destination]))
            self._tensors.insert(destination, identity[:, None, :] * vector[:, None])
            self._wires.insert(destination, self._wires.pop(site))
            return
        for start in range(site - 1, destination - 1, -1):
            self._split_sites(start, self._contract_sites(start, 2).swapaxes(1, 2))
            self._wires[start : start + 2] = self._wires[start + 1], self._wires[start]

    def _move_center(self, destination: int) -> None:
        tensors = self._tensors
        # Across a bond of dimension 1, the normalized center is already an isometry.
        for site in range(self._center, destination):
            if tensors[site].shape[2] > 1:
                isometry, factor = np.linalg.qr(tensors[site].reshape(-1, tensors[site].shape[2]))
                tensors[site] = isometry.reshape(len(tensors[site]), 2, -1)
                tensors[site + 1] = np.tensordot(factor, tensors[site + 1], 1)
        for site in range(self._center, destination, -1):
            if len(tensors[site]) > 1:
                isometry, factor = np.linalg.qr(tensors[site].reshape(len(tensors[site]), -1).T)
                tensors[site] = isometry.T.reshape(-1, 2, tensors[site].shape[2])
                tensors[site - 1] = tensors[site - 1] @ factor.T
        self._center = destination

    def _contract_sites(self, start: int, site_count: int) -> State:
        self._move_center(min(max(self._center, start), start + site_count - 1))
        tensor = self._tensors[start]
        for factor in self._tensors[start + 1 : start + site_count]:
            tensor = np.tensordot(tensor, factor, 1)
        return tensor

    def _split_sites(self, start: int, tensor: State) -> None:
        self._center = start + tensor.ndim - 3
        for site in range(start, self._center):
            left, values, right = np.linalg.svd(tensor.reshape(2 * len(tensor), -1), full_matrices=False)
            if (rank := int(np.count_nonzero(values > _MIN_SINGULAR_VALUE))) > MAX_BOND_DIMENSION:
                raise Intractable("the state is too entangled")
            self.error += 2 * math.hypot(*values[rank:]) + 1e-15
            self._tensors[site] = left[:, :rank].reshape(-1, 2, rank)
            weights = values[:rank, None] / math.hypot(*values[:rank])
            tensor = (weights * right[:rank]).reshape(rank, *tensor.shape[2:])
        self._tensors[self._center] = tensor


def _compute_rank(tensor: State) -> int:
    values = np.linalg.svd(tensor.reshape(2 * len(tensor), -1), compute_uv=False)
    return int(np.count_nonzero(values > _MIN_SINGULAR_VALUE))

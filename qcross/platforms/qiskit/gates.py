"""Gates of Qiskit's library that no other platform has, registered to test their synthesis methods."""

import math
from collections.abc import Sequence
from functools import partial
from random import Random
from typing import Any

import numpy as np

from bloqs import GATES
from qcross.program import actions
from qcross.program.gates import GateDefinition, Matrix, register_definition, register_gate

GATE_NAMES = "fourier modular_adder ucry ucrz"


def _make_block_diagonal(blocks: Sequence[Any]) -> Matrix:
    terms = (np.kron(np.diag(row), block) for row, block in zip(np.eye(len(blocks)), blocks, strict=True))
    return np.asarray(sum(terms), complex)


def _make_fourier(_angles: Sequence[float], _data: Any, shape: tuple[int, ...]) -> list[Matrix]:
    return [np.asarray(np.fft.ifft(np.eye(math.prod(shape)), norm="ortho"), dtype=complex)]


def _make_modular_adder() -> Matrix:
    """Add the first two qubits to the last two, modulo four. Each pair is little-endian."""
    axis_order = (0, 2, 1, 3)
    blocks = [np.roll(np.eye(4), addend, axis=0)[np.ix_(axis_order, axis_order)] for addend in axis_order]
    return _make_block_diagonal(blocks)


def _make_multiplexer(
    axis: str, _angles: Sequence[float], angles: Any, shape: tuple[int, ...]
) -> list[Matrix]:
    """Rotate the first qubit about `axis` by `angles[k]`, where the other qubits hold the little-endian k."""
    rotations = _make_block_diagonal([GATES[axis].matrix(angle.real) for angle in angles]).reshape(shape * 2)
    axis_order = np.arange(len(shape))[::-1]
    return [rotations.transpose([*axis_order, *(axis_order + len(shape))]).reshape(math.prod(shape), -1)]


def _sample_angles(rng: Random, shape: tuple[int, ...]) -> tuple[complex, ...]:
    return tuple(complex(rng.choice((0, math.pi, rng.uniform(-7, 7)))) for _ in range(math.prod(shape[1:])))


register_definition(GateDefinition("fourier", None, 0, _make_fourier, action=actions.apply_fourier))
register_gate("modular_adder", 4, 0, _make_modular_adder)
for _axis in ("ry", "rz"):
    _make_matrix = partial(_make_multiplexer, _axis)
    register_definition(GateDefinition(f"uc{_axis}", None, 0, _make_matrix, sample_data=_sample_angles))

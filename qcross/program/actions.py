"""Matrix-free application of variable-width gates to column vectors, for widths whose matrices are too large."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from qcross.program.gates import Matrix, get_pauli_matrix


def apply_fourier(_angles: Sequence[float], _data: Any, columns: Matrix, adjoint: bool) -> Matrix:
    return np.asarray((np.fft.fft if adjoint else np.fft.ifft)(columns, axis=0, norm="ortho"))


def apply_diagonal(_angles: Sequence[float], diagonal: Any, columns: Matrix, adjoint: bool) -> Matrix:
    return np.asarray((np.conj(diagonal) if adjoint else np.array(diagonal))[:, None] * columns)


def apply_permutation(_angles: Sequence[float], sources: Any, columns: Matrix, adjoint: bool) -> Matrix:
    axis_order = [*(int(source.real) for source in sources), len(sources)]
    tensor = columns.reshape(*[2] * len(sources), -1)
    return tensor.transpose(np.argsort(axis_order).tolist() if adjoint else axis_order).reshape(columns.shape)


def apply_pauli(_angles: Sequence[float], paulis: str, columns: Matrix, _adjoint: bool) -> Matrix:
    product = columns
    for index, letter in enumerate(paulis):
        product = get_pauli_matrix(letter) @ product.reshape(1 << index, 2, -1)
    return product.reshape(columns.shape)


def apply_pauli_rotation(angles: Sequence[float], paulis: str, columns: Matrix, adjoint: bool) -> Matrix:
    half_angle = -angles[0] / 2 if adjoint else angles[0] / 2
    product = apply_pauli((), paulis, columns, adjoint)
    return math.cos(half_angle) * columns - 1j * math.sin(half_angle) * product

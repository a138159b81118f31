"""Matrices of the gates that take no angles, in the qubit order stated on `Gate`."""

import math

import numpy as np

from bloqs.gate import Matrix, Rows

_SQRT_HALF = math.sqrt(0.5)


def _make_read_only(rows: Rows | Matrix, scale: float = 1.0) -> Matrix:
    matrix = scale * np.array(rows, dtype=np.complex128)
    matrix.setflags(write=False)
    return matrix


def _make_multiplexer(*blocks: Matrix) -> Matrix:
    """Return the block-diagonal matrix that applies `blocks[k]` when the leading qubits encode k."""
    block_size = len(blocks[0])
    matrix = np.zeros((block_size * len(blocks),) * 2, dtype=np.complex128)
    for start, block in zip(range(0, len(matrix), block_size), blocks, strict=True):
        matrix[start : start + block_size, start : start + block_size] = block
    return _make_read_only(matrix)


def add_controls(target: Matrix, control_count: int = 1) -> Matrix:
    identity = np.eye(len(target), dtype=np.complex128)
    return _make_multiplexer(*[identity] * (2**control_count - 1), target)


ID = _make_read_only([[1, 0], [0, 1]])
H = _make_read_only([[1, 1], [1, -1]], _SQRT_HALF)
X = _make_read_only([[0, 1], [1, 0]])
Y = _make_read_only([[0, -1j], [1j, 0]])
Z = _make_read_only([[1, 0], [0, -1]])
S = _make_read_only([[1, 0], [0, 1j]])
SDG = _make_read_only(S.conj())
T = _make_read_only([[1, 0], [0, (1 + 1j) * _SQRT_HALF]])
TDG = _make_read_only(T.conj())
SX = _make_read_only([[1 + 1j, 1 - 1j], [1 - 1j, 1 + 1j]], 0.5)
SXDG = _make_read_only(SX.conj())

DCX = _make_read_only([[1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1], [0, 1, 0, 0]])
ECR = _make_read_only(np.kron(X, ID) - np.kron(Y, X), _SQRT_HALF)
SWAP = _make_read_only([[1, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
ISWAP = _make_read_only([[1, 0, 0, 0], [0, 0, 1j, 0], [0, 1j, 0, 0], [0, 0, 0, 1]])

# Toffoli gates up to relative phases.
RCCX = _make_multiplexer(ID, ID, Z, Y)
RC3X = _make_multiplexer(*[ID] * 6, 1j * Z, 1j * Y)

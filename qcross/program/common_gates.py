"""Operations that several platforms support and that are not in `bloqs.GATES`."""

import cmath
import math
from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np

from qcross.program.actions import apply_diagonal, apply_pauli, apply_pauli_rotation, apply_permutation
from qcross.program.gates import GateDefinition, Matrix, get_pauli_matrix, register_definition, register_gate

ZERO_INPUT_FEATURES = frozenset({"gate:prepare"})
"""SDKs extend a state preparation to an arbitrary unitary, so it is defined only on the all-zero state."""

Angles = Sequence[float]
Shape = tuple[int, ...]


def _unpack_matrices(_angles: Angles, data: Any, shape: Shape) -> Sequence[Matrix]:
    return list(np.array(data, dtype=complex).reshape(-1, math.prod(shape), math.prod(shape)))


def _compute_initialization_operators(_angles: Angles, amplitudes: Any, shape: Shape) -> Sequence[Matrix]:
    return [np.asarray(np.outer(amplitudes, row), dtype=complex) for row in np.eye(math.prod(shape))]


def _compute_reset(angles: Angles, _data: Any, shape: Shape) -> Sequence[Matrix]:
    return _compute_initialization_operators(angles, np.eye(shape[0])[0], shape)


def _compute_preparation_matrix(_angles: Angles, amplitudes: Any, _shape: Shape) -> Sequence[Matrix]:
    basis, upper_triangular = np.linalg.qr(np.array(amplitudes, dtype=complex)[:, None], mode="complete")
    return [np.asarray(basis * upper_triangular[0, 0], dtype=complex)]


def _compute_permutation(_angles: Angles, sources: Any, shape: Shape) -> Sequence[Matrix]:
    """Return the matrix that moves the state of wire `sources[i]` to wire i."""
    tensor = np.eye(math.prod(shape), dtype=complex).reshape(*shape, -1)
    axes = [*(int(source.real) for source in sources), len(shape)]
    return [tensor.transpose(axes).reshape(-1, math.prod(shape))]


def _compute_pauli_rotation(angles: Angles, paulis: str, shape: Shape) -> Sequence[Matrix]:
    cosine, sine = math.cos(angles[0] / 2), math.sin(angles[0] / 2)
    return [cosine * np.eye(math.prod(shape)) - 1j * sine * get_pauli_matrix(paulis)]


def _sample_isometry(rng: Random, row_count: int, column_count: int) -> tuple[complex, ...]:
    components = np.random.default_rng(rng.getrandbits(32)).normal(size=(2, row_count, column_count))
    return tuple(np.linalg.qr(components[0] + 1j * components[1])[0].ravel().tolist())


def _sample_unitary(rng: Random, shape: Shape) -> tuple[complex, ...]:
    dimension = math.prod(shape)
    if rng.random() < 0.5:
        return _sample_isometry(rng, dimension, dimension)
    # Synthesis has special cases for sparse matrices, which a dense random unitary never triggers.
    sparse_matrix = np.diag(_sample_phases(rng, shape))[rng.sample(range(dimension), dimension)]
    return tuple(sparse_matrix.ravel().tolist())


def _sample_channel(rng: Random, shape: Shape) -> tuple[complex, ...]:
    return _sample_isometry(rng, 2 * math.prod(shape), math.prod(shape))


def _sample_state(rng: Random, shape: Shape) -> tuple[complex, ...]:
    return _sample_isometry(rng, math.prod(shape), 1)


def _sample_phases(rng: Random, shape: Shape) -> tuple[complex, ...]:
    if rng.random() < 0.5:
        return tuple(rng.choices([1 + 0j, 1j, -1 + 0j, -1j], k=math.prod(shape)))
    return tuple(cmath.exp(2j * math.pi * rng.random()) for _ in range(math.prod(shape)))


def sample_permutation(rng: Random, shape: Shape) -> tuple[complex, ...]:
    return tuple(map(complex, rng.sample(range(len(shape)), len(shape))))


def sample_paulis(rng: Random, shape: Shape) -> str:
    return "".join(rng.choices("IXYZ", weights=(1, 3, 3, 3), k=len(shape)))


def _register_data_gate(name: str, kraus: Any, sample_data: Any, num_params: int = 0, **fields: Any) -> None:
    """Register a variable-width operation that has `data`. `fields` are further fields of GateDefinition."""
    register_definition(GateDefinition(name, None, num_params, kraus, sample_data=sample_data, **fields))


register_gate("gphase", 0, 1, lambda angle: np.array([[cmath.exp(1j * angle)]]))
register_definition(GateDefinition("barrier", None, 0, lambda *_: ()))
register_definition(GateDefinition("delay", 1, 0, lambda *_: ()))
_register_data_gate("unitary", _unpack_matrices, _sample_unitary, supports_qudits=True)
_register_data_gate("diagonal", lambda _, data, __: [np.diag(data)], _sample_phases, action=apply_diagonal)
_register_data_gate("permutation", _compute_permutation, sample_permutation, action=apply_permutation)
_register_data_gate("pauli", lambda _, data, __: [get_pauli_matrix(data)], sample_paulis, action=apply_pauli)
_register_data_gate("pauli_rotation", _compute_pauli_rotation, sample_paulis, 1, action=apply_pauli_rotation)
_register_data_gate("prepare", _compute_preparation_matrix, _sample_state)
_register_data_gate("initialize", _compute_initialization_operators, _sample_state, is_unitary=False)
_register_data_gate("kraus", _unpack_matrices, _sample_channel, is_unitary=False)
register_definition(GateDefinition("reset", 1, 0, _compute_reset, is_unitary=False, supports_qudits=True))

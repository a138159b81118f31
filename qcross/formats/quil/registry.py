"""Registers the Quil-specific operations.

The matrices follow "Standard Gate Definitions" in the Quil specification. SQISW and BARENCO are not in it, and
its PHASEDFSIM is not unitary as printed; docs/formats.md gives their source.
"""

import json
import math
from cmath import exp
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

import numpy as np

from qcross.formats.quil import syntax
from qcross.formats.quil.expressions import make_constant
from qcross.formats.quil.gates import SYMBOLIC_DEFGATES
from qcross.formats.quil.matrices import compute_matrix, round_to_unitary
from qcross.program.gates import GATE_DEFINITIONS, GateDefinition, Matrix, register_definition, register_gate


def _compute_cphase(basis_index: int, angle: float) -> Matrix:
    return np.diag([exp(1j * angle) if index == basis_index else 1 + 0j for index in range(4)])


def _compute_pswap(angle: float) -> Matrix:
    return np.array([[1, 0, 0, 0], [0, 0, exp(1j * angle), 0], [0, exp(1j * angle), 0, 0], [0, 0, 0, 1]])


def _compute_phased_fsim(
    theta: float, zeta: float = 0, chi: float = 0, gamma: float = 0, phi: float = 0
) -> Matrix:
    diagonal = exp(-1j * gamma) * math.cos(theta / 2)
    off_diagonal = 1j * exp(-1j * gamma) * math.sin(theta / 2)
    matrix = np.diag([1, diagonal * exp(-1j * zeta), diagonal * exp(1j * zeta), exp(1j * (phi - 2 * gamma))])
    matrix[1, 2], matrix[2, 1] = off_diagonal * exp(1j * chi), off_diagonal * exp(-1j * chi)
    return matrix


def _compute_barenco(alpha: float, phi: float, theta: float) -> Matrix:
    """Return Barenco's universal gate (1995): a controlled phase and rotation about an axis in the XY plane."""
    matrix = np.eye(4, dtype=complex)
    matrix[2:, 2:] = exp(1j * alpha) * GATE_DEFINITIONS["r"].kraus([2 * theta, phi], (), (2,))[0]
    return matrix


TWO_QUBIT_GATES: tuple[tuple[str, str, int, Any], ...] = (
    ("cphase00", "CPHASE00", 1, partial(_compute_cphase, 0)),
    ("cphase01", "CPHASE01", 1, partial(_compute_cphase, 1)),
    ("cphase10", "CPHASE10", 1, partial(_compute_cphase, 2)),
    ("pswap", "PSWAP", 1, _compute_pswap),
    ("piswap", "PISWAP", 1, _compute_phased_fsim),
    ("xy", "XY", 1, _compute_phased_fsim),
    ("sqisw", "SQISW", 0, partial(_compute_phased_fsim, math.pi / 2)),
    ("quil_fsim", "FSIM", 2, lambda theta, phi: _compute_phased_fsim(theta, phi=phi)),
    ("quil_phased_fsim", "PHASEDFSIM", 5, _compute_phased_fsim),
    ("barenco", "BARENCO", 3, _compute_barenco),
)


def _compute_phased_unitary(angles: Sequence[float], elements: Any, shape: tuple[int, ...]) -> list[Matrix]:
    return [exp(1j * angles[0]) * np.reshape(elements, (math.prod(shape), -1))]


def _compute_basis_permutation(_angles: Sequence[float], sources: Any, _shape: object) -> list[Matrix]:
    return [np.eye(len(sources), dtype=complex)[[int(source.real) for source in sources]]]


def _sample_basis_permutation(rng: Random, shape: tuple[int, ...]) -> tuple[complex, ...]:
    return tuple(map(complex, rng.sample(range(math.prod(shape)), math.prod(shape))))


def _compute_can(alpha: float, beta: float, gamma: float) -> Matrix:
    """Return the specification's DEFGATE matrix. As for XY, it contradicts the formula printed above it."""
    rotations = (("rxx", beta), ("ryy", gamma), ("rzz", -alpha))
    factors = [GATE_DEFINITIONS[name].kraus([angle], (), (2, 2))[0] for name, angle in rotations]
    return np.asarray(np.linalg.multi_dot(factors))


def _compute_defgate(angles: Sequence[float], definition_json: str, _shape: tuple[int, ...]) -> list[Matrix]:
    definition = syntax.Definition(*json.loads(definition_json))
    return [round_to_unitary(definition.name, compute_matrix(definition, list(map(make_constant, angles))))]


_PROJECTORS = [np.diag(basis_vector) for basis_vector in np.eye(2, dtype=complex)]

for _name, _, _num_params, _matrix in TWO_QUBIT_GATES:
    register_gate(_name, 2, _num_params, _matrix)
register_gate("quil_can", 2, 3, _compute_can)
for _num_params, _name in SYMBOLIC_DEFGATES.items():
    register_definition(GateDefinition(_name, None, _num_params, _compute_defgate))
# In a campaign, a parametric DEFGATE is imported as phased_unitary, which preserves a symbol so that it can be
# emitted again.
_phased_unitary = replace(GATE_DEFINITIONS["unitary"], name="phased_unitary", supports_qudits=False)
register_definition(replace(_phased_unitary, num_params=1, kraus=_compute_phased_unitary))
_permutation = GateDefinition("basis_permutation", None, 0, _compute_basis_permutation)
register_definition(replace(_permutation, sample_data=_sample_basis_permutation))
register_definition(GateDefinition("measure_and_discard", 1, 0, lambda *_: _PROJECTORS, is_unitary=False))

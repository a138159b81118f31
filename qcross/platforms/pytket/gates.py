"""pytket's gates. The matrices follow the definitions in `OpType`, with angles in radians."""

import math
from cmath import exp
from collections.abc import Callable, Sequence
from functools import partial, reduce
from random import Random
from typing import Any

import numpy as np
import scipy  # It loads `linalg`, which is slow to import, only on first use.

from bloqs import GATES
from qcross.program.gates import GateDefinition, Matrix, get_pauli_matrix, register_definition, register_gate


def _get_matrix(name: str, *angles: float) -> Matrix:
    return GATES[name].matrix(*angles)


def _make_rotation(generator: Any, angle: float) -> Any:
    """Return exp(-i * `angle` / 2 * `generator`), for a Pauli string or a matrix that is its own inverse."""
    matrix = get_pauli_matrix(generator) if isinstance(generator, str) else generator
    return math.cos(angle / 2) * np.eye(len(matrix)) - 1j * math.sin(angle / 2) * matrix


def _multiply_rotations(generators: str, *angles: float) -> Any:
    return reduce(np.matmul, map(_make_rotation, generators.split(), angles))


def _make_controlled_matrix(name: str, *angles: float) -> Any:
    return scipy.linalg.block_diag(np.eye(2), _get_matrix(name, *angles))


def _make_gpi(phi: float) -> Matrix:
    return np.array([[0, exp(-1j * phi)], [exp(1j * phi), 0]])


def _make_aams(theta: float, phi0: float, phi1: float) -> Any:
    return _make_rotation(np.kron(_make_gpi(phi0), _make_gpi(phi1)), theta)


def _make_phased_iswap(phi: float, theta: float) -> Any:
    cos, sin = math.cos(theta / 2), 1j * math.sin(theta / 2)
    block = np.array([[cos, sin * exp(2j * phi)], [sin * exp(-2j * phi), cos]])
    return scipy.linalg.block_diag([[1]], block, [[1]])


def _make_fsim(alpha: float, beta: float) -> Any:
    return _make_phased_iswap(0, -2 * alpha) @ _get_matrix("cp", -beta)


_FIXED_ARITY_GATES: dict[str, tuple[int, int, Callable[..., Any]]] = {
    "V": (1, 0, lambda: _get_matrix("rx", math.pi / 2)),
    "Vdg": (1, 0, lambda: _get_matrix("rx", -math.pi / 2)),
    "TK1": (1, 3, partial(_multiply_rotations, "Z X Z")),
    "GPI": (1, 1, _make_gpi),
    "GPI2": (1, 1, lambda phi: (np.eye(2) - 1j * _make_gpi(phi)) / math.sqrt(2)),
    "CV": (2, 0, lambda: _make_controlled_matrix("rx", math.pi / 2)),
    "CVdg": (2, 0, lambda: _make_controlled_matrix("rx", -math.pi / 2)),
    "CSXdg": (2, 0, lambda: _make_controlled_matrix("sxdg")),
    "TK2": (2, 3, partial(_multiply_rotations, "XX YY ZZ")),
    "AAMS": (2, 3, _make_aams),
    "PhasedXX": (2, 2, lambda theta, phi: _make_aams(theta, phi, phi)),
    "TwinPhasedX": (2, 2, lambda *angles: np.kron(_get_matrix("r", *angles), _get_matrix("r", *angles))),
    "ZZMax": (2, 0, lambda: _make_rotation("ZZ", math.pi / 2)),
    "ISWAP": (2, 1, lambda angle: _make_phased_iswap(0, angle)),
    "PhasedISWAP": (2, 2, _make_phased_iswap),
    "ESWAP": (2, 1, lambda angle: _make_rotation(_get_matrix("swap"), angle)),
    "FSim": (2, 2, _make_fsim),
    "Sycamore": (2, 0, lambda: _make_fsim(math.pi / 2, math.pi / 6)),
    "BRIDGE": (3, 0, lambda: scipy.linalg.block_diag(np.eye(4), get_pauli_matrix("IX"))),
    "XXPhase3": (3, 1, lambda angle: _multiply_rotations("XXI IXX XIX", angle, angle, angle)),
}
VARIADIC_GATES = ("PhaseGadget", "NPhasedX")
SDK_GATES = {f"tk_{name.lower()}": name for name in (*_FIXED_ARITY_GATES, *VARIADIC_GATES, "Collapse")}
"""The `OpType` of each gate that only pytket has."""

_COMMON_TYPES = """H X Y Z S Sdg T Tdg SX SXdg Rx Ry Rz U1 U2 U3 CH CX CY CZ CS CSdg CSX CRx CRy CRz CU1 CU3 ECR
    SWAP CCX CSWAP Reset"""
OP_TYPES = SDK_GATES | {name.lower(): name for name in _COMMON_TYPES.split()} | {
    "id": "noop", "iswap": "ISWAPMax", "r": "PhasedX", "rxx": "XXPhase", "ryy": "YYPhase", "rzz": "ZZPhase",
    "gphase": "Phase", "p": "U1", "u": "U3", "cp": "CU1",
}  # fmt: skip


def _make_basis_permutation(_angles: Sequence[float], images: Any, _shape: tuple[int, ...]) -> list[Matrix]:
    """Return the matrix that maps basis state i to `images[i]`."""
    return [np.eye(len(images), dtype=complex)[:, [int(image.real) for image in images]]]


def _sample_images(rng: Random, shape: tuple[int, ...]) -> tuple[complex, ...]:
    return tuple(map(complex, rng.sample(range(math.prod(shape)), math.prod(shape))))


def _make_nphasedx(angles: Sequence[float], _data: Any, shape: tuple[int, ...]) -> list[Any]:
    return [reduce(np.kron, [_get_matrix("r", *angles)] * len(shape), np.ones((1, 1), dtype=complex))]


for _op_type, _fields in _FIXED_ARITY_GATES.items():
    register_gate(f"tk_{_op_type.lower()}", *_fields)
register_definition(
    GateDefinition(
        "tk_phasegadget", None, 1, lambda angles, _, shape: [_make_rotation("Z" * len(shape), *angles)]
    )
)
register_definition(GateDefinition("tk_nphasedx", None, 2, _make_nphasedx))
register_definition(
    GateDefinition("tk_toffolibox", None, 0, _make_basis_permutation, sample_data=_sample_images)
)
register_definition(
    GateDefinition("tk_collapse", 1, 0, lambda *_: [np.diag(row + 0j) for row in np.eye(2)], is_unitary=False)
)

"""Every gate in terms of standard Quil gates, with no modifiers and no DEFGATE."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import pi

from bloqs.gate import Scalar
from bloqs.recipes.axis import AxisMath, to_spherical
from bloqs.table import find_gate


@dataclass(frozen=True, slots=True)
class Part:
    """The Quil instruction `name(*params) *qubits`, or `pyquil.gates.<name>(*params, *qubits)`."""

    name: str
    params: tuple[Scalar, ...]
    qubits: tuple[int, ...]


def recipe(name: str, params: Sequence[Scalar] = (), *, maths: AxisMath | None = None) -> list[Part]:
    """Return the parts of the gate `name` in time order. A standard Quil gate is one part, with qubits in order.

    Raises ValueError for an unknown name, a wrong number of angles, or a symbolic RV without `maths`.
    """
    gate = find_gate(name)
    gate.check_angles(params)
    if gate.name == "rv":
        vx, vy, vz = params
        return _decompose_rv(*to_spherical(vx, vy, vz, maths))
    return _DECOMPOSITIONS[gate.name](*params)


def _make_fixed_recipe(name: str, *qubits: int) -> list[Part]:
    return [Part(name, (), qubits)]


def _make_rotation(name: str, angle: Scalar, *qubits: int) -> list[Part]:
    return [Part(name, (angle,), qubits)]


def _conjugate_body(basis_change: list[Part], body: list[Part]) -> list[Part]:
    """Conjugate `body` by the self-inverse `basis_change`."""
    return basis_change + body + basis_change


def _conjugate_by_rotation(name: str, angle: Scalar, qubit: int, body: list[Part]) -> list[Part]:
    """Conjugate `body` by a rotation: `angle` before it and `-angle` after."""
    return _make_rotation(name, angle, qubit) + body + _make_rotation(name, -angle, qubit)


def _make_phase(lam: Scalar, *qubits: int) -> list[Part]:
    """Multiply by exp(i lam) where all the qubits are 1."""
    if len(qubits) <= 2:
        return _make_rotation("PHASE" if len(qubits) == 1 else "CPHASE", lam, *qubits)
    # For bits a (the AND of `controls`) and b (the pivot), a*b = (b - (a XOR b) + a) / 2.
    *controls, pivot, target = qubits
    xor_phase = _conjugate_body(_make_mcx(*controls, pivot), _make_phase(-lam / 2, pivot, target))
    return _make_phase(lam / 2, pivot, target) + xor_phase + _make_phase(lam / 2, *controls, target)


def _make_x_power(lam: float, *qubits: int) -> list[Part]:
    """Return X ** (lam / pi) on the last of `qubits`, controlled by the others."""
    return _conjugate_body(_make_fixed_recipe("H", qubits[-1]), _make_phase(lam, *qubits))


def _make_mcx(*qubits: int) -> list[Part]:
    """Return X on the last of `qubits`, controlled by the others."""
    if len(qubits) <= 3:
        return _make_fixed_recipe(("X", "CNOT", "CCNOT")[len(qubits) - 1], *qubits)
    return _make_x_power(pi, *qubits)


def _decompose_rv(angle: Scalar, polar: Scalar, azimuth: Scalar) -> list[Part]:
    body = _conjugate_by_rotation("RY", -polar, 0, _make_rotation("RZ", angle, 0))
    return _conjugate_by_rotation("RZ", -azimuth, 0, body)


def _decompose_u(theta: Scalar, phi: Scalar, lam: Scalar) -> list[Part]:
    return _make_phase(lam, 0) + _make_rotation("RY", theta, 0) + _make_phase(phi, 0)


def _decompose_cry(theta: Scalar) -> list[Part]:
    flipped_half = _conjugate_body(_make_mcx(0, 1), _make_rotation("RY", -theta / 2, 1))
    return _make_rotation("RY", theta / 2, 1) + flipped_half


def _decompose_crz(theta: Scalar) -> list[Part]:
    return _make_phase(-theta / 2, 0) + _make_phase(theta, 0, 1)


def _decompose_cu3(theta: Scalar, phi: Scalar, lam: Scalar) -> list[Part]:
    return _make_phase(lam, 0, 1) + _decompose_cry(theta) + _make_phase(phi, 0, 1)


def _decompose_ccz(*qubits: int) -> list[Part]:
    return _conjugate_body(_make_fixed_recipe("H", qubits[-1]), _make_mcx(*qubits))


def _decompose_rxx(theta: Scalar) -> list[Part]:
    return _conjugate_body(_make_mcx(0, 1), _make_rotation("RX", theta, 0))


def _decompose_ryy(theta: Scalar) -> list[Part]:
    body = _conjugate_body(_make_mcx(0, 1), _make_rotation("RY", -theta, 0))
    return _conjugate_by_rotation("RZ", pi / 2, 1, body)


def _decompose_rzx(theta: Scalar) -> list[Part]:
    return _conjugate_body(_make_fixed_recipe("CZ", 0, 1), _make_rotation("RX", theta, 1))


def _decompose_xx_plus_yy(theta: Scalar, beta: Scalar) -> list[Part]:
    return _conjugate_by_rotation("RZ", beta, 0, _make_rotation("XY", -theta, 0, 1))


_CS = _make_phase(pi / 2, 0, 1)
_DECOMPOSITIONS: Mapping[str, Callable[..., list[Part]]] = {
    "id": lambda: _make_fixed_recipe("I", 0),
    "h": lambda: _make_fixed_recipe("H", 0),
    "x": lambda: _make_fixed_recipe("X", 0),
    "y": lambda: _make_fixed_recipe("Y", 0),
    "z": lambda: _make_fixed_recipe("Z", 0),
    "s": lambda: _make_fixed_recipe("S", 0),
    "sdg": lambda: _make_phase(-pi / 2, 0),
    "t": lambda: _make_fixed_recipe("T", 0),
    "tdg": lambda: _make_phase(-pi / 4, 0),
    "sx": lambda: _make_x_power(pi / 2, 0),
    "sxdg": lambda: _make_x_power(-pi / 2, 0),
    "p": lambda theta: _make_phase(theta, 0),
    "r": lambda theta, phi: _conjugate_by_rotation("RZ", -phi, 0, _make_rotation("RX", theta, 0)),
    "rx": lambda theta: _make_rotation("RX", theta, 0),
    "ry": lambda theta: _make_rotation("RY", theta, 0),
    "rz": lambda phi: _make_rotation("RZ", phi, 0),
    "u": _decompose_u,
    "u1": lambda theta: _make_phase(theta, 0),
    "u2": lambda phi, lam: _decompose_u(pi / 2, phi, lam),
    "u3": _decompose_u,
    "ch": lambda: _conjugate_by_rotation("RY", -pi / 4, 1, _make_fixed_recipe("CZ", 0, 1)),
    "cx": lambda: _make_mcx(0, 1),
    "cy": lambda: _conjugate_by_rotation("RZ", -pi / 2, 1, _make_mcx(0, 1)),
    "cz": lambda: _make_fixed_recipe("CZ", 0, 1),
    "cs": lambda: _make_phase(pi / 2, 0, 1),
    "csdg": lambda: _make_phase(-pi / 2, 0, 1),
    "csx": lambda: _make_x_power(pi / 2, 0, 1),
    "cp": lambda theta: _make_phase(theta, 0, 1),
    "crx": lambda theta: _conjugate_body(_make_fixed_recipe("H", 1), _decompose_crz(theta)),
    "cry": _decompose_cry,
    "crz": _decompose_crz,
    "cu": lambda theta, phi, lam, gamma: _make_phase(gamma, 0) + _decompose_cu3(theta, phi, lam),
    "cu1": lambda theta: _make_phase(theta, 0, 1),
    "cu3": _decompose_cu3,
    "dcx": lambda: _make_mcx(0, 1) + _make_mcx(1, 0),
    "ecr": lambda: _decompose_rzx(pi / 2) + _make_mcx(0),
    "swap": lambda: _make_fixed_recipe("SWAP", 0, 1),
    "iswap": lambda: _make_fixed_recipe("ISWAP", 0, 1),
    "rxx": _decompose_rxx,
    "ryy": _decompose_ryy,
    "rzz": lambda theta: _conjugate_body(_make_mcx(0, 1), _make_rotation("RZ", theta, 1)),
    "rzx": _decompose_rzx,
    "xx_plus_yy": _decompose_xx_plus_yy,
    "xx_minus_yy": lambda theta, beta: _conjugate_body(_make_mcx(0), _decompose_xx_plus_yy(theta, beta)),
    "ccx": lambda: _make_mcx(0, 1, 2),
    "ccz": lambda: _decompose_ccz(0, 1, 2),
    "cswap": lambda: _make_fixed_recipe("CSWAP", 0, 1, 2),
    "rccx": lambda: _make_fixed_recipe("CZ", 0, 2) + _make_mcx(0, 1, 2) + _make_phase(pi / 2, 0, 1),
    "c3x": lambda: _make_mcx(0, 1, 2, 3),
    "c3sx": lambda: _make_x_power(pi / 2, 0, 1, 2, 3),
    "rc3x": lambda: _CS + _decompose_ccz(0, 1, 3) + _make_mcx(0, 1, 2, 3) + _make_phase(pi / 2, 0, 1, 2),
    "c4x": lambda: _make_mcx(0, 1, 2, 3, 4),
}

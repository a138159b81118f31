"""Every gate in terms of Cirq's public gates, as they exist from Cirq 1.2."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from math import pi

from bloqs.gate import Scalar
from bloqs.recipes.axis import AxisMath, to_spherical
from bloqs.table import find_gate


@dataclass(frozen=True, slots=True)
class Part:
    """`cirq.<attribute>(*args, **kwargs).controlled(controls).on(*qubits)`.

    Without args and kwargs the attribute is a gate instance and is not called, and without controls
    `.controlled` is omitted. `qubits` includes the controls, which come first.
    """

    attribute: str
    qubits: tuple[int, ...]
    args: tuple[Scalar, ...] = ()
    kwargs: Mapping[str, Scalar] = field(default_factory=dict)
    controls: int = 0

    @property
    def is_call(self) -> bool:
        return bool(self.args or self.kwargs)


def recipe(name: str, params: Sequence[Scalar] = (), *, maths: AxisMath | None = None) -> list[Part]:
    """Return the parts of the gate `name` in time order. A built-in Cirq gate is one part, with qubits in order.

    Raises ValueError for an unknown name, a wrong number of angles, or a symbolic RV without `maths`.
    """
    gate = find_gate(name)
    gate.check_angles(params)
    if gate.name == "rv":
        vx, vy, vz = params
        return _decompose_rv(*to_spherical(vx, vy, vz, maths))
    return _DECOMPOSITIONS[gate.name](*params)


def _make_fixed_recipe(attribute: str, *qubits: int, controls: int = 0) -> Part:
    return Part(attribute, qubits, controls=controls)


def _make_power(attribute: str, exponent: Scalar, *qubits: int, controls: int = 0, **kwargs: Scalar) -> Part:
    return Part(attribute, qubits, kwargs={"exponent": exponent, **kwargs}, controls=controls)


def _make_rotation(attribute: str, angle: Scalar, *qubits: int, controls: int = 0) -> Part:
    return Part(attribute, qubits, args=(angle,), controls=controls)


def _make_ising_rotation(attribute: str, theta: Scalar) -> Part:
    # The shift centres the eigenphases on zero, which makes a power of a Pauli product a rotation.
    return _make_power(attribute, theta / pi, 0, 1, global_shift=-0.5)


def _decompose_r(theta: Scalar, phi: Scalar) -> list[Part]:
    return [_make_power("PhasedXPowGate", theta / pi, 0, phase_exponent=phi / pi, global_shift=-0.5)]


def _decompose_rv(angle: Scalar, polar: Scalar, azimuth: Scalar) -> list[Part]:
    steps = [("rz", -azimuth), ("ry", -polar), ("rz", angle), ("ry", polar), ("rz", azimuth)]
    return [_make_rotation(attribute, step_angle, 0) for attribute, step_angle in steps]


def _make_phase(lam: Scalar) -> list[Part]:
    return [_make_power("ZPowGate", lam / pi, 0)]


def _make_cphase(lam: Scalar) -> list[Part]:
    return [_make_power("CZPowGate", lam / pi, 0, 1)]


def _decompose_u(theta: Scalar, phi: Scalar, lam: Scalar) -> list[Part]:
    return [*_make_phase(lam), _make_rotation("ry", theta, 0), *_make_phase(phi)]


def _decompose_cu3(theta: Scalar, phi: Scalar, lam: Scalar) -> list[Part]:
    return [*_make_cphase(lam), _make_rotation("ry", theta, 0, 1, controls=1), *_make_cphase(phi)]


def _decompose_rzx(theta: Scalar) -> list[Part]:
    return [_make_fixed_recipe("H", 1), _make_ising_rotation("ZZPowGate", theta), _make_fixed_recipe("H", 1)]


def _decompose_xx_plus_yy(theta: Scalar, beta: Scalar) -> list[Part]:
    return [_make_power("PhasedISwapPowGate", -theta / pi, 0, 1, phase_exponent=beta / (2 * pi))]


def _decompose_rc3x() -> list[Part]:
    prefix = [_CS, _make_fixed_recipe("CCZ", 0, 1, 3), _make_fixed_recipe("X", 0, 1, 2, 3, controls=3)]
    return [*prefix, _make_power("CCZPowGate", 0.5, 0, 1, 2)]


_X, _CS = _make_fixed_recipe("X", 0), _make_power("CZPowGate", 0.5, 0, 1)
_DECOMPOSITIONS: Mapping[str, Callable[..., list[Part]]] = {
    "id": lambda: [_make_fixed_recipe("I", 0)],
    "h": lambda: [_make_fixed_recipe("H", 0)],
    "x": lambda: [_X],
    "y": lambda: [_make_fixed_recipe("Y", 0)],
    "z": lambda: [_make_fixed_recipe("Z", 0)],
    "s": lambda: [_make_fixed_recipe("S", 0)],
    "sdg": lambda: [_make_power("ZPowGate", -0.5, 0)],
    "t": lambda: [_make_fixed_recipe("T", 0)],
    "tdg": lambda: [_make_power("ZPowGate", -0.25, 0)],
    "sx": lambda: [_make_power("XPowGate", 0.5, 0)],
    "sxdg": lambda: [_make_power("XPowGate", -0.5, 0)],
    "p": _make_phase,
    "r": _decompose_r,
    "rx": lambda theta: [_make_rotation("rx", theta, 0)],
    "ry": lambda theta: [_make_rotation("ry", theta, 0)],
    "rz": lambda phi: [_make_rotation("rz", phi, 0)],
    "u": _decompose_u,
    "u1": _make_phase,
    "u2": lambda phi, lam: _decompose_u(pi / 2, phi, lam),
    "u3": _decompose_u,
    "ch": lambda: [_make_fixed_recipe("H", 0, 1, controls=1)],
    "cx": lambda: [_make_fixed_recipe("CNOT", 0, 1)],
    "cy": lambda: [_make_fixed_recipe("Y", 0, 1, controls=1)],
    "cz": lambda: [_make_fixed_recipe("CZ", 0, 1)],
    "cs": lambda: [_CS],
    "csdg": lambda: [_make_power("CZPowGate", -0.5, 0, 1)],
    "csx": lambda: [_make_power("CXPowGate", 0.5, 0, 1)],
    "cp": _make_cphase,
    "crx": lambda theta: [_make_rotation("rx", theta, 0, 1, controls=1)],
    "cry": lambda theta: [_make_rotation("ry", theta, 0, 1, controls=1)],
    "crz": lambda theta: [_make_rotation("rz", theta, 0, 1, controls=1)],
    "cu": lambda theta, phi, lam, gamma: [*_make_phase(gamma), *_decompose_cu3(theta, phi, lam)],
    "cu1": _make_cphase,
    "cu3": _decompose_cu3,
    "dcx": lambda: [_make_fixed_recipe("CNOT", 0, 1), _make_fixed_recipe("CNOT", 1, 0)],
    "ecr": lambda: [*_decompose_rzx(pi / 2), _X],
    "swap": lambda: [_make_fixed_recipe("SWAP", 0, 1)],
    "iswap": lambda: [_make_fixed_recipe("ISWAP", 0, 1)],
    "rxx": lambda theta: [_make_ising_rotation("XXPowGate", theta)],
    "ryy": lambda theta: [_make_ising_rotation("YYPowGate", theta)],
    "rzz": lambda theta: [_make_ising_rotation("ZZPowGate", theta)],
    "rzx": _decompose_rzx,
    "xx_plus_yy": _decompose_xx_plus_yy,
    "xx_minus_yy": lambda theta, beta: [_X, *_decompose_xx_plus_yy(theta, beta), _X],
    "ccx": lambda: [_make_fixed_recipe("CCX", 0, 1, 2)],
    "ccz": lambda: [_make_fixed_recipe("CCZ", 0, 1, 2)],
    "cswap": lambda: [_make_fixed_recipe("CSWAP", 0, 1, 2)],
    "rccx": lambda: [_make_fixed_recipe("CZ", 0, 2), _make_fixed_recipe("CCX", 0, 1, 2), _CS],
    "c3x": lambda: [_make_fixed_recipe("X", 0, 1, 2, 3, controls=3)],
    "c3sx": lambda: [_make_power("XPowGate", 0.5, 0, 1, 2, 3, controls=3)],
    "rc3x": _decompose_rc3x,
    "c4x": lambda: [_make_fixed_recipe("X", 0, 1, 2, 3, 4, controls=4)],
}

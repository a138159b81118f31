"""Gate equivalences. Each preserves the global phase, so it also holds under a control."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from math import pi

from qcross.formats.writing.definitions import DIRECTIVES
from qcross.program import INVERSE, Angle, Block, Modifier, Operation, make_control
from qcross.program.validation import is_unitary

_EULER_ANGLES: Mapping[str, Callable[..., tuple[Angle, ...]]] = {
    "h": lambda: (pi / 2, 0.0, pi),
    "x": lambda: (pi, 0.0, pi),
    "y": lambda: (pi, pi / 2, pi / 2),
    "z": lambda: (0.0, 0.0, pi),
    "s": lambda: (0.0, 0.0, pi / 2),
    "t": lambda: (0.0, 0.0, pi / 4),
    "rx": lambda theta: (theta, -pi / 2, pi / 2),
    "ry": lambda theta: (theta, 0.0, 0.0),
    **dict.fromkeys(("p", "u1"), lambda lam: (0.0, 0.0, lam)),
    "u2": lambda phi, lam: (pi / 2, phi, lam),
    **dict.fromkeys(("u", "u3"), lambda *angles: angles),
}

EQUIVALENT_GATES: Mapping[str, tuple[str, tuple[float, ...]]] = {
    "p": ("u1", ()),
    "cp": ("cu1", ()),
    "cu1": ("cp", ()),
    "u": ("u3", ()),
    "cu3": ("cu", (0.0,)),
    "cs": ("cu1", (pi / 2,)),
    "csdg": ("cu1", (-pi / 2,)),
}
"""Maps a gate to an equivalent gate and the extra angles that it takes."""

_BASE_GATE_NAMES = "x y z h s sdg sx p rx ry rz u1 swap cx cz"
MODIFIER_FORMS: Mapping[str, tuple[Modifier, str]] = {
    **{f"c{name}": (make_control(1), name) for name in _BASE_GATE_NAMES.split()},
    **{f"{name}dg": (INVERSE, name) for name in ("s", "t", "sx")},
    "c3x": (make_control(1, 1, 1), "x"),
    "c3sx": (make_control(1, 1, 1), "sx"),
    "c4x": (make_control(1, 1, 1, 1), "x"),
}
"""Maps a gate to its modifier and base gate."""

_SELF_INVERSE_NAMES = "id h x y z cx cy cz ch swap rx ry rz p u1 cp cu1 crx cry crz rxx rzz"
_INVERSES = {
    **{name: name for name in _SELF_INVERSE_NAMES.split()},
    **{name: f"{name}dg" for name in "st"},
    **{f"{name}dg": name for name in "st"},
}
"""Maps a gate to the gate that inverts it when the angles are negated."""


def to_equivalent_gate(node: Operation) -> Operation:
    name, angles = EQUIVALENT_GATES.get(node.name, (node.name, ()))
    return replace(node, name=name, params=node.params + angles)


def to_euler_angles(node: Operation, name: str) -> Operation:
    """Convert `node` to the gate `name` (u or u3) or its controlled form, if possible."""
    if node.name in _EULER_ANGLES:
        return replace(node, name=name, params=_EULER_ANGLES[node.name](*node.params))
    if node.name.startswith("c") and node.name != "cu" and node.name[1:] in _EULER_ANGLES:
        angles = _EULER_ANGLES[node.name[1:]](*node.params)
        return replace(node, name=f"c{name}", params=(*angles, 0.0) if name == "u" else angles)
    return node


def to_rotations(node: Operation) -> Block:
    """Decompose a single-qubit gate into p, ry and p, whose phases are equal in all specification versions."""
    theta, phi, lam = _EULER_ANGLES[node.name](*node.params)
    rotations = (("p", lam), ("ry", theta), ("p", phi))
    body = tuple(Operation(name, node.qubits[-1:], (angle,)) for name, angle in rotations)
    return Block(body, node.qubits, modifiers=node.modifiers)


def to_modifier_form(node: Operation) -> Operation:
    while node.name in MODIFIER_FORMS:
        modifier, name = MODIFIER_FORMS[node.name]
        node = replace(node, name=name, modifiers=(*node.modifiers, modifier))
    return node


def add_identity_modifiers(node: Operation, *modifiers: Modifier) -> Operation:
    """Prepend `modifiers`, which must compose to the identity, if `node` is a unitary gate."""
    if node.name in DIRECTIVES or not is_unitary((node,)):
        return node
    return replace(node, modifiers=modifiers + node.modifiers)


def get_inverse(node: Operation) -> Operation | None:
    if node.modifiers or node.name not in _INVERSES:
        return None
    return replace(node, name=_INVERSES[node.name], params=tuple(-angle for angle in node.params))

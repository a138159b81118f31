from collections.abc import Callable
from math import pi
from random import Random

from qcross.cases import ProgramConstraints, Relation, Subprogram
from qcross.program import Angle, Instruction, Operation, Program
from qcross.program.editing import edit_program, map_qubits
from qcross.program.features import get_node_features


def _parse_gates(text: str) -> list[Operation]:
    """Parse gates without angles, in time order, from "name:qubits" tokens such as "h:1 cz:01 h:1"."""
    pairs = (token.split(":") for token in text.split())
    return [Operation(name, tuple(map(int, digits))) for name, digits in pairs]


def _make_basis_rule(before: str, name: str, qubit: int, after: str) -> Callable[[Angle], list[Operation]]:
    """Return a rule that applies the rotation `name` between the basis changes `before` and `after`."""
    return lambda angle: [*_parse_gates(before), Operation(name, (qubit,), (angle,)), *_parse_gates(after)]


def _make_half_angle_rule(name: str) -> Callable[[Angle], list[Operation]]:
    """Return the two-CX rule for a controlled rotation whose generator anticommutes with X."""
    cx = Operation("cx", (0, 1))
    return lambda angle: [Operation(name, (1,), (angle / 2,)), cx, Operation(name, (1,), (-angle / 2,)), cx]


_FIXED_IDENTITIES = {
    "id": ("h:0 h:0", "s:0 sdg:0", "y:0 y:0"),
    "x": ("h:0 z:0 h:0", "sx:0 sx:0", "s:0 y:0 sdg:0"),
    "y": ("sdg:0 x:0 s:0",),
    "z": ("h:0 x:0 h:0", "s:0 s:0"),
    "s": ("t:0 t:0", "z:0 sdg:0", "h:0 sx:0 h:0"),
    "sdg": ("tdg:0 tdg:0", "s:0 s:0 s:0"),
    "t": ("s:0 tdg:0",),
    "tdg": ("sdg:0 t:0",),
    "sx": ("h:0 s:0 h:0", "x:0 sxdg:0"),
    "sxdg": ("h:0 sdg:0 h:0",),
    "cx": ("h:1 cz:01 h:1", "h:0 h:1 cx:10 h:0 h:1", "csx:01 csx:01", "swap:01 cx:10 swap:01"),
    "cy": ("sdg:1 cx:01 s:1",),
    "cz": ("cz:10", "h:1 cx:01 h:1", "cs:01 cs:10"),
    "cs": ("t:0 t:1 cx:01 tdg:1 cx:01",),
    "swap": ("swap:10", "cx:01 cx:10 cx:01"),
    "dcx": ("cx:01 cx:10",),
    "iswap": ("s:0 s:1 cz:01 swap:01",),
    "ccx": ("ccx:102", "h:2 ccz:012 h:2"),
    "ccz": ("ccz:201", "h:2 ccx:012 h:2", "cs:12 cx:01 csdg:12 cx:01 cs:02"),
    "cswap": ("cswap:021", "cx:21 ccx:012 cx:21"),
}
_ROTATION_IDENTITIES: dict[str, tuple[Callable[..., list[Operation]], ...]] = {
    "h": (
        lambda: [Operation("u", (0,), (pi / 2, 0.0, pi))],
        lambda: [Operation("ry", (0,), (pi / 2,)), *_parse_gates("x:0")],
    ),
    "p": (
        lambda angle: [Operation("u", (0,), (0.0, 0.0, angle))],
        lambda angle: [Operation("p", (0,), (angle / 2,))] * 2,
    ),
    "rx": (_make_basis_rule("h:0", "rz", 0, "h:0"), lambda angle: [Operation("r", (0,), (angle, 0.0))]),
    "ry": (
        _make_basis_rule("sdg:0", "rx", 0, "s:0"),
        lambda angle: [Operation("u", (0,), (angle, 0.0, 0.0))],
    ),
    "rz": (
        _make_basis_rule("h:0", "rx", 0, "h:0"),
        lambda angle: [*_parse_gates("x:0"), Operation("rz", (0,), (-angle,)), *_parse_gates("x:0")],
    ),
    "u": (
        lambda theta, phi, lam: [
            Operation("p", (0,), (lam,)),
            Operation("ry", (0,), (theta,)),
            Operation("p", (0,), (phi,)),
        ],
    ),
    "cp": (
        lambda angle: [Operation("cp", (1, 0), (angle,))],
        lambda angle: [Operation("p", (0,), (angle / 2,)), *_make_half_angle_rule("p")(angle)],
    ),
    "cry": (_make_half_angle_rule("ry"),),
    "crz": (_make_half_angle_rule("rz"),),
    "rxx": (_make_basis_rule("cx:01", "rx", 0, "cx:01"),),
    "rzz": (_make_basis_rule("cx:01", "rz", 1, "cx:01"), _make_basis_rule("cx:10", "rz", 0, "cx:10")),
    "rzx": (_make_basis_rule("cz:01", "rx", 1, "cz:01"),),
}


def list_equivalent_sequences(name: str, angles: tuple[Angle, ...]) -> list[list[Operation]]:
    """Return sequences on qubits 0, 1, ... that equal the gate, including global phase, so controls may apply."""
    rotation_sequences = (rule(*angles) for rule in _ROTATION_IDENTITIES.get(name, ()))
    return [*map(_parse_gates, _FIXED_IDENTITIES.get(name, ())), *rotation_sequences]


def rewrite_program(
    program: Program, rng: Random, constraints: ProgramConstraints
) -> list[Subprogram] | None:
    probability, is_supported = rng.choice((0.3, 1.0)), constraints.features.issuperset

    def substitute_gate(node: Instruction) -> tuple[Instruction, ...]:
        if not isinstance(node, Operation) or node.modifiers or rng.random() > probability:
            return (node,)
        sequences = list_equivalent_sequences(node.name, node.params)
        choices = [gates for gates in sequences if all(map(is_supported, map(get_node_features, gates)))]
        return map_qubits(tuple(rng.choice(choices)), node.qubits) if choices else (node,)

    rewritten_program = edit_program(program, substitute_gate)
    return [Subprogram.from_program(rewritten_program)] if rewritten_program != program else None


RELATION = Relation(
    "gate-identity", "A gate can be replaced by gates that multiply to the same matrix.", rewrite_program
)

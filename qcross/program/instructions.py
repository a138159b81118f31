"""The node types of a program.

Qubit and bit indices are global at every nesting depth: a block opens no scope. A node's `style` lists code
generation variants that preserve its semantics, such as "tagged". A platform ignores unknown styles.
"""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, Tag

from qcross.program.angles import Angle
from qcross.program.classical import Bit, Expression, Read, walk_expression


@dataclass(frozen=True)
class Modifier:
    """A gate or block modifier. Modifiers are listed outermost first, as in Quil and OpenQASM 3.

    "control" consumes one leading qubit per digit of `state`. "fork" consumes one leading qubit, which selects
    the first or the second half of the angles. A fractional "power" uses the principal branch.
    """

    kind: Literal["control", "inverse", "power", "fork"]
    state: tuple[int, ...] = ()
    exponent: float = 1.0

    @property
    def num_qubits(self) -> int:
        return 1 if self.kind == "fork" else len(self.state)


INVERSE = Modifier("inverse")


def make_control(*state: int) -> Modifier:
    return Modifier("control", state)


@dataclass(frozen=True)
class _Node:
    style: tuple[str, ...] = field(default=(), kw_only=True)

    @property
    def bodies(self) -> tuple[Body, ...]:
        return ()

    def with_bodies(self, bodies: Iterable[Body]) -> Self:
        return self


@dataclass(frozen=True)
class Operation(_Node):
    """A gate, channel or directive from the registry in `qcross.program.gates`.

    `data` holds its non-angle arguments: row-major matrix entries, amplitudes, a permutation or a Pauli string.
    """

    name: str
    qubits: tuple[int, ...]
    params: tuple[Angle, ...] = ()
    modifiers: tuple[Modifier, ...] = ()
    data: tuple[complex, ...] | str = ()
    kind: Literal["operation"] = field(default="operation", repr=False, kw_only=True)

    def __post_init__(self) -> None:
        # Callers may pass lists, but a Program must be hashable.
        if type(self.qubits) is not tuple or type(self.params) is not tuple:
            object.__setattr__(self, "qubits", tuple(self.qubits))
            object.__setattr__(self, "params", tuple(self.params))


@dataclass(frozen=True)
class Measure(_Node):
    """Measures each qubit into its bit or, if `pauli` is set, that Pauli product into one bit.

    Row i of `confusion` is the distribution of the reported result for the true result i, first qubit most
    significant. The bits at the indices in `invert` are then flipped.
    """

    qubits: tuple[int, ...]
    bits: tuple[Bit, ...]
    pauli: str = ""
    confusion: tuple[tuple[float, ...], ...] = ()
    invert: tuple[int, ...] = ()
    kind: Literal["measure"] = field(default="measure", repr=False, kw_only=True)

    @property
    def is_computational(self) -> bool:
        return not (self.pauli or self.confusion or self.invert)


@dataclass(frozen=True)
class Store(_Node):
    """Writes `value` to `bits`, least significant first."""

    bits: tuple[Bit, ...]
    value: Expression
    kind: Literal["store"] = field(default="store", repr=False, kw_only=True)


@dataclass(frozen=True)
class Jump(_Node):
    """A `break` or `continue` of the innermost loop."""

    to: Literal["break", "continue"]
    kind: Literal["jump"] = field(default="jump", repr=False, kw_only=True)


@dataclass(frozen=True)
class _SingleBodyNode(_Node):
    body: Body

    @property
    def bodies(self) -> tuple[Body, ...]:
        return (self.body,)

    def with_bodies(self, bodies: Iterable[Body]) -> Self:
        (body,) = bodies
        return replace(self, body=body)


@dataclass(frozen=True)
class Block(_SingleBodyNode):
    """A subcircuit. `qubits` (controls first) and `bits` are its wires, in argument order."""

    qubits: tuple[int, ...]
    bits: tuple[Bit, ...] = ()
    modifiers: tuple[Modifier, ...] = ()
    gate_name: Annotated[str, Field(exclude_if=operator.not_)] = field(default="", kw_only=True)
    """The name of the gate that it defines in the SDK, or "" for a default name. It never changes the semantics."""
    kind: Literal["block"] = field(default="block", repr=False, kw_only=True)


@dataclass(frozen=True)
class For(_SingleBodyNode):
    """Runs `body` once per entry of `values`, which is bound to the symbol named `index`."""

    values: tuple[int, ...]
    index: str = ""
    kind: Literal["for"] = field(default="for", repr=False, kw_only=True)


@dataclass(frozen=True)
class While(_SingleBodyNode):
    """Repeats `body` while `condition` is true. With `test_last`, it is a do-while loop."""

    condition: Expression
    test_last: bool = False
    kind: Literal["while"] = field(default="while", repr=False, kw_only=True)


@dataclass(frozen=True)
class If(_Node):
    condition: Expression
    then: Body
    otherwise: Body = ()
    kind: Literal["if"] = field(default="if", repr=False, kw_only=True)

    @property
    def bodies(self) -> tuple[Body, ...]:
        return (self.then, self.otherwise)

    def with_bodies(self, bodies: Iterable[Body]) -> Self:
        then, otherwise = bodies
        return replace(self, then=then, otherwise=otherwise)


@dataclass(frozen=True)
class Switch(_Node):
    """Runs the first case that lists the value of `subject`. A case with no values is the default."""

    subject: Expression
    cases: tuple[tuple[tuple[int, ...], Body], ...]
    kind: Literal["switch"] = field(default="switch", repr=False, kw_only=True)

    @property
    def bodies(self) -> tuple[Body, ...]:
        return tuple(body for _, body in self.cases)

    def with_bodies(self, bodies: Iterable[Body]) -> Self:
        return replace(self, cases=tuple(zip((values for values, _ in self.cases), bodies, strict=True)))


def _get_kind(node: Any) -> str:
    return str(node.get("kind", "operation") if isinstance(node, dict) else node.kind)


type Instruction = Annotated[
    Annotated[Operation, Tag("operation")]
    | Annotated[Measure, Tag("measure")]
    | Annotated[Store, Tag("store")]
    | Annotated[Jump, Tag("jump")]
    | Annotated[Block, Tag("block")]
    | Annotated[For, Tag("for")]
    | Annotated[While, Tag("while")]
    | Annotated[If, Tag("if")]
    | Annotated[Switch, Tag("switch")],
    Discriminator(_get_kind),
]
type Body = tuple[Instruction, ...]


def walk(body: Iterable[Instruction]) -> Iterator[Instruction]:
    """Yield every node of `body` in pre-order."""
    for node in body:
        yield node
        if type(node) is not Operation:  # Fast path: most nodes are Operations, and `bodies` is slow.
            for child_body in node.bodies:
                yield from walk(child_body)


def flatten_blocks(body: Body) -> Iterator[Instruction]:
    """Yield the nodes of `body`, inlining each block that has no modifiers."""
    for node in body:
        yield from flatten_blocks(node.body) if isinstance(node, Block) and not node.modifiers else (node,)


_WHILE_ITERATIONS = 8
"""More than the mean iteration count of a loop that ends on a measurement."""


def count_executed_nodes(body: Body, while_iterations: int = _WHILE_ITERATIONS) -> int:
    """Return an upper bound on the executed nodes, if each while loop runs `while_iterations` times."""
    total = len(body)
    for node in body:
        if type(node) is not Operation:
            iterations = while_iterations if isinstance(node, While) else 1
            iterations = len(node.values) if isinstance(node, For) else iterations
            total += iterations * sum(count_executed_nodes(child, while_iterations) for child in node.bodies)
    return total


def get_expression(node: Instruction) -> Expression | None:
    """Return the classical expression that `node` itself evaluates, if any."""
    match node:
        case If(condition=value) | While(condition=value) | Switch(subject=value) | Store(value=value):
            return value
    return None


def get_reads(node: Instruction) -> list[Read]:
    return [term for term in walk_expression(get_expression(node) or 0) if isinstance(term, Read)]


def get_written_bits(body: Iterable[Instruction]) -> set[Bit]:
    return {bit for node in walk(body) if isinstance(node, Measure | Store) for bit in node.bits}


def get_qubits(body: Iterable[Instruction]) -> set[int]:
    nodes = (node for node in walk(body) if isinstance(node, Operation | Measure | Block))
    return {qubit for node in nodes for qubit in node.qubits}


def get_bits(body: Iterable[Instruction]) -> set[Bit]:
    """Return the bits that `body` reads, writes or passes to a block."""
    bits: set[Bit] = set()
    for node in walk(body):
        if isinstance(node, Measure | Store | Block):
            bits.update(node.bits)
        if not isinstance(node, Operation):
            bits.update(bit for read in get_reads(node) for bit in read.bits)
    return bits


def get_targets(node: Operation | Block) -> tuple[int, ...]:
    """Return the qubits of `node`, excluding those that its modifiers consume."""
    return node.qubits[sum(modifier.num_qubits for modifier in node.modifiers) :]

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

type Bit = tuple[str, int]
"""A (register name, index) pair."""


@dataclass(frozen=True)
class Register:
    """A named array of bits or qubits.

    A "plain" register is initialized to zero and outputs its last value. So do "loose" bits, which are
    unregistered in the SDK. A "key" is initially empty and outputs every value written, in order. A "variable" is
    scratch memory, excluded from the outcome.
    """

    name: str
    size: int
    kind: Literal["plain", "loose", "key", "variable"] = "plain"

    @property
    def bits(self) -> tuple[Bit, ...]:
        return tuple((self.name, index) for index in range(self.size))


@dataclass(frozen=True)
class Read:
    """The integer value of `bits`, least significant first. `record` indexes a key's history."""

    bits: tuple[Bit, ...]
    record: int = -1


@dataclass(frozen=True)
class Compute:
    """An operator from OPERATORS, applied to `operands`. Any nonzero value is true."""

    operator: str
    operands: tuple[Expression, ...]


type Expression = int | Read | Compute

WORD_OPERATORS: dict[str, Callable[..., int]] = {
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "~": operator.invert,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
}
BOOLEAN_OPERATORS: dict[str, Callable[..., int]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "not": operator.not_,
    "bool": operator.truth,
    "and": lambda left, right: bool(left and right),
    "or": lambda left, right: bool(left or right),
}
OPERATORS = WORD_OPERATORS | BOOLEAN_OPERATORS


def get_bit_width(expression: Expression) -> int:
    """Return the bit width of the value of `expression`. Word operators wrap around at that width."""
    if isinstance(expression, Read):
        return len(expression.bits)
    if isinstance(expression, int):
        return max(1, expression.bit_length())
    if expression.operator in BOOLEAN_OPERATORS:
        return 1
    if expression.operator in ("<<", ">>"):
        return get_bit_width(expression.operands[0])
    return max(map(get_bit_width, expression.operands))


def evaluate_expression(expression: Expression, read_memory: Callable[[Read], int]) -> int:
    if isinstance(expression, Read):
        return read_memory(expression)
    if isinstance(expression, int):
        return expression
    values = (evaluate_expression(operand, read_memory) for operand in expression.operands)
    return int(OPERATORS[expression.operator](*values)) % (1 << get_bit_width(expression))


def walk_expression(expression: Expression) -> Iterator[Expression]:
    yield expression
    if isinstance(expression, Compute):
        for operand in expression.operands:
            yield from walk_expression(operand)


def iterate_read_bits(expression: Expression) -> Iterator[Bit]:
    return (bit for term in walk_expression(expression) if isinstance(term, Read) for bit in term.bits)

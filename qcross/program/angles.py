from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

INFIX_OPERATORS: dict[str, Callable[..., float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": math.pow,
}
FUNCTIONS: dict[str, Callable[..., float]] = {
    "neg": operator.neg,
    "abs": abs,
    "sin": math.sin,
    "cos": math.cos,
    "tan": math.tan,
    "atan": math.atan,
    "atan2": math.atan2,
    "exp": math.exp,
    "log": math.log,
    "sqrt": math.sqrt,
}
_OPERATORS = INFIX_OPERATORS | FUNCTIONS


class _ArithmeticMixin:
    """Operator overloads, so that gate decompositions accept symbolic angles as well as floats."""

    def _make_formula(self, name: str, *operands: object) -> Formula:
        return Formula(name, operands)  # type: ignore[arg-type]

    def __neg__(self) -> Formula:
        return self._make_formula("neg", self)

    def __add__(self, other: Angle) -> Formula:
        return self._make_formula("+", self, other)

    def __radd__(self, other: float) -> Formula:
        return self._make_formula("+", other, self)

    def __sub__(self, other: Angle) -> Formula:
        return self._make_formula("-", self, other)

    def __rsub__(self, other: float) -> Formula:
        return self._make_formula("-", other, self)

    def __mul__(self, other: Angle) -> Formula:
        return self._make_formula("*", self, other)

    def __rmul__(self, other: float) -> Formula:
        return self._make_formula("*", other, self)

    def __truediv__(self, other: Angle) -> Formula:
        return self._make_formula("/", self, other)

    def __rtruediv__(self, other: float) -> Formula:
        return self._make_formula("/", other, self)


_DEFAULT_VALUE = float("0")
"""A sentinel object that distinguishes an omitted `Symbol.value` from an explicit zero."""


@dataclass(frozen=True)
class Symbol(_ArithmeticMixin):
    """A free parameter. `value` is the value to bind, so a symbolic program can always be simulated."""

    name: str
    value: float = _DEFAULT_VALUE

    @property
    def has_value(self) -> bool:
        return self.value is not _DEFAULT_VALUE


@dataclass(frozen=True)
class Formula(_ArithmeticMixin):
    """An operator from INFIX_OPERATORS or FUNCTIONS, applied to `operands`."""

    operator: str
    operands: tuple[Angle, ...]


type Angle = float | Symbol | Formula


def evaluate_angle(angle: Angle, loop_indices: Mapping[str, float] | None = None) -> float:
    """Return `angle` in radians. A symbol named in `loop_indices` evaluates to its entry in it."""
    if isinstance(angle, Symbol):
        return loop_indices.get(angle.name, angle.value) if loop_indices else angle.value
    if isinstance(angle, Formula):
        values = (evaluate_angle(operand, loop_indices) for operand in angle.operands)
        return _OPERATORS[angle.operator](*values)
    return angle


def iterate_symbols(angle: Angle) -> Iterator[Symbol]:
    if isinstance(angle, Symbol):
        yield angle
    elif isinstance(angle, Formula):
        for operand in angle.operands:
            yield from iterate_symbols(operand)

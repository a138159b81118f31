"""Imports Cirq's conditions and angles as built-in types."""

import math
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import cirq
import sympy

from qcross.runtime.errors import InvalidCircuitError

BitsGetter = Callable[[Any], list[tuple[str, int]]]
"""Returns the bits of a key, most significant first."""

_FUNCTIONS = {"Add": "+", "Mul": "*", "Pow": "**", "Abs": "abs"} | {
    name: name for name in ("sin", "cos", "tan", "atan", "atan2", "exp", "log")
}
_LOGIC_OPERATORS = {"And": "and", "Or": "or", "Not": "not"}


def import_conditions(conditions: Iterable[Any], get_bits: BitsGetter) -> tuple[Any, list[str]]:
    """Return the conjunction of `conditions`, and their styles."""
    results = [_import_condition(condition, get_bits) for condition in conditions]
    conjunction = _fold_operands("and", [expression for expression, _ in results] or [1])
    return conjunction, [style for _, styles in results for style in styles]


def _import_condition(condition: Any, get_bits: BitsGetter) -> tuple[Any, list[str]]:
    if isinstance(condition, cirq.SympyCondition):
        style = "indexed" if condition.expr.has(sympy.Indexed) else "sympy"
        return _import_relation(condition.expr, get_bits), [style]
    value: Any = {"bits": get_bits(condition.key)[::-1], "record": condition.index}
    if isinstance(condition, cirq.KeyCondition):
        return value, []
    if condition.bitmask is not None:
        value = {"operator": "&", "operands": [value, condition.bitmask]}
    operator = "==" if condition.equal_target else "!="
    return {"operator": operator, "operands": [value, condition.target_value]}, ["bitmask"]


def _import_relation(expression: Any, get_bits: BitsGetter) -> Any:
    if isinstance(expression, sympy.Indexed):
        return {"bits": [get_bits(expression.base.name)[int(expression.indices[0])]]}
    if isinstance(expression, sympy.Symbol):
        return {"bits": get_bits(expression.name)[::-1]}
    if not expression.args:
        return int(expression) if expression.is_Number else int(bool(expression))
    operands = [_import_relation(operand, get_bits) for operand in expression.args]
    operator = expression.rel_op if expression.is_Relational else _LOGIC_OPERATORS[type(expression).__name__]
    return _fold_operands(operator, operands)


class AngleImporter:
    """Imports the angles of one circuit. `values` holds the symbols' values."""

    def __init__(self, values: dict[str, float]) -> None:
        self._values = values
        self._opaque_names: dict[Any, str] = {}

    def import_angle(self, angle: Any, resolvers: Iterable[dict[Any, Any]]) -> Any:
        for resolver in filter(None, resolvers):
            if isinstance(angle, sympy.Basic):
                angle = sympy.sympify(angle.xreplace(resolver))
                angle = angle if angle.free_symbols else complex(angle).real
        if not isinstance(angle, sympy.Basic):
            return _to_real(angle)
        if not angle.free_symbols:  # Cirq treats a SymPy constant as unresolved, so keep it symbolic.
            name = next(iter(self._values), "t")
            symbol = {"name": name, "value": self._values.get(name, 0.0)}
            return _fold_operands("+", [_fold_operands("-", [symbol, symbol]), _to_real(angle)])
        try:
            return self._import_formula(angle)
        except (KeyError, TypeError):  # `angle` has an unsupported function or a complex number.
            bindings = {symbol: self._values[symbol.name] for symbol in angle.free_symbols}
            name = self._opaque_names.setdefault(angle, f"formula{len(self._opaque_names)}")
            return {"name": name, "value": _to_real(angle.xreplace(bindings))}

    def _import_formula(self, expression: Any) -> Any:
        if not expression.free_symbols:
            return float(expression)
        if expression.is_Symbol:
            return {"name": expression.name, "value": self._values[expression.name]}
        operands = [self._import_formula(operand) for operand in expression.args]
        has_coefficient = expression.is_Mul and isinstance(operands[0], float)
        if has_coefficient and math.isclose(operands[0], 1, rel_tol=1e-15):
            return _fold_operands("*", operands[1:])  # The factor is π/π.
        return _fold_operands(_FUNCTIONS[type(expression).__name__], operands)


def is_piecewise(angle: Any) -> bool:
    return isinstance(angle, sympy.Basic) and bool(angle.has(sympy.sign))


def _to_real(value: Any) -> float:
    complex_value = complex(value)  # The arcsine of 1 + 1e-16 has an imaginary part of 1e-8.
    if abs(complex_value.imag) > 1e-6 or not math.isfinite(complex_value.real):
        raise InvalidCircuitError(f"A gate has the angle {complex_value}.")
    return complex_value.real


def _fold_operands(operator: str, operands: list[Any]) -> Any:
    if len(operands) == 1 and operator not in ("and", "or", "*"):
        return {"operator": operator, "operands": operands}
    return reduce(lambda left, right: {"operator": operator, "operands": [left, right]}, operands)

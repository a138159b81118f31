"""Tracks the variables whose values depend only on literals, and replaces expressions of them with literals."""

import ast
import cmath
from collections.abc import Iterable
from copy import deepcopy
from typing import Any

import numpy as np

from qcross.runtime.syntax import SCOPES, find_assigned_names, list_read_names, parse_expression

MAX_LITERAL_LENGTH = 40
"""A constant expression is replaced by a longer literal only up to this length."""
MAX_EMBEDDED_ENTRIES = 16
MAX_EMBEDDED_LENGTH = 400
_EMBEDDED_DIGITS = 8
_PURE_FUNCTIONS = {"abs", "all", "any", "bool", "dict", "divmod", "enumerate", "int", "len", "list", "max"}
_PURE_FUNCTIONS |= {"min", "range", "reversed", "set", "sorted", "str", "sum", "tuple", "zip"}
_PURE_METHODS = {"count", "endswith", "fromkeys", "get", "index", "items", "startswith", "upper", "values"}


def _is_plain(value: object) -> bool:
    """Return whether the repr of `value` is a literal that evaluates to it."""
    if isinstance(value, dict):
        return type(value) is dict and all(map(_is_plain, value.items()))
    if isinstance(value, list | tuple):
        return type(value) in (list, tuple) and all(map(_is_plain, value))
    if isinstance(value, float | complex):
        return type(value) in (float, complex) and cmath.isfinite(value)
    return type(value) in (bool, int, str, type(None))


def make_literal(value: Any) -> ast.expr | None:
    """Return a literal for `value`, with the entries of an array rounded, or None if it has no short one."""
    template = "{!r}"
    if isinstance(value, np.ndarray | np.number):
        if np.size(value) > MAX_EMBEDDED_ENTRIES:
            return None
        template = "np.array({!r})" if np.ndim(value) else template
        value = (
            np.real_if_close(np.round(value, _EMBEDDED_DIGITS)) + 0
        ).tolist()  # Adding 0 normalizes -0.0.
    is_short = _is_plain(value) and len(repr(value)) <= MAX_EMBEDDED_LENGTH
    return parse_expression(template.format(value)) if is_short else None


class ConstantTracker(ast.NodeTransformer):
    def __init__(self, variables: dict[str, Any]) -> None:
        self._variables = variables
        self._reprs: dict[str, str] = {}
        """The repr of each constant at its assignment, which reveals a later mutation."""

    def is_constant(self, node: ast.AST) -> bool:
        if any(
            isinstance(child, ast.Lambda | ast.NamedExpr)
            or (isinstance(child, ast.Attribute) and child.attr not in _PURE_METHODS)
            for child in ast.walk(node)
        ):
            return False
        return all(
            self._reprs[name] == repr(self._variables[name])
            if name in self._reprs
            else name in _PURE_FUNCTIONS and name not in self._variables
            for name in list_read_names(node)
        )

    def discard_names(self, names: Iterable[str]) -> None:
        for name in names:
            self._reprs.pop(name, None)

    def discard_mutable_operands(self, statement: ast.stmt) -> None:
        """Whether a call modifies an argument may depend on the bug, so no such value is a constant afterwards."""
        names = (name for name in list_read_names(statement) if name in self._reprs)
        object_ids = {
            id(self._variables[name]) for name in names if isinstance(self._variables[name], list | dict)
        }
        self.discard_names([name for name in self._reprs if id(self._variables[name]) in object_ids])

    def record_assignment(self, statement: ast.stmt, is_constant: bool) -> None:
        """Update the constants after `statement` has run. `is_constant` applies to its value."""
        names = find_assigned_names(statement)
        self.discard_names(names)
        if is_constant:
            self._reprs |= {
                name: repr(self._variables[name]) for name in names if _is_plain(self._variables[name])
            }

    def fold_statement(self, statement: ast.stmt) -> ast.stmt:
        """Return a copy of a simple `statement` with literals for its constant expressions."""
        is_simple = isinstance(statement, ast.Assign | ast.AugAssign | ast.Expr)
        return self.generic_visit(deepcopy(statement)) if is_simple else statement  # type: ignore[return-value]

    def visit(self, node: ast.AST) -> Any:
        is_foldable = isinstance(
            node, ast.Call | ast.Subscript | ast.BinOp | ast.Compare | ast.BoolOp | ast.ListComp
        )
        is_foldable &= not isinstance(getattr(node, "ctx", None), ast.Store)
        if is_foldable and self.is_constant(node):
            try:
                value = eval(source := ast.unparse(node), self._variables)
            except (
                ArithmeticError,
                LookupError,
                TypeError,
                ValueError,
            ):  # It may be in a branch that is not taken.
                return node
            # 48 * 1e-9 is more legible than its value.
            max_length = len(source) if "." in repr(value) else max(len(source), MAX_LITERAL_LENGTH)
            if _is_plain(value) and len(repr(value)) <= max_length:
                return parse_expression(repr(value))
        return node if isinstance(node, SCOPES) else self.generic_visit(node)

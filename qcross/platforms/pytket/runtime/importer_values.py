"""Imports pytket's angles and classical operations as program data."""

import cmath
import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial, reduce
from typing import Any

import sympy
from pytket.circuit import Circuit, ClBitVar, ClExpr, ClRegVar

from qcross.runtime.errors import InvalidCircuitError
from qcross.runtime.protocol import ProgramData as Node

_OPERATORS = {"Add": "+", "Mul": "*", "Pow": "**", "Abs": "abs"}
_OPERATORS |= {name: name for name in ("sin", "cos", "tan", "atan", "exp", "log")}
_MAX_FORMULA_NODES = 40
_CLASSICAL_OPERATORS = {
    "And": "&", "Or": "|", "Xor": "^", "Not": "~", "Eq": "==", "Neq": "!=", "Lt": "<", "Gt": ">", "Leq": "<=",
    "Geq": ">=", "Add": "+", "Sub": "-", "Mul": "*", "Lsh": "<<", "Rsh": ">>",
}  # fmt: skip
_TRUTH_TABLES = {(0, 0, 0, 1): "&", (0, 1, 1, 1): "|", (0, 1, 1, 0): "^", (1, 0): "~"}
CLASSICAL_TYPES = (
    *("SetBits", "CopyBits", "RangePredicate", "MultiBit", "ClExpr"),
    *("ExplicitPredicate", "ExplicitModifier", "ClassicalTransform"),
)


def _make_expression(operator: str, *operands: Any) -> Node:
    return {"operator": operator, "operands": operands}


class AngleImporter:
    def __init__(self, values: dict[str, float]) -> None:
        self._values = values
        self._opaque_symbols: dict[Any, Node] = {}

    def import_angle(self, half_turns: Any) -> Any:
        """Convert `half_turns` to radians. A formula of more than `_MAX_FORMULA_NODES` nodes becomes a new symbol."""
        if isinstance(half_turns, float):
            if not math.isfinite(half_turns):
                raise InvalidCircuitError(f"An angle is not a number ({half_turns}).")
            return half_turns * math.pi
        if name := min({symbol.name for symbol in half_turns.free_symbols} - self._values.keys(), default=""):
            raise InvalidCircuitError(f"The circuit has a free symbol that its input did not have ({name}).")
        if not half_turns.free_symbols:
            return self._evaluate_angle(half_turns)
        if sum(1 for _ in sympy.preorder_traversal(half_turns)) <= _MAX_FORMULA_NODES:
            with suppress(KeyError, TypeError):
                return _make_expression("*", self._import_formula(half_turns), math.pi)
        if half_turns not in self._opaque_symbols:
            name = f"angle{len(self._opaque_symbols)}"
            self._opaque_symbols[half_turns] = {"name": name, "value": self._evaluate_angle(half_turns)}
        return self._opaque_symbols[half_turns]

    def _evaluate_angle(self, half_turns: Any) -> float:
        bindings = {symbol: sympy.Float(self._values[symbol.name]) for symbol in half_turns.free_symbols}
        bound_angle = half_turns.xreplace(bindings)
        value = complex(bound_angle) if bound_angle.is_number else complex("nan")
        if not cmath.isfinite(value) or abs(value.imag) > 1e-6:
            raise InvalidCircuitError(f"An angle has no real value once its symbols are bound ({value}).")
        return value.real * math.pi

    def _import_formula(self, tree: Any) -> Any:
        if tree.is_Symbol:
            return {"name": tree.name, "value": self._values[tree.name]}
        if not tree.free_symbols:
            return float(tree)
        if tree.is_Pow or tree.func == sympy.log:
            self._evaluate_angle(tree)
        apply_operator = partial(_make_expression, _OPERATORS[type(tree).__name__])
        operands = [*map(self._import_formula, tree.args)]
        return reduce(apply_operator, operands) if operands[1:] else apply_operator(*operands)


def import_stores(op: Any, bits: list[Any]) -> Iterator[Node]:
    def make_store(target: list[Any], value: Any, *style: str) -> Node:
        return {"kind": "store", "bits": target, "value": value, "style": style}

    match op.type.name:
        case "SetBits":
            yield make_store(bits, sum(value << index for index, value in enumerate(op.values)))
        case "CopyBits":
            yield make_store(bits[len(bits) // 2 :], {"bits": bits[: len(bits) // 2]})
        case "RangePredicate":
            yield make_store(bits[-1:], _import_range(bits[:-1], op.lower, op.upper))
        case "MultiBit":
            bit_count = len(bits) // op.multiplier
            for start in range(0, len(bits), bit_count):
                yield from import_stores(op.basic_op, bits[start : start + bit_count])
        case "ClExpr":
            target = [bits[bit_index] for bit_index in op.expr.output_posn]
            yield make_store(target, _import_expression(op.expr.expr, op.expr, bits, len(target)))
        case kind:
            inputs = bits[:-1] if kind == "ExplicitPredicate" else bits
            # An operation exposes its truth table only when it is serialized.
            circuit_data = Circuit(0, len(bits)).add_gate(op, list(range(len(bits)))).to_dict()
            table = tuple(map(int, circuit_data["commands"][0]["op"]["classical"]["values"]))
            target = bits if kind == "ClassicalTransform" else bits[-1:]
            yield make_store(target, _import_truth_table(table, inputs), "truth-table")


def _import_range(bits: list[Any], lower: int, upper: int) -> Node:
    read = {"bits": bits}
    if lower == upper:
        return _make_expression("==", read, lower)
    if upper >= (1 << len(bits)) - 1:
        return _make_expression(">=", read, lower)
    upper_test = _make_expression("<=", read, upper)
    return _make_expression("and", _make_expression(">=", read, lower), upper_test) if lower else upper_test


def _import_truth_table(table: tuple[int, ...], bits: list[Any]) -> Any:
    if table in _TRUTH_TABLES:
        return _make_expression(_TRUTH_TABLES[table], *({"bits": [bit]} for bit in bits))
    tests = (_make_expression("==", {"bits": bits}, row) for row in range(len(table)))
    terms = [_make_expression("*", test, value) for test, value in zip(tests, table, strict=True) if value]
    while terms[1:]:  # Build a balanced tree, because a table may have hundreds of rows.
        terms = [*terms[2:], _make_expression("|", *terms[:2])]
    return terms[0] if terms else 0


def _import_expression(tree: Any, wiring: Any, bits: list[Any], bit_width: int) -> Any:
    if isinstance(tree, ClBitVar):
        return {"bits": [bits[wiring.bit_posn[tree.index]]]}
    if isinstance(tree, ClRegVar):
        return {"bits": [bits[bit_index] for bit_index in wiring.reg_posn[tree.index]]}
    if not isinstance(tree, ClExpr):
        return tree
    operands = [_import_expression(operand, wiring, bits, bit_width) for operand in tree.args]
    match tree.op.name[:3], tree.op.name[3:]:
        case _, "Zero":
            return 0
        case kind, "One":
            return 1 if kind == "Bit" else (1 << bit_width) - 1
        case _, "Neg":
            return _make_expression("-", 0, *operands)
        case _, name if name in _CLASSICAL_OPERATORS:
            return _make_expression(_CLASSICAL_OPERATORS[name], *operands)
    raise ValueError(f"QCross cannot import the operator {tree.op.name}")

"""Imports Qiskit's angles and classical expressions as program data."""

import ast
import cmath
import re
from collections.abc import Callable
from typing import Any

from qiskit.circuit import ClassicalRegister, Clbit, ParameterExpression
from qiskit.circuit.classical import expr, types

_INFIX_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
_FUNCTIONS = {name: getattr(cmath, name) for name in ("sin", "cos", "tan", "atan", "exp", "log", "sqrt")}
_FUNCTIONS["abs"] = abs
_OPERATORS = {
    "BIT_AND": "&", "BIT_OR": "|", "BIT_XOR": "^", "BIT_NOT": "~", "SHIFT_LEFT": "<<", "SHIFT_RIGHT": ">>",
    "ADD": "+", "SUB": "-", "MUL": "*", "EQUAL": "==", "NOT_EQUAL": "!=", "LESS": "<", "LESS_EQUAL": "<=",
    "GREATER": ">", "GREATER_EQUAL": ">=", "LOGIC_NOT": "not", "LOGIC_AND": "and", "LOGIC_OR": "or",
}  # fmt: skip


def _make_node(operator: str, *operands: Any) -> dict[str, Any]:
    return {"operator": operator, "operands": operands}


def import_formula(
    angle: Any, import_symbol: Callable[[Any], dict[str, Any]], opaque_names: dict[str, str]
) -> Any:
    """Parse the text of `angle`. If `bind` gives another value, return a new symbol, named in `opaque_names`."""
    if not isinstance(angle, ParameterExpression) or not angle.parameters:
        return complex(angle).real
    symbols = {parameter: import_symbol(parameter) for parameter in angle.parameters}
    aliases = {parameter.name: f"p{index}" for index, parameter in enumerate(symbols)}
    names = "|".join(map(re.escape, sorted(aliases, key=len, reverse=True)))
    text = re.sub(rf"(?<![\w.])({names})(?![\w(])", lambda match: aliases[match[0]], str(angle))
    leaves = {aliases[parameter.name]: symbol for parameter, symbol in symbols.items()}
    if [text] == list(leaves):
        return leaves[text]
    has_loop_index = any("value" not in symbol for symbol in leaves.values())
    if not has_loop_index:
        value = complex(angle.bind({parameter: symbol["value"] for parameter, symbol in symbols.items()}))
    try:
        formula = _parse_formula(ast.parse(text, mode="eval").body, leaves)
        for alias in sorted(leaves.keys() - set(re.findall(r"p\d+", text))):  # Keep cancelled symbols.
            formula = _make_node("+", formula, _make_node("*", 0.0, leaves[alias]))
        values = {alias: symbol.get("value") for alias, symbol in leaves.items()}
        if has_loop_index or abs(eval(text, _FUNCTIONS | values) - value) < 1e-12:
            return formula
    except (SyntaxError, ValueError, KeyError, ArithmeticError):
        if has_loop_index:
            raise
    return {"name": opaque_names.setdefault(str(angle), f"angle{len(opaque_names)}"), "value": value.real}


def has_cancelled_symbol(angle: Any) -> bool:
    """Return whether `angle` lists a parameter that no longer appears in it, as `0 * theta` does."""
    if not isinstance(angle, ParameterExpression):
        return False
    return not {parameter.name for parameter in angle.parameters} <= set(re.findall(r"\w+", str(angle)))


def _parse_formula(tree: ast.expr, leaves: dict[str, Any]) -> Any:
    match tree:
        case ast.Constant(int(number) | float(number)):
            return float(number)
        case ast.Name(name):
            return leaves[name]
        case ast.UnaryOp(ast.USub(), operand):
            return _make_node("neg", _parse_formula(operand, leaves))
        case ast.BinOp(left, operator, right):
            operator_name = _INFIX_OPERATORS[type(operator)]
            return _make_node(operator_name, _parse_formula(left, leaves), _parse_formula(right, leaves))
        case ast.Call(ast.Name(name), [operand]) if name in _FUNCTIONS:
            return _make_node(name, _parse_formula(operand, leaves))
    raise ValueError(f"unsupported syntax in the angle {ast.unparse(tree)!r}")


def import_expression(node: Any, get_bits: Callable[[Any], list[Any]]) -> Any:
    """Import an expression, a tuple condition, a bit or a register."""
    if isinstance(node, tuple):
        return _make_node("==", {"bits": get_bits(node[0])}, int(node[1]))
    if isinstance(node, Clbit | ClassicalRegister):
        return {"bits": get_bits(node)}
    return _import_with_width(node, get_bits)[0]


def _import_with_width(node: Any, get_bits: Callable[[Any], list[Any]]) -> tuple[Any, int]:
    """Return the imported `node` and its bit width, masked so that it overflows at Qiskit's width."""
    bit_width = 1 if node.type.kind is types.Bool else node.type.width
    mask = (1 << bit_width) - 1
    if isinstance(node, expr.Value):
        return int(node.value), max(1, int(node.value).bit_length())
    if isinstance(node, expr.Var):
        return {"bits": get_bits(node if node.standalone else node.var)}, bit_width
    if isinstance(node, expr.Index):
        target, num_bits = _import_with_width(node.target, get_bits)
        index, _ = _import_with_width(node.index, get_bits)
        if isinstance(node.target, expr.Var) and isinstance(index, int) and index < num_bits:
            return {"bits": [target["bits"][index]]}, 1
        return _make_node("bool", _make_node("&", _make_node(">>", target, index), 1)), 1
    if isinstance(node, expr.Cast):
        operand, num_bits = _import_with_width(node.operand, get_bits)
        if node.type.kind is types.Bool:
            return _make_node("bool", operand), 1
        return (_make_node("&", operand, mask) if num_bits > bit_width else operand), num_bits
    operator = _OPERATORS[node.op.name]
    children = [node.operand] if isinstance(node, expr.Unary) else [node.left, node.right]
    operands, bit_widths = zip(*(_import_with_width(child, get_bits) for child in children), strict=True)
    if node.type.kind is types.Bool:
        return _make_node("not" if operator == "~" else operator, *operands), 1
    num_bits = bit_widths[0] if operator in ("<<", ">>") else max(bit_widths)
    if operator in ("&", "|", "^", ">>") or num_bits == bit_width:
        return _make_node(operator, *operands), num_bits
    if num_bits < bit_width:
        return _make_node(operator, _make_node("&", operands[0], mask), *operands[1:]), bit_width
    return _make_node("&", _make_node(operator, *operands), mask), num_bits

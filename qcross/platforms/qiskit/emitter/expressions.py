"""Emits classical expressions, which Qiskit types as Bool or as Uint of some width."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

from qcross.program import Bit, Body, Compute, Expression, If, Read, Store, Switch, While
from qcross.program.classical import WORD_OPERATORS, get_bit_width

_FUNCTIONS = {
    "&": "bit_and", "|": "bit_or", "^": "bit_xor", "~": "bit_not", "<<": "shift_left", ">>": "shift_right",
    "+": "add", "-": "sub", "*": "mul", "==": "equal", "!=": "not_equal", "<": "less", "<=": "less_equal",
    ">": "greater", ">=": "greater_equal", "not": "logic_not", "and": "logic_and", "or": "logic_or",
}  # fmt: skip
_BOOL_OPERATORS = ("&", "|", "^", "~", "==", "!=")
BOOL = 0
"""The sentinel `width` of a Bool expression."""


class TypedSource(NamedTuple):
    source: str
    width: int


def _emit_cast(value: TypedSource, bit_width: int) -> TypedSource:
    if value.width == bit_width:
        return value
    type_source = f"types.Uint({bit_width})" if bit_width else "types.Bool()"
    return TypedSource(f"expr.cast({value.source}, {type_source})", bit_width)


def _emit_call(function: str, arguments: list[str], result_width: int) -> TypedSource:
    return TypedSource(f"expr.{function}({', '.join(arguments)})", result_width)


@dataclass(frozen=True)
class ExpressionEmitter:
    """`names` holds the source of each classical value that a circuit can reference directly."""

    names: Mapping[tuple[Bit, ...], TypedSource]

    def emit_condition(self, node: If | While) -> str:
        """Emit the condition of `node`. A comparison with a constant has a tuple syntax, which predates `expr`."""
        match None if "expr" in node.style else node.condition:
            case Read((bit,)) if self._is_clbits((bit,)):
                return f"({self.names[bit,].source}, 1)"
            case Compute("==", (Read(bits), int(value))) if self._is_clbits(bits) and value < 1 << len(bits):
                return f"({self.names[bits].source}, {value})"
        return self._lift_value(_emit_cast(self.emit_expression(node.condition), BOOL))

    def emit_subject(self, node: Switch) -> str:
        value = self.emit_expression(node.subject)
        return self._lift_value(value) if "expr" in node.style else value.source

    def emit_stores(self, node: Store) -> list[tuple[str, str]]:
        """Return the arguments of each `store` call. Bits that form no register need one call each."""
        target = self.names.get(node.bits)
        if target and target.width:
            if isinstance(node.value, int):
                return [(target.source, str(node.value % (1 << target.width)))]
            return [(target.source, _emit_cast(self.emit_expression(node.value), target.width).source)]
        targets = (self.names[bit,].source for bit in node.bits)
        return [(source, self._emit_bit(node.value, index)) for index, source in enumerate(targets)]

    def emit_expression(self, expression: Expression) -> TypedSource:
        if isinstance(expression, int):
            return TypedSource(f"expr.lift({expression})", get_bit_width(expression))
        if isinstance(expression, Read):
            return self.names.get(expression.bits) or self._concatenate_bits(expression.bits)
        operator, last_operand = expression.operator, expression.operands[-1]
        values = [self.emit_expression(operand) for operand in expression.operands]
        has_bit_constant = isinstance(last_operand, int) and last_operand < 2
        if operator in _BOOL_OPERATORS and values[0].width == BOOL and has_bit_constant:
            return _emit_call(_FUNCTIONS[operator], [values[0].source, str(bool(last_operand))], BOOL)
        if operator == "bool":
            return _emit_cast(values[0], BOOL)
        if operator in ("not", "and", "or"):
            return _emit_call(_FUNCTIONS[operator], [value.source for value in values], BOOL)
        is_shift = operator in ("<<", ">>")
        common_width = max(value.width for value in (values[:1] if is_shift else values))
        common_width = common_width or (BOOL if operator in _BOOL_OPERATORS else 1)
        bit_widths = [common_width, values[1].width or 1] if is_shift else [common_width] * len(values)
        arguments = [_emit_cast(value, width).source for value, width in zip(values, bit_widths, strict=True)]
        if len(values) == 2 and isinstance(expression.operands[1], int):  # Qiskit infers its type.
            arguments[1] = str(expression.operands[1])
        result_width = common_width if operator in WORD_OPERATORS else BOOL
        return _emit_call(_FUNCTIONS[operator], arguments, result_width)

    def _concatenate_bits(self, bits: tuple[Bit, ...]) -> TypedSource:
        low_bit, *high_bits = (_emit_cast(self.names[bit,], len(bits)).source for bit in bits)
        shifted_bits = [f"expr.shift_left({source}, {index})" for index, source in enumerate(high_bits, 1)]
        return TypedSource(reduce("expr.bit_or({}, {})".format, shifted_bits, low_bit), len(bits))

    def _emit_bit(self, expression: Expression, index: int) -> str:
        if isinstance(expression, int):
            return str(bool(expression >> index & 1))
        if index >= get_bit_width(expression):
            return "False"
        value = self.emit_expression(expression)
        return f"expr.index({value.source}, {index})" if value.width else value.source

    def _is_clbits(self, bits: tuple[Bit, ...]) -> bool:
        return bits in self.names and any(kind in self.names[bits].source for kind in (".clbits[", ".cregs["))

    def _lift_value(self, value: TypedSource) -> str:
        return value.source if value.source.startswith("expr.") else f"expr.lift({value.source})"


def is_constant_comparison(condition: Expression, registers: Container[tuple[Bit, ...]]) -> bool:
    """Return whether `condition` compares one bit, or one of `registers`, with an integer in its range."""
    match condition:
        case Compute("==", (Read(bits), int(value))):
            return (len(bits) == 1 or bits in registers) and value < 1 << len(bits)
    return False


def list_reachable_cases(node: Switch) -> list[tuple[list[int], Body]]:
    """Return the cases of `node` that Qiskit accepts: unique, in range and not after the default."""
    cases: list[tuple[list[int], Body]] = []
    seen_values: set[int] = set()
    for values, body in node.cases:
        if not values:
            return [*cases, ([], body)]
        unseen_values = (value for value in dict.fromkeys(values) if value not in seen_values)
        if new_values := [value for value in unseen_values if value < 1 << get_bit_width(node.subject)]:
            cases.append((new_values, body))
        seen_values.update(values)
    return cases

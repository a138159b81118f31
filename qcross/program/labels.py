"""Labels for diagrams. Numbers are rounded, so a label is not valid source code."""

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from qcross.program.angles import INFIX_OPERATORS, Angle, Formula, Symbol
from qcross.program.classical import Bit, Expression, Read, Register
from qcross.program.instructions import Modifier, Operation

Registers = Mapping[str, Register]


def format_name(name: str) -> str:
    return name if name.isprintable() else repr(name)


def format_angle(angle: Angle) -> str:
    if isinstance(angle, Symbol):
        return format_name(angle.name)
    if not isinstance(angle, Formula):
        return _format_number(angle)
    texts = [format_angle(operand) for operand in angle.operands]
    if angle.operator not in INFIX_OPERATORS and angle.operator != "neg":
        return f"{angle.operator}({', '.join(texts)})"
    texts = [f"({text})" if set(text) & set("+-*/") else text for text in texts]
    return f"-{texts[0]}" if angle.operator == "neg" else angle.operator.join(texts)


def _format_number(value: float) -> str:
    pi_multiple = Fraction(value / math.pi).limit_denominator(16) if abs(value) < 100 else Fraction(0)
    if not pi_multiple or not math.isclose(pi_multiple * math.pi, value, rel_tol=1e-15):
        # Use full precision near a multiple of pi: the small offset often triggers the finding.
        is_near_pi_multiple = math.isclose(pi_multiple * math.pi, value, rel_tol=1e-4)
        return f"{value:.15g}" if is_near_pi_multiple else f"{value:.4g}"
    factor = {1: "", -1: "-"}.get(pi_multiple.numerator, str(pi_multiple.numerator))
    return f"{factor}π" + (f"/{pi_multiple.denominator}" if pi_multiple.denominator > 1 else "")


def format_gate(name: str, node: Operation) -> str:
    arguments = [format_angle(angle) for angle in node.params]
    if isinstance(node.data, str):
        arguments.insert(0, format_name(node.data))
    elif node.name == "permutation":
        arguments = [f"{source.real:g}" for source in node.data]
    return name + (f"({', '.join(arguments)})" if arguments else "") + format_exponents(node.modifiers)


def format_exponents(modifiers: Sequence[Modifier]) -> str:
    """Format the inverse and power modifiers, innermost first."""
    templates = {"inverse": "†", "power": "^{:.4g}"}
    return "".join(templates.get(item.kind, "").format(item.exponent) for item in reversed(modifiers))


def format_bit(bit: Bit) -> str:
    return f"{format_name(bit[0])}[{bit[1]}]"


def format_bits(bits: tuple[Bit, ...], registers: Registers) -> str:
    if len(bits) == 1:
        return format_bit(bits[0])
    if bits and bits == registers[bits[0][0]].bits:
        return format_name(bits[0][0])
    return "{" + ", ".join(map(format_bit, bits)) + "}"


def format_expression(expression: Expression, registers: Registers, *, is_nested: bool = False) -> str:
    if isinstance(expression, int):
        return str(expression)
    if isinstance(expression, Read):
        record = "" if expression.record == -1 else f"@{expression.record}"
        return format_bits(expression.bits, registers) + record
    texts = [format_expression(operand, registers, is_nested=True) for operand in expression.operands]
    if len(texts) == 1:
        text = {"~": "~{}", "bool": "bool({})"}.get(expression.operator, expression.operator + " {}")
        text = text.format(texts[0])
    else:
        text = f" {expression.operator} ".join(texts)
    return f"({text})" if is_nested and expression.operator not in ("~", "bool") else text


def format_values(values: Iterable[int]) -> str:
    return ", ".join(map(str, values))

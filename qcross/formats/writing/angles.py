"""Formats an angle as one of many equivalent expressions."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from qcross.formats.errors import UnsupportedText
from qcross.formats.writing.options import DEFAULT_VARIANT, SyntaxOptions
from qcross.program import Angle, Formula, Symbol
from qcross.program.angles import INFIX_OPERATORS


class AngleTemplate(NamedTuple):
    """An expression that evaluates to `angle` when `{}` in `text` is replaced by `compute_operand(angle)`."""

    text: str
    compute_operand: Callable[[float], float]


ANGLE_TEMPLATES: Mapping[str, Mapping[str, AngleTemplate]] = {
    "signs": {
        "double": AngleTemplate("--{}", lambda x: x),
        "subtracted": AngleTemplate("1 - -{}", lambda x: x - 1),
        "leading": AngleTemplate("-1 + {}", lambda x: x + 1),
        "divisor": AngleTemplate("{} / -2 * 4", lambda x: -x / 2),
    },
    "unary_plus": {
        "leading": AngleTemplate("+{}", lambda x: x),
        "factor": AngleTemplate("2 * +{}", lambda x: x / 2),
    },
    "arithmetic": {
        "differences": AngleTemplate("{} - 1 - 2", lambda x: x + 3),
        "quotients": AngleTemplate("{} / 2 / 4", lambda x: 8 * x),
        "mixed": AngleTemplate("1 + {} / 4 * 2", lambda x: 2 * (x - 1)),
        "grouped": AngleTemplate("3 - (1 - ({}))", lambda x: x - 2),
        "ratio": AngleTemplate("1 / 2 * {}", lambda x: 2 * x),
    },
    "powers": {
        "square": AngleTemplate("{} * 2^2", lambda x: x / 4),
        "tower": AngleTemplate("{} * 2^1^2", lambda x: x / 2),
        "reciprocal": AngleTemplate("{} * 2.0^-1", lambda x: 2 * x),
        "negated": AngleTemplate("-2^2 + {}", lambda x: x + 4),
    },
    "functions": {
        "sin": AngleTemplate("{} + sin(0.5)", lambda x: x - math.sin(0.5)),
        "cos": AngleTemplate("{} * cos(1)", lambda x: x / math.cos(1)),
        "tan": AngleTemplate("{} - tan(-0.5)", lambda x: x - math.tan(0.5)),
        "exp": AngleTemplate("{} / exp(1)", lambda x: x * math.e),
        "log": AngleTemplate("{} + log(exp(2))", lambda x: x - 2),
        "sqrt": AngleTemplate("sqrt(1 + 3) * {}", lambda x: x / 2),
        "cis": AngleTemplate("{} * cis(0)", lambda x: x),
    },
    "constants": {
        "pi": AngleTemplate("pi * {}", lambda x: x / math.pi),
        "π": AngleTemplate("{} * π", lambda x: x / math.pi),
        "tau": AngleTemplate("{} * tau", lambda x: x / math.tau),
        "euler": AngleTemplate("{} * euler", lambda x: x / math.e),
        "i": AngleTemplate("{} * i * 2i", lambda x: -x / 2),
    },
}
"""Templates nest in option order. Only the operand is divided, so integer division never applies."""


def _add_decimal_point(text: str) -> str:
    """Add the decimal point that OpenQASM 2 requires in a real literal."""
    return text if "." in text else re.sub(r"(?=[eE])|$", ".0", text, count=1)


def _format_shifted_exponent(value: float) -> str:
    decimal_value = Decimal(repr(value))
    exponent = decimal_value.adjusted() - 1 if value else 0
    return _add_decimal_point(f"{decimal_value.scaleb(-exponent):f}E{exponent}")


def _format_real(value: float) -> str:
    return _add_decimal_point(repr(value))


NUMBER_FORMATTERS: Mapping[str, Callable[[float], str]] = {
    DEFAULT_VARIANT: _format_real,
    "integer": lambda value: str(int(value)) if value.is_integer() else _format_real(value),
    "exponent": lambda value: _add_decimal_point(f"{Decimal(repr(value)):e}"),
    "shifted": _format_shifted_exponent,
    "no-zero-before": lambda value: re.sub(r"^0\.", ".", _format_real(value)),
    "no-zero-after": lambda value: re.sub(r"\.0(?!\d)", ".", _format_real(value)),
    "padded": lambda value: f"0{Decimal(repr(value)):.25f}",
    "underscores": lambda value: re.sub(r"(?<=\d)(?=\d)", "_", _format_real(value), count=1),
}
"""Formatters for non-negative numbers, by variant."""

_ATOM_PATTERN = re.compile(r"%?[\w.]+([eE][-+]\d+)?(\[\d+\])?")


@dataclass(frozen=True)
class ExpressionFormatter:
    power_operator: str
    function_names: Mapping[str, str]
    """Maps the model's function names to the language's."""
    has_integer_division: bool = False

    def format_angle(self, angle: Angle, syntax: SyntaxOptions) -> str:
        if not isinstance(angle, float):
            return self._format_formula(angle, syntax)
        options = (option for option in ANGLE_TEMPLATES if syntax[option] != DEFAULT_VARIANT)
        templates = [ANGLE_TEMPLATES[option][syntax[option]] for option in options]
        for template in templates:
            angle = template.compute_operand(angle)
        needs_real = templates and self.has_integer_division and syntax["numbers"] == "integer"
        text = _format_number(angle, DEFAULT_VARIANT if needs_real else syntax["numbers"])
        for template in reversed(templates):
            source = re.sub(r"[a-z]+(?=\()", lambda name: self.function_names[name[0]], template.text)
            text = source.replace("^", self.power_operator).format(_add_parentheses(text))
        return text

    def _format_formula(self, angle: Angle | complex, syntax: SyntaxOptions) -> str:
        if isinstance(angle, Symbol):
            return angle.name
        if isinstance(angle, complex) and angle.imag:
            imaginary_text = f"{_format_number(abs(angle.imag))}i"
            real_text, sign = _format_number(angle.real), "-" if angle.imag < 0 else "+"
            return f"{real_text} {sign} {imaginary_text}" if angle.real else sign.strip("+") + imaginary_text
        if not isinstance(angle, Formula):
            return _format_number(float(angle.real))
        name, operands = angle.operator, [self._format_formula(operand, syntax) for operand in angle.operands]
        if name in syntax.unsupported or name not in {*INFIX_OPERATORS, *self.function_names, "neg"}:
            raise UnsupportedText(f"the operator or function {name!r} is unsupported")
        if name in self.function_names:
            return f"{self.function_names[name]}({operands[0]})"
        if name == "neg":
            return f"-{_add_parentheses(operands[0])}"
        left, right = map(_add_parentheses, operands)
        if self.has_integer_division and name in ("/", "**") and "." not in left + right:
            left = f"(1.0 * {left})"  # Both may be loop indices.
        return f"{left} {self.power_operator if name == '**' else name} {right}"

    def format_arguments(self, angles: tuple[Angle, ...], syntax: SyntaxOptions) -> str:
        return f"({', '.join(self.format_angle(angle, syntax) for angle in angles)})" if angles else ""

    def format_matrix_entry(self, value: Angle | complex) -> str:
        return self._format_formula(value, SyntaxOptions())


def _format_number(value: float, style: str = DEFAULT_VARIANT) -> str:
    return "-" * (value < 0) + NUMBER_FORMATTERS[style](abs(value))


def _add_parentheses(text: str) -> str:
    return text if _ATOM_PATTERN.fullmatch(text) else f"({text})"

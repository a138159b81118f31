"""Rendering of a platform's templates as Python source."""

import json
import math
import re
import zlib
from collections.abc import Iterable, Mapping, MutableMapping
from functools import cache
from typing import Any

import jinja2
import numpy as np
from numpy.typing import ArrayLike

from qcross.platforms.graphs import make_connected_graph
from qcross.platforms.platform import Platform
from qcross.program import Angle, Formula, Program, Symbol
from qcross.program.angles import INFIX_OPERATORS
from qcross.program.editing import rename_symbols
from qcross.program.features import is_odd_symbol_name


def render_template(platform: Platform, template: str, context: Mapping[str, Any]) -> str:
    return _compile_template(platform, template).render(context).strip()


def format_number(value: float) -> str:
    """Format `value`, as a multiple of pi if possible. The text evaluates to exactly the same float."""
    for denominator in (1, 2, 4, 8, 3):
        numerator = round(value * denominator / math.pi)
        if 0 < abs(numerator) <= 16 and numerator * math.pi / denominator == value:
            factor = {1: "", -1: "-"}.get(numerator, f"{numerator} * ")
            return f"{factor}pi" + (f" / {denominator}" if denominator > 1 else "")
    return repr(value)


def format_angle(angle: Angle, call_format: str = "{name}({arguments})") -> str:
    """Format `angle` as a Python expression. `call_format` is the SDK's syntax for a function such as sin."""
    if isinstance(angle, Symbol):
        return angle.name
    if not isinstance(angle, Formula):
        return format_number(angle)
    operands = [format_angle(operand, call_format) for operand in angle.operands]
    if angle.operator not in INFIX_OPERATORS and angle.operator != "neg":
        return call_format.format(name=angle.operator, arguments=", ".join(operands))
    operands = [
        text if text.replace(".", "").replace("_", "").isalnum() else f"({text})" for text in operands
    ]
    return f"-{operands[0]}" if angle.operator == "neg" else f" {angle.operator} ".join(operands)


def format_string(text: object) -> str:
    return json.dumps(text, ensure_ascii=False)


def get_symbol_variable(name: str) -> str:
    """Return the variable for the symbol `name`. An odd name may be invalid in Python, or shadow an import."""
    if not is_odd_symbol_name(name):
        return name
    suffix = re.sub(r"\W", "_", name, flags=re.ASCII)
    return f"symbol_{suffix}" if suffix == name else f"symbol_{suffix}_{zlib.crc32(ascii(name).encode()):x}"


def to_symbol_variables(program: Program) -> Program:
    """Rename each symbol of `program` to its variable, for an emitter that formats a symbol as its name."""
    symbols = program.symbols if "odd-symbol" in program.features else ()
    return rename_symbols(program, {symbol.name: get_symbol_variable(symbol.name) for symbol in symbols})


def format_array(values: ArrayLike, digits: int | None = None) -> str:
    """Format `values` as nested lists, rounded to `digits`."""
    array = np.asarray(values)
    if array.ndim:
        return "[" + ", ".join(format_array(subarray, digits) for subarray in array) + "]"
    value = complex(array if digits is None else array.round(digits)) + 0  # Adding zero clears -0.0.
    if value.imag == 0:
        return repr(value.real).removesuffix(".0")
    return repr(value).strip("()")


def to_square_matrix(elements: ArrayLike) -> Any:
    """Reshape an operation's `data` into a matrix."""
    array = np.asarray(elements)
    return array.reshape(math.isqrt(array.size), -1)


def _join_arguments(operands: Iterable[object]) -> str:
    return ", ".join(str(text) for text in operands if text != "")


class _Environment(jinja2.Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Return a dict, because every rendering copies the globals, and Jinja's default ChainMap is slow to copy."""
        return {**self.globals, **(d or {})}


@cache
def _compile_template(platform: Platform, template: str) -> jinja2.Template:
    return get_jinja_environment(platform).from_string(template)


@cache
def get_jinja_environment(platform: Platform) -> jinja2.Environment:
    jinja_environment = _Environment(
        loader=jinja2.FileSystemLoader(platform.template_directory),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    jinja_environment.filters.update(
        py=repr, number=format_number, array=format_array, square=to_square_matrix, arguments=_join_arguments
    )
    jinja_environment.filters.update(
        quote=format_string, variable=get_symbol_variable, to_symbol_variables=to_symbol_variables
    )
    jinja_environment.globals.update(make_connected_graph=make_connected_graph, **platform.template_globals)
    return jinja_environment

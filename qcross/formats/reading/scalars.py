import math
import struct
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

from qcross.formats.errors import InvalidText, UndefinedOperationError, UnsupportedText
from qcross.formats.reading.words import Integer, Word, shift_left, shift_right, to_truth_value, wrap_integer
from qcross.program import Angle, Formula, Symbol

MACHINE_WIDTH = 64
"""The width of an `int`, `uint`, `float` or `angle` whose declaration specifies none."""
_FLOAT_FORMATS = {16: "e", 32: "f"}
_MIN_SYMBOLIC_WIDTH = 32
"""A Formula cannot round, so it represents only types of at least this width."""
_WRAP_TOLERANCE = 1e-12
"""A symbolic angle within this distance below 2π wraps to zero, regardless of rounding errors."""

type Kind = Literal["bool", "bit", "int", "uint", "angle", "float", "complex", "duration"]


class ScalarType(NamedTuple):
    kind: Kind
    size: int | None = None

    @property
    def width(self) -> int:
        if self.size is not None:
            return self.size
        return 1 if self.kind in ("bool", "bit") else MACHINE_WIDTH

    @property
    def is_integral(self) -> bool:
        return self.kind in ("bool", "bit", "int", "uint")

    @property
    def has_bits(self) -> bool:
        return self.is_integral or self.kind == "angle"

    def __str__(self) -> str:
        return self.kind if self.size is None else f"{self.kind}[{self.size}]"


BOOL, BIT, INT, UINT = ScalarType("bool"), ScalarType("bit"), ScalarType("int"), ScalarType("uint")
FLOAT, COMPLEX, DURATION = ScalarType("float"), ScalarType("complex"), ScalarType("duration")


@dataclass(frozen=True)
class UnrepresentableValue:
    """A value that the reader cannot compute. It is an error only if it affects the circuit."""

    description: str


type Data = int | float | complex | Word | Symbol | Formula | UnrepresentableValue


class Scalar(NamedTuple):
    """A typed value.

    The `data` of an angle is its bit pattern, or radians if it is symbolic; a `Formula` is not yet reduced modulo
    2π. That of a duration is seconds. An integer is symbolic only if it depends on the index of a `For`.
    """

    type: ScalarType
    data: Data
    is_const: bool = False


class RuntimeValueRequired(Exception):
    """The statement can be lowered only for a known value of `word`, so the reader must branch on its bits."""

    def __init__(self, word: Word) -> None:
        self.word = word


def make_zero(scalar_type: ScalarType) -> Scalar:
    return Scalar(scalar_type, 0 if scalar_type.has_bits else 0j if scalar_type.kind == "complex" else 0.0)


def require_known_value(data: Data) -> int | float | complex:
    if isinstance(data, Word):
        raise RuntimeValueRequired(data)
    if isinstance(data, Symbol | Formula):
        raise UnsupportedText("a condition, index, exponent or integer operation uses a real `input`")
    if isinstance(data, UnrepresentableValue):
        raise UnsupportedText(f"the circuit depends on {data.description}")
    return data


def require_known_integer(data: Data) -> int:
    number = require_known_value(data)
    assert isinstance(number, int)
    return number


def get_integer(data: Data) -> Integer:
    """Return the data of a type that has bits, which must not be symbolic."""
    return data if isinstance(data, Word) else require_known_integer(data)


def to_real(value: Scalar, *, is_periodic: bool = False) -> Angle:
    """Return `value` as a float or a formula. With `is_periodic`, the caller ignores multiples of 2π."""
    data, kind = value.data, value.type.kind
    if kind in ("complex", "duration"):
        raise InvalidText(f"expected a real number, but found a {kind}")
    if isinstance(data, Formula) and kind == "angle" and not is_periodic:
        offset = math.pi - _WRAP_TOLERANCE
        operands = (data - offset,)
        return Formula("atan2", (Formula("sin", operands), Formula("cos", operands))) + offset
    if isinstance(data, float | Symbol | Formula):
        return data
    integer = require_known_integer(data)
    return integer / (1 << value.type.width) * math.tau if kind == "angle" else float(integer)


def check_symbolic_precision(scalar_type: ScalarType) -> None:
    if scalar_type.width < _MIN_SYMBOLIC_WIDTH:
        raise UnsupportedText(f"a value that depends on a real `input` is rounded to {scalar_type}")


def round_float(number: float, bit_width: int) -> float:
    """Round to the IEEE 754 format of `bit_width` bits."""
    if bit_width == MACHINE_WIDTH:
        return number
    if bit_width not in _FLOAT_FORMATS:
        raise UnsupportedText(f"float[{bit_width}] is not supported: the width must be 16, 32 or 64")
    return float(struct.unpack(_FLOAT_FORMATS[bit_width], struct.pack(_FLOAT_FORMATS[bit_width], number))[0])


def convert_scalar(value: Scalar, target: ScalarType) -> Scalar:
    """Apply a cast, or the implicit conversion of an assignment."""
    if value.type == target and target != INT:  # An `int` expression may be wider than an `int` variable.
        return value
    _check_conversion(value.type, target)
    data = value.data if isinstance(value.data, UnrepresentableValue) else _convert_data(value, target)
    return Scalar(target, data, value.is_const)


def _check_conversion(source: ScalarType, target: ScalarType) -> None:
    """Reject the conversions that the specification forbids and that have no unambiguous semantics."""
    kinds = source.kind, target.kind
    if (
        kinds.count("duration") == 1
        or kinds in (("angle", "int"), ("angle", "uint"))
        or (source.kind in ("float", "complex") and target.kind == "bit" and target != BIT)
        or (kinds == ("bit", "bit") and target != BIT and source.width > target.width)
        or (set(kinds) == {"angle", "bit"} and target != BIT and source.width != target.width)
    ):
        raise InvalidText(f"{source} cannot be converted to {target}")


def _convert_data(value: Scalar, target: ScalarType) -> Data:
    data, source = value.data, value.type
    if target.kind == "duration":
        return data
    if target in (BOOL, BIT):
        return to_truth_value(data) if isinstance(data, Word) else int(require_known_value(data) != 0)
    if target.kind == "complex":
        number = complex(require_known_value(data if source.kind == "complex" else to_real(value)))
        return complex(round_float(number.real, target.width), round_float(number.imag, target.width))
    if isinstance(data, complex):  # C99 discards the imaginary part.
        return _convert_data(Scalar(ScalarType("float", source.size), data.real), target)
    if isinstance(data, Symbol | Formula) and target.kind in ("float", "angle"):
        check_symbolic_precision(target)
    if target.kind == "float":
        real_part = to_real(value)
        return round_float(real_part, target.width) if isinstance(real_part, float) else real_part
    if target.kind == "angle":
        return _convert_to_angle(value, target.width)
    integer = math.trunc(data) if isinstance(data, float) else get_integer(data)
    return wrap_integer(integer, target.width, is_signed=target.kind == "int")


def _convert_to_angle(value: Scalar, bit_width: int) -> Data:
    data, source = value.data, value.type
    if isinstance(data, Symbol | Formula):
        return data + 0.0 if isinstance(data, Symbol) and source.kind != "angle" else data
    if source.kind == "bit":
        return data
    if source.kind == "angle":  # The specification allows truncation or rounding.
        pattern, padding = get_integer(data), bit_width - source.width
        return shift_left(pattern, padding) if padding >= 0 else shift_right(pattern, -padding)
    radians = require_known_value(to_real(value)).real
    if not math.isfinite(radians):
        raise UndefinedOperationError(f"{radians} cannot be converted to an angle", is_const=value.is_const)
    period = round_float(math.tau, source.width) if source.kind == "float" else math.tau
    return round(Fraction(radians / period) * (1 << bit_width)) % (1 << bit_width)

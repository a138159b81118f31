"""OpenQASM 3's operators, with C99's promotions and usual arithmetic conversions."""

import operator
from collections.abc import Callable, Iterator
from itertools import islice

from qcross.errors import TooLarge
from qcross.formats.errors import InvalidText, NonFiniteResultError, UndefinedOperationError
from qcross.formats.reading import scalars, words
from qcross.formats.reading.scalars import (
    BOOL,
    DURATION,
    FLOAT,
    INT,
    Scalar,
    ScalarType,
    UnrepresentableValue,
)
from qcross.formats.reading.words import Integer, Word
from qcross.limits import MAX_FORMULA_TERMS, MAX_WIRES
from qcross.program import Angle, Compute, Formula, Symbol
from qcross.program.angles import INFIX_OPERATORS
from qcross.program.classical import BOOLEAN_OPERATORS

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_BITWISE_OPERATORS = ("&", "|", "^")
_SHIFTS = ("<<", ">>")
_get_width = operator.attrgetter("width")


def apply_unary(name: str, operand: Scalar) -> Scalar:
    operand_type, data, is_const = operand
    if name == "!":
        return Scalar(BOOL, words.negate_truth_value(to_condition(operand)), is_const)
    if name == "~":
        if not operand_type.has_bits:
            raise InvalidText(f"~ is not defined for {operand_type}")
        if operand_type.kind == "int":
            return apply_binary("-", Scalar(INT, -1, True), operand)
        complement = words.compute_integer("^", scalars.get_integer(data), (1 << operand_type.width) - 1)
        return Scalar(operand_type, complement, is_const)
    if isinstance(data, float | complex) or (
        isinstance(data, Symbol | Formula) and operand_type.kind == "float"
    ):
        return Scalar(operand_type, -data, is_const)
    return apply_binary("*", operand, Scalar(INT, -1, True))


def to_condition(value: Scalar) -> Integer:
    return scalars.get_integer(scalars.convert_scalar(value, BOOL).data)


def apply_logical_operator(name: str, left: Integer, right: Integer) -> Integer:
    """Apply `&&` or `||` to truth values, where `left` alone does not determine the result."""
    if isinstance(left, int):
        return right
    if isinstance(right, int):
        return left if right == (name == "&&") else right
    return Word(Compute("and" if name == "&&" else "or", (left.expression, right.expression)), 1)


def apply_binary(name: str, left: Scalar, right: Scalar) -> Scalar:
    kinds = left.type.kind, right.type.kind
    if name in _SHIFTS or name in _BITWISE_OPERATORS:
        if not (left.type.has_bits and right.type.has_bits):
            raise _make_type_error(name, left, right)
        result = _shift_bits(name, left, right) if name in _SHIFTS else _combine_bits(name, left, right)
    elif "duration" in kinds:
        result = _compute_duration(name, left, right)
    elif "angle" in kinds:
        result = _compute_angle(name, left, right)
    elif left.type.is_integral and right.type.is_integral:
        result = _compute_integers(name, left, right)
    else:
        result = _compute_floats(name, left, right)
    return Scalar(result.type, result.data, left.is_const and right.is_const)


def make_formula(name: str, *operands: Angle) -> Formula:
    formula = Formula(name, operands)
    if any(islice(_iterate_terms(formula), MAX_FORMULA_TERMS, None)):
        raise TooLarge(f"an angle has more than {MAX_FORMULA_TERMS:,} terms")
    return formula


def evaluate_float(function: Callable[..., complex], name: str, num_bits: int, *operands: complex) -> complex:
    try:
        result = function(*operands)
    except (ArithmeticError, ValueError):
        raise NonFiniteResultError(f"{name} is not defined at {', '.join(map(str, operands))}") from None
    if isinstance(result, complex):
        return complex(scalars.round_float(result.real, num_bits), scalars.round_float(result.imag, num_bits))
    return scalars.round_float(float(result), num_bits)


def _iterate_terms(angle: Angle) -> Iterator[bool]:
    yield True
    for operand in angle.operands if isinstance(angle, Formula) else ():
        yield from _iterate_terms(operand)


def _make_type_error(name: str, left: Scalar, right: Scalar) -> InvalidText:
    return InvalidText(f"{name} is not defined for {left.type} and {right.type}")


def _promote_type(integer_type: ScalarType) -> ScalarType:
    if integer_type.width < scalars.MACHINE_WIDTH:
        return INT
    return ScalarType("uint", integer_type.size) if integer_type.kind == "bit" else integer_type


def _get_common_type(left: ScalarType, right: ScalarType) -> ScalarType:
    """Return the wider promoted type, or the unsigned one at equal widths."""
    promoted_types = _promote_type(left), _promote_type(right)
    return max(promoted_types, key=lambda type_: (type_.width, type_.kind == "uint", type_.size is not None))


def _get_register_type(left: Scalar, right: Scalar) -> ScalarType | None:
    """Return the widest `bit[n]` type if each operand is a register or a constant that fits. C99 has none."""
    register_types = [value.type for value in (left, right) if value.type.kind == "bit" and value.type.size]
    if not register_types:
        return None
    register_type = max(register_types, key=_get_width)
    for operand in (left, right):
        constant = operand.data if operand.type == INT and operand.is_const else None
        is_in_range = isinstance(constant, int) and 0 <= constant < 1 << register_type.width
        if operand.type not in register_types and not is_in_range:
            return None
    return register_type


def _wrap_to_type(value: Integer, result_type: ScalarType) -> Integer:
    """Wrap `value` to `result_type`. An unsized `int` stays exact, since C99 leaves overflow undefined."""
    if result_type == INT:
        return value
    return words.wrap_integer(value, result_type.width, is_signed=result_type.kind == "int")


def _check_bit_count(name: str, bit_count: int) -> None:
    if bit_count > MAX_WIRES:
        raise TooLarge(f"{name} produces an integer of more than {MAX_WIRES:,} bits")


def _compute_integers(name: str, left: Scalar, right: Scalar) -> Scalar:
    common_type = _get_register_type(left, right) or _get_common_type(left.type, right.type)
    is_symbolic = isinstance(left.data, Symbol | Formula) or isinstance(right.data, Symbol | Formula)
    if is_symbolic and common_type == INT and name in ("+", "-", "*"):
        return Scalar(INT, make_formula(name, scalars.to_real(left), scalars.to_real(right)))
    left_value, right_value = scalars.get_integer(left.data), scalars.get_integer(right.data)
    if name in _COMPARISONS and "bit" in (left.type.kind, right.type.kind):
        common_type = INT  # A register never equals an out-of-range constant.
    left_value, right_value = _wrap_to_type(left_value, common_type), _wrap_to_type(right_value, common_type)
    if name in _COMPARISONS:
        return Scalar(BOOL, words.compare_integers(name, left_value, right_value))
    if name == "**":
        base, exponent = scalars.require_known_integer(left_value), scalars.require_known_integer(right.data)
        if exponent < 0:
            return _compute_floats(name, Scalar(FLOAT, float(base)), right)
        _check_bit_count(name, (base.bit_length() - 1) * exponent)
        result: Integer = base**exponent
    elif name in ("/", "%"):
        result = _divide_integers(name, left_value, right_value, is_const=right.is_const)
    else:
        if name == "*":
            _check_bit_count(name, sum(words.get_common_format(x)[0] for x in (left_value, right_value)))
        result = words.compute_integer(name, left_value, right_value)
    return Scalar(common_type, _wrap_to_type(result, common_type))


def _divide_integers(name: str, dividend: Integer, divisor: Integer, *, is_const: bool) -> Integer:
    """Apply `/` or `%`. The quotient is truncated toward zero; the remainder has the sign of `dividend`."""
    if not (divisor := scalars.require_known_integer(divisor)):
        raise UndefinedOperationError(f"{name} is not defined at a divisor of 0", is_const=is_const)
    if isinstance(dividend, Word) and not dividend.is_signed and divisor > 0 and divisor.bit_count() == 1:
        operation = words.shift_right if name == "/" else words.wrap_integer
        return operation(dividend, divisor.bit_length() - 1)
    dividend = scalars.require_known_integer(dividend)
    quotient = abs(dividend) // abs(divisor) * (-1 if (dividend < 0) != (divisor < 0) else 1)
    return quotient if name == "/" else dividend - quotient * divisor


def _shift_bits(name: str, left: Scalar, right: Scalar) -> Scalar:
    """Apply `<<` or `>>`. A `bit`, `uint` or `angle` keeps its width, so overflowing bits are discarded."""
    if not right.type.is_integral:
        raise _make_type_error(name, left, right)
    result_type = _promote_type(left.type) if left.type.kind in ("int", "bool") else left.type
    value, distance = scalars.get_integer(left.data), scalars.require_known_integer(right.data)
    if distance < 0:
        message = f"{name} is not defined at the distance {distance}"
        raise UndefinedOperationError(message, is_const=right.is_const)
    if name == ">>":
        return Scalar(result_type, words.shift_right(value, distance))
    distance = distance if result_type == INT else min(distance, result_type.width)
    _check_bit_count(name, distance)
    return Scalar(result_type, _wrap_to_type(words.shift_left(value, distance), result_type))


def _combine_bits(name: str, left: Scalar, right: Scalar) -> Scalar:
    """Apply `&`, `|` or `^`. Unsigned operands of equal width keep that width."""
    kinds = {left.type.kind, right.type.kind}
    if kinds == {"angle"}:
        result_type = max(left.type, right.type, key=_get_width)
        left, right = scalars.convert_scalar(left, result_type), scalars.convert_scalar(right, result_type)
    elif kinds <= {"bit", "bool"} or ("int" not in kinds and left.type.width == right.type.width):
        result_type = max(left.type, right.type, key=lambda type_: (type_.width, type_.kind != "bit"))
    elif "angle" in kinds:
        raise _make_type_error(name, left, right)
    else:
        result_type = _get_register_type(left, right) or _get_common_type(left.type, right.type)
    result = words.compute_integer(name, scalars.get_integer(left.data), scalars.get_integer(right.data))
    return Scalar(result_type, _wrap_to_type(result, result_type))


def _compute_floats(name: str, left: Scalar, right: Scalar) -> Scalar:
    common_type = left.type
    if right.type != common_type:
        types = [operand.type for operand in (left, right) if not operand.type.is_integral]
        size = max(types, key=_get_width).size
        common_type = ScalarType("complex" if "complex" in (item.kind for item in types) else "float", size)
        left, right = scalars.convert_scalar(left, common_type), scalars.convert_scalar(right, common_type)
    is_complex = common_type.kind == "complex"
    if name == "%" or (is_complex and name in _COMPARISONS[2:]):
        raise _make_type_error(name, left, right)
    if name in _COMPARISONS:
        numbers = scalars.require_known_value(left.data), scalars.require_known_value(right.data)
        return Scalar(BOOL, int(BOOLEAN_OPERATORS[name](*numbers)))
    if isinstance(left.data, float | complex) and isinstance(right.data, float | complex):
        function = operator.pow if is_complex and name == "**" else INFIX_OPERATORS[name]
        return Scalar(common_type, evaluate_float(function, name, common_type.width, left.data, right.data))
    for data in (left.data, right.data):
        if isinstance(data, UnrepresentableValue):
            return Scalar(common_type, data)
    scalars.check_symbolic_precision(common_type)
    return Scalar(common_type, make_formula(name, scalars.to_real(left), scalars.to_real(right)))


def _compute_angle(name: str, left: Scalar, right: Scalar) -> Scalar:
    """Apply `name` to the unsigned bit patterns if angle arithmetic defines it, and otherwise to radians."""
    angle_type = max((value.type for value in (left, right) if value.type.kind == "angle"), key=_get_width)
    is_symbolic = isinstance(left.data, Symbol | Formula) or isinstance(right.data, Symbol | Formula)
    is_scaling = right.type.is_integral or (name == "*" and left.type.is_integral)
    is_ratio = name == "/" and left.type.kind == right.type.kind
    if name in ("+", "-", *_COMPARISONS) or is_ratio:
        left, right = scalars.convert_scalar(left, angle_type), scalars.convert_scalar(right, angle_type)
    elif name not in ("*", "/") or not is_scaling:
        return _compute_floats(name, *(scalars.convert_scalar(operand, FLOAT) for operand in (left, right)))
    if is_symbolic and not is_ratio and name not in _COMPARISONS:
        if name == "/":
            scalars.require_known_value(right.data)
            scalars.check_symbolic_precision(angle_type)
        operands = (scalars.to_real(operand, is_periodic=name != "/") for operand in (left, right))
        return Scalar(angle_type, make_formula(name, *operands))
    left_value, right_value = scalars.get_integer(left.data), scalars.get_integer(right.data)
    if name in _COMPARISONS:
        return Scalar(BOOL, words.compare_integers(name, left_value, right_value))
    if name == "/":
        result = _divide_integers(name, left_value, right_value, is_const=right.is_const)
    else:
        result = words.compute_integer(name, left_value, right_value)
    result_type = ScalarType("uint", angle_type.size) if is_ratio else angle_type
    return Scalar(result_type, _wrap_to_type(result, result_type))


def _compute_duration(name: str, left: Scalar, right: Scalar) -> Scalar:
    is_duration = left.type == DURATION, right.type == DURATION
    if not (name != "*" if all(is_duration) else name == "*" or (name == "/" and is_duration[0])):
        raise _make_type_error(name, left, right)
    result_type = BOOL if name in _COMPARISONS else FLOAT if name == "/" and all(is_duration) else DURATION
    operands: list[scalars.Data] = [left.data, right.data]
    if not all(isinstance(operand, int | float) for operand in operands):
        return Scalar(result_type, UnrepresentableValue("a target-dependent duration"))
    floats = (Scalar(FLOAT, float(scalars.require_known_value(operand).real)) for operand in operands)
    return Scalar(result_type, _compute_floats(name, *floats).data)

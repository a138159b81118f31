"""Exact integer arithmetic on values that depend on measurements, in the Program model's unsigned expressions.

Each result is as narrow as its range allows, so that a translation expands as few bits as possible.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from qcross.errors import TooLarge
from qcross.limits import MAX_FORMULA_TERMS
from qcross.program import Compute, Expression, Read
from qcross.program.classical import OPERATORS, get_bit_width, walk_expression


@dataclass(frozen=True)
class Word:
    """An integer known only at run time. `expression` is below 2**`size`, in two's complement if `is_signed`."""

    expression: Expression
    size: int
    is_signed: bool = False


type Integer = int | Word


def _get_format(value: Integer) -> tuple[int, bool]:
    if isinstance(value, Word):
        return value.size, value.is_signed
    return ((~value).bit_length() + 1, True) if value < 0 else (max(1, value.bit_length()), False)


def get_common_format(*values: Integer) -> tuple[int, bool]:
    """Return the smallest size and signedness that can represent all of `values`."""
    formats = list(map(_get_format, values))
    any_signed = any(is_signed for _, is_signed in formats)
    return max(bit_width + (any_signed and not is_signed) for bit_width, is_signed in formats), any_signed


def to_bit_pattern(value: Integer, bit_width: int) -> Expression:
    """Return `value` modulo 2**`bit_width`."""
    if isinstance(value, int):
        return value % (1 << bit_width)
    if bit_width < value.size:
        return _truncate_expression(value.expression, bit_width)
    if bit_width == value.size or not value.is_signed:
        return value.expression
    sign_bit = 1 << (value.size - 1)
    return _compute_modulo("-", bit_width, Compute("^", (value.expression, sign_bit)), sign_bit)


def wrap_integer(value: Integer, bit_width: int, *, is_signed: bool = False) -> Integer:
    """Return the integer of that format whose low `bit_width` bits equal those of `value`."""
    if isinstance(value, int):
        offset = is_signed << bit_width >> 1
        return (value + offset) % (1 << bit_width) - offset
    if value.is_signed <= is_signed and value.size + (is_signed and not value.is_signed) <= bit_width:
        return value
    return Word(to_bit_pattern(value, bit_width), bit_width, is_signed) if bit_width else 0


def compute_integer(operator: str, left: Integer, right: Integer) -> Integer:
    """Apply one of `+ - * & | ^` without overflow."""
    if isinstance(left, int) and isinstance(right, int):
        return OPERATORS[operator](left, right)
    if operator in "+|^" and 0 in (left, right):
        return left or right
    bit_width, is_signed = get_common_format(left, right)
    formats = _get_format(left), _get_format(right)
    if operator in "+-":
        bit_width, is_signed = bit_width + 1, is_signed or operator == "-"
    elif operator == "*":
        bit_width = formats[0][0] + formats[1][0]
    elif operator == "&" and (unsigned_sizes := [num_bits for num_bits, has_sign in formats if not has_sign]):
        bit_width, is_signed = min(unsigned_sizes), False
    patterns = to_bit_pattern(left, bit_width), to_bit_pattern(right, bit_width)
    if operator in "+-*":
        return Word(_compute_modulo(operator, bit_width, *patterns), bit_width, is_signed)
    return Word(Compute(operator, patterns), bit_width, is_signed)


def compare_integers(operator: str, left: Integer, right: Integer) -> Integer:
    if isinstance(left, int) and isinstance(right, int):
        return int(OPERATORS[operator](left, right))
    bit_width, is_signed = get_common_format(left, right)
    patterns = [to_bit_pattern(operand, bit_width) for operand in (left, right)]
    if is_signed and operator not in ("==", "!="):  # Flipping the sign bit gives the unsigned order.
        sign_bit = 1 << (bit_width - 1)
        patterns = [x ^ sign_bit if isinstance(x, int) else Compute("^", (x, sign_bit)) for x in patterns]
    return Word(Compute(operator, tuple(patterns)), 1)


def to_truth_value(value: Integer) -> Integer:
    if isinstance(value, int):
        return int(value != 0)
    return Word(value.expression if value.size == 1 else Compute("bool", (value.expression,)), 1)


def negate_truth_value(value: Integer) -> Integer:
    return int(not value) if isinstance(value, int) else Word(Compute("not", (value.expression,)), 1)


def shift_left(value: Integer, distance: int) -> Integer:
    if isinstance(value, int):
        return value << distance
    if not distance:
        return value
    bit_width = value.size + distance
    return Word(_compute_modulo("<<", bit_width, value.expression, distance), bit_width, value.is_signed)


def shift_right(value: Integer, distance: int) -> Integer:
    """Shift `value` arithmetically, preserving its sign."""
    if isinstance(value, int):
        return value >> distance
    if distance >= value.size and not value.is_signed:
        return 0
    if not (distance := min(distance, value.size - 1)):
        return value
    source = value.expression
    result = Read(source.bits[distance:]) if isinstance(source, Read) else Compute(">>", (source, distance))
    return Word(result, value.size - distance, value.is_signed)


def select_bits(value: Integer, indices: Sequence[int]) -> Integer:
    """Return the unsigned integer whose bit k is bit `indices[k]` of `value`."""
    if isinstance(value, Word) and isinstance(value.expression, Read) and max(indices) < value.size:
        return Word(Read(tuple(value.expression.bits[index] for index in indices)), len(indices))
    bits = (wrap_integer(shift_right(value, index), 1) for index in indices)
    return reduce_integers("|", [shift_left(bit, distance) for distance, bit in enumerate(bits)])


def reduce_integers(operator: str, values: Sequence[Integer]) -> Integer:
    """Combine `values` in a balanced tree. They may repeat one operand, so the result's term count is limited."""
    if len(values) == 1:
        return values[0]
    pivot = len(values) // 2
    left, right = reduce_integers(operator, values[:pivot]), reduce_integers(operator, values[pivot:])
    result = compute_integer(operator, left, right)
    terms = walk_expression(result.expression if isinstance(result, Word) else result)
    if list(islice(terms, MAX_FORMULA_TERMS, MAX_FORMULA_TERMS + 1)):
        raise TooLarge(f"an expression has more than {MAX_FORMULA_TERMS:,} terms")
    return result


def _truncate_expression(expression: Expression, bit_width: int) -> Expression:
    if isinstance(expression, Read):
        return Read(expression.bits[:bit_width])
    return Compute("&", (expression, (1 << bit_width) - 1))


def _compute_modulo(operator: str, bit_width: int, left: Expression, right: Expression) -> Expression:
    """Apply `operator` modulo 2**`bit_width`. A mask widens `left` if needed: `Compute` wraps at operand width."""
    if get_bit_width(Compute(operator, (left, right))) < bit_width:
        left = Compute("&", (left, (1 << bit_width) - 1))
    result = Compute(operator, (left, right))
    return _truncate_expression(result, bit_width) if get_bit_width(result) > bit_width else result

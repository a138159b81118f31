import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from qcross.formats.errors import InvalidText, UndefinedOperationError, UnsupportedText
from qcross.formats.reading.scalars import BIT, Scalar, ScalarType, get_integer
from qcross.formats.reading.values import Array, Qubits, Value, Variable
from qcross.formats.reading.words import select_bits
from qcross.limits import check_wire_count


@dataclass(frozen=True)
class Slice:
    """A range that includes its end. None is an omitted bound."""

    start: int | None
    step: int
    end: int | None


type Selector = int | Slice | list[int]


def make_inclusive_range(start: int, step: int, end: int) -> range:
    return range(start, end + (1 if step > 0 else -1), step)


def index_value(value: Value, selectors: Sequence[Selector], *, is_const: bool) -> Value:
    """Index `value`. `is_const` is true if all `selectors` are compile-time constants."""
    if isinstance(value, Array):
        return _index_array(value, selectors, is_const)
    if len(selectors) != 1:
        raise InvalidText(f"a register takes one index (found {len(selectors)})")
    (selector,) = selectors
    is_slice = not isinstance(selector, int)
    if isinstance(value, Qubits) and value.is_register:
        indices = _resolve_selector(selector, len(value.indices), is_const)
    elif isinstance(value, Variable | Scalar) and value.type.has_bits and value.type.kind != "bool":
        indices = _resolve_selector(selector, value.type.width, is_const)
        if not indices and value.type.kind != "bit" and isinstance(selector, Slice) and selector.step == 1:
            raise UnsupportedText("a descending bit slice without a step is ambiguous in the specification")
    else:
        raise InvalidText("only a register, an integer, an angle or an array can be indexed")
    if not indices:
        raise UndefinedOperationError("a register is indexed by an empty range", is_const=is_const)
    if isinstance(value, Qubits):
        return Qubits(tuple(value.indices[index] for index in indices), is_slice)
    result_type = ScalarType("bit", len(indices)) if is_slice else BIT
    if isinstance(value, Variable):
        return Variable(result_type, "", tuple(value.bits[index] for index in indices), value.is_readonly)
    return Scalar(result_type, select_bits(get_integer(value.data), indices), value.is_const and is_const)


def concatenate_values(left: Value, right: Value) -> Value:
    match left, right:
        case Qubits(), Qubits():
            _check_disjoint(left.indices, right.indices)
            return Qubits(left.indices + right.indices)
        case Variable(type=ScalarType("bit")), Variable(type=ScalarType("bit")):
            _check_disjoint(left.bits, right.bits)
            bits = left.bits + right.bits
            return Variable(ScalarType("bit", len(bits)), "", bits, left.is_readonly or right.is_readonly)
        case Array(), Array() if (left.element_type, left.shape[1:]) == (right.element_type, right.shape[1:]):
            check_wire_count(len(left.elements) + len(right.elements))
            shape = (left.shape[0] + right.shape[0], *left.shape[1:])
            return Array(left.element_type, shape, left.elements + right.elements)
    if isinstance(left, Scalar) or isinstance(right, Scalar):
        raise UnsupportedText("++ is applied to a constant or a computed value")
    raise InvalidText("++ needs two registers or two arrays of the same type")


def _check_disjoint(left: Sequence[object], right: Sequence[object]) -> None:
    if not set(left).isdisjoint(right):
        raise InvalidText(f"a register is joined to a part of itself (overlap: {set(left) & set(right)})")


def _resolve_selector(selector: Selector, axis_length: int, is_const: bool) -> Sequence[int]:
    """Return the selected indices, each from 0 to `axis_length` - 1."""
    if isinstance(selector, Slice):
        return _resolve_slice(selector, axis_length, is_const)
    indices = [selector] if isinstance(selector, int) else selector
    for index in indices:
        if not -axis_length <= index < axis_length:
            raise _make_range_error(index, axis_length, is_const)
    return [index % axis_length for index in indices]


def _resolve_slice(selector: Slice, axis_length: int, is_const: bool) -> Sequence[int]:
    """Return the indices that `selector` selects. Its end may be out of range if the step skips it."""
    default_start, default_end = (0, -1) if selector.step > 0 else (-1, 0)
    start = default_start if selector.start is None else selector.start
    end = default_end if selector.end is None else selector.end
    start_index, end_index = (bound + axis_length if bound < 0 else bound for bound in (start, end))
    if axis_length and not -axis_length <= start < axis_length:
        raise _make_range_error(start, axis_length, is_const)
    if indices := make_inclusive_range(start_index, selector.step, end_index):
        if not 0 <= indices[-1] < axis_length:
            raise _make_range_error(indices[-1] - axis_length * (indices[-1] < 0), axis_length, is_const)
        return indices
    # A range such as -1:0 crosses zero, and is the set {-1, 0}.
    crossing_indices = make_inclusive_range(start, selector.step, end)[: 2 * axis_length + 1]
    return _resolve_selector(list(crossing_indices), axis_length, is_const)


def _make_range_error(index: int, axis_length: int, is_const: bool) -> UndefinedOperationError:
    message = f"the index {index} is outside a register or array of size {axis_length}"
    return UndefinedOperationError(message, is_const=is_const)


def _index_array(array: Array, selectors: Sequence[Selector], is_const: bool) -> Value:
    if len(selectors) > len(array.shape):
        raise InvalidText(f"an array of {len(array.shape)} dimensions is given {len(selectors)} indices")
    if any(isinstance(selector, list) for selector in selectors):
        raise InvalidText(f"an array cannot be indexed by a set (selectors={selectors})")
    selectors = [*selectors, *[Slice(None, 1, None)] * (len(array.shape) - len(selectors))]
    axes = [_resolve_selector(*pair, is_const) for pair in zip(selectors, array.shape, strict=True)]
    strides = [math.prod(array.shape[axis + 1 :]) for axis in range(len(array.shape))]
    elements = tuple(array.elements[int(math.sumprod(indices, strides))] for indices in product(*axes))
    shape = tuple(len(axis) for axis, item in zip(axes, selectors, strict=True) if isinstance(item, Slice))
    return Array(array.element_type, shape, elements) if shape else elements[0]

import cmath
import math
from collections.abc import Callable, Mapping, Sequence

from qcross.formats.errors import InvalidText
from qcross.formats.reading import scalars, words
from qcross.formats.reading.operators import apply_binary, evaluate_float, make_formula
from qcross.formats.reading.scalars import COMPLEX, FLOAT, UINT, Scalar, ScalarType
from qcross.program.angles import FUNCTIONS

_REAL_FUNCTIONS: Mapping[str, Callable[..., float]] = {
    **{name: FUNCTIONS[name] for name in ("sin", "cos", "tan", "exp", "log", "sqrt")},
    "arcsin": math.asin,
    "arccos": math.acos,
    "arctan": math.atan,
    "ceiling": math.ceil,
    "floor": math.floor,
    "mod": math.fmod,
}
_COMPLEX_FUNCTIONS: Mapping[str, Callable[..., complex]] = {"exp": cmath.exp, "sqrt": cmath.sqrt}
ARGUMENT_COUNTS: Mapping[str, int] = {
    **dict.fromkeys((*_REAL_FUNCTIONS, "popcount", "real", "imag"), 1),
    **dict.fromkeys(("mod", "rotl", "rotr"), 2),
}


def call_builtin(name: str, arguments: Sequence[Scalar]) -> Scalar:
    if len(arguments) != ARGUMENT_COUNTS[name]:
        raise InvalidText(f"{name} takes {ARGUMENT_COUNTS[name]} arguments, not {len(arguments)}")
    operand = arguments[0]
    if name in ("popcount", "rotl", "rotr"):
        result = _call_bit_function(name, arguments)
    elif name == "mod" and all(argument.type.is_integral for argument in arguments):
        result = apply_binary("%", *arguments)
    elif name in ("real", "imag"):
        value = operand if operand.type.kind == "complex" else scalars.convert_scalar(operand, COMPLEX)
        component = getattr(scalars.require_known_value(value.data), name)
        result = Scalar(ScalarType("float", value.type.size), component)
    elif operand.type.kind == "complex" and name in _COMPLEX_FUNCTIONS:
        number = scalars.require_known_value(operand.data)
        number = evaluate_float(_COMPLEX_FUNCTIONS[name], name, operand.type.width, number)
        result = Scalar(operand.type, number)
    else:
        result = _call_real_function(name, arguments)
    return result._replace(is_const=all(argument.is_const for argument in arguments))


def _call_bit_function(name: str, arguments: Sequence[Scalar]) -> Scalar:
    value_type = arguments[0].type
    if not (value_type.has_bits and all(argument.type.is_integral for argument in arguments[1:])):
        type_names = ", ".join(str(argument.type) for argument in arguments)
        raise InvalidText(f"{name} is not defined for {type_names}")
    bit_width = value_type.width
    pattern = words.wrap_integer(scalars.get_integer(arguments[0].data), bit_width)
    if name == "popcount":
        if isinstance(pattern, int):
            return Scalar(UINT, pattern.bit_count())
        bits = [words.select_bits(pattern, [index]) for index in range(pattern.size)]
        return Scalar(UINT, words.reduce_integers("+", bits))
    direction = 1 if name == "rotl" else -1
    distance = scalars.require_known_integer(arguments[1].data) * direction % max(1, bit_width)
    shifted_patterns = [words.shift_left(pattern, distance), words.shift_right(pattern, bit_width - distance)]
    rotation = words.reduce_integers("|", shifted_patterns)
    return Scalar(value_type, words.wrap_integer(rotation, bit_width, is_signed=value_type.kind == "int"))


def _call_real_function(name: str, arguments: Sequence[Scalar]) -> Scalar:
    reals = [scalars.to_real(argument, is_periodic=name in ("sin", "cos", "tan")) for argument in arguments]
    if isinstance(argument := reals[0], float) or name in ("ceiling", "floor", "mod"):
        numbers = map(scalars.require_known_value, reals)
        return Scalar(FLOAT, evaluate_float(_REAL_FUNCTIONS[name], name, FLOAT.width, *numbers))
    if name in ("arcsin", "arccos"):
        complement = make_formula("sqrt", 1.0 - argument * argument)
        operands = (argument, complement) if name == "arcsin" else (complement, argument)
        return Scalar(FLOAT, make_formula("atan2", *operands))
    return Scalar(FLOAT, make_formula("atan" if name == "arctan" else name, argument))

import cmath
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from qcross.errors import TooLarge
from qcross.formats.errors import InvalidText
from qcross.formats.quil.syntax import Expression, Reference, make_unsupported_error
from qcross.limits import MAX_FORMULA_TERMS, MAX_NESTING_DEPTH, NESTING_LIMIT_MESSAGE

_INFIX = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "**": operator.pow}
_FUNCTIONS: dict[str, Callable[[complex], complex]] = {
    "neg": lambda value: 0 - value,
    "sin": cmath.sin,
    "cos": cmath.cos,
    "exp": cmath.exp,
    "sqrt": cmath.sqrt,
    "cis": lambda value: cmath.exp(1j * value),
}
_LEAF_KINDS = ("number", "parameter", "memory")
_IMAGINARY_TOLERANCE = 1e-9
_TERM_LIMIT_MESSAGE = f"an expression has more than {MAX_FORMULA_TERMS:,} terms"


class Value(NamedTuple):
    """An expression's numeric value and its serialized Program angle."""

    number: complex | None
    """None if it depends on an input that may be bound later."""
    angle: Any
    """A float, or the data of a Symbol or a Formula."""
    term_count: int = 1
    depth: int = 0

    def get_angle(self) -> Any:
        number = self.number
        if number is not None and (not cmath.isfinite(number) or abs(number.imag) > _IMAGINARY_TOLERANCE):
            raise InvalidText(f"An angle comes to {number}.")
        return self.angle

    def get_number(self, usage: str) -> complex:
        if self.number is None:
            raise make_unsupported_error(f"{usage} that depends on uninitialized REAL memory")
        return self.number


MemoryReader = Callable[[Reference], Value]
Scope = Mapping[str, Value]


def make_constant(number: complex) -> Value:
    # Adding zero clears a negative zero, which would select the other side of sqrt's branch cut.
    return Value(complex(number.real, number.imag + 0.0), float(number.real))


def apply_operator(name: str, *operands: Value) -> Value:
    numbers = [operand.number for operand in operands if operand.number is not None]
    is_complex = name == "cis" or any(number.imag for number in numbers)
    formula = {"operator": name, "operands": [operand.angle for operand in operands]}
    term_count = 1 + sum(operand.term_count for operand in operands)
    depth = 1 + max(operand.depth for operand in operands)
    is_too_large = term_count > MAX_FORMULA_TERMS or depth > MAX_NESTING_DEPTH
    if len(numbers) < len(operands):
        if is_complex:
            raise make_unsupported_error("complex arithmetic on REAL memory")
        if is_too_large:
            raise TooLarge(NESTING_LIMIT_MESSAGE if depth > MAX_NESTING_DEPTH else _TERM_LIMIT_MESSAGE)
        return Value(None, formula, term_count, depth)
    function: Callable[..., complex] = _INFIX.get(name) or _FUNCTIONS[name]
    try:
        constant = make_constant(function(*numbers))
    except (ArithmeticError, ValueError) as error:
        raise InvalidText(f"An expression has no value: {error}.") from None
    is_literal = name in (*_INFIX, "neg") and all(isinstance(term.angle, float) for term in operands)
    if is_literal or is_complex or is_too_large or constant.get_number(name).imag:
        return constant
    return Value(constant.number, formula, term_count, depth)


def evaluate_expression(expression: Expression, scope: Scope, read_memory: MemoryReader) -> Value:
    """Evaluate `expression` with the formal parameters in `scope`, iterating over chains of infix operators."""
    infix_nodes = []
    while expression[0] in _INFIX:
        infix_nodes.append(expression)
        expression = expression[1]
    value = _evaluate_term(expression, scope, read_memory)
    for name, _, right in reversed(infix_nodes):
        value = apply_operator(name, value, evaluate_expression(right, scope, read_memory))
    return value


def _evaluate_term(expression: Expression, scope: Scope, read_memory: MemoryReader) -> Value:
    kind, *operands = expression
    if kind == "number":
        return make_constant(complex(*operands))
    if kind == "memory":
        return read_memory(Reference(*operands))
    if kind == "parameter":
        if operands[0] not in scope:
            raise InvalidText(f"An expression uses %{operands[0]}, which nothing defines.")
        return scope[operands[0]]
    name = kind.removesuffix("()")
    if name not in _FUNCTIONS or kind == "neg()":  # The specification does not list the functions.
        raise make_unsupported_error(f"the function {name}")
    if len(operands) != 1:
        raise InvalidText(f"The function {name} takes 1 argument, not {len(operands)}.")
    return apply_operator(name, evaluate_expression(operands[0], scope, read_memory))


def iterate_leaves(expression: Expression) -> Iterator[Expression]:
    stack = [expression]
    while stack:
        if (node := stack.pop())[0] in _LEAF_KINDS:
            yield node
        else:
            stack += node[1:]


def replace_leaves(expression: Expression, replace: Callable[[Expression], Expression]) -> Expression:
    def rebuild_node(node: Expression) -> Expression:
        return replace(node) if node[0] in _LEAF_KINDS else (node[0], *map(rebuild_node, node[1:]))

    result = rebuild_node(expression)
    if any(index >= MAX_FORMULA_TERMS for index, _ in enumerate(iterate_leaves(result))):
        raise TooLarge(_TERM_LIMIT_MESSAGE)
    return result


def match_formals(name: str, parameters: tuple[str, ...], arguments: Sequence[Any]) -> dict[str, Any]:
    if len(parameters) != len(arguments):
        raise InvalidText(f"{name} is defined for {list(parameters)}, but is given {len(arguments)} of them.")
    return dict(zip(parameters, arguments, strict=True))

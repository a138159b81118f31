import math
from collections.abc import Callable, Mapping
from itertools import product

from openqasm3 import ast

from qcross.formats.errors import InvalidText, UnsupportedText
from qcross.formats.reading import expressions, scalars
from qcross.formats.reading.assignments import assign_expression
from qcross.formats.reading.branching import execute_specialized
from qcross.formats.reading.scalars import Scalar, ScalarType
from qcross.formats.reading.scope import Scope
from qcross.formats.reading.storage import KnownBits
from qcross.formats.reading.values import Array, Qubits, Variable
from qcross.limits import check_wire_count
from qcross.program import Symbol

_MAX_DIMENSIONS = 7
type _Allocator = Callable[[str, ScalarType], Variable]


def declare_variable(node: ast.ClassicalDeclaration, scope: Scope) -> list[Variable]:
    """Return the variable, or the elements of the array. Without an initializer, the value is zero."""
    name, storage = node.identifier.name, scope.storage
    if scope.is_global:
        target, variables = _allocate_global(node, scope, storage.allocate_variable)
    else:
        target = scope.allocate_local(node, name, expressions.evaluate_type(node.type, scope))
        variables = [target]
    if (initializer := node.init_expression) is not None:
        execute_specialized(lambda: assign_expression(target, initializer, scope), scope)
    elif scope.is_global and isinstance(node.type, ast.BitType):
        # The register starts at zero in the Program too. It is marked unknown to preserve branches on it.
        storage.record_write(variables[0], KnownBits(0, 0))
    else:
        for variable in variables:
            is_stretch = isinstance(node.type, ast.StretchType)
            value = expressions.TARGET_DURATION if is_stretch else scalars.make_zero(variable.type)
            storage.assign_value(variable, value)
    scope.declare_name(name, target)
    return variables


def declare_constant(node: ast.ConstantDeclaration, scope: Scope) -> None:
    constant_type = expressions.evaluate_type(node.type, scope)
    value = expressions.evaluate_constant(node.init_expression, scope)
    if value.type.kind in ("float", "complex") and constant_type.kind in ("int", "uint"):
        raise InvalidText(f"const {value.type} cannot be promoted to const {constant_type} without a cast")
    scope.declare_name(node.identifier.name, scalars.convert_scalar(value, constant_type))


def declare_alias(node: ast.AliasStatement, scope: Scope) -> None:
    try:
        value = expressions.evaluate_expression(node.value, scope)
    except scalars.RuntimeValueRequired:
        raise UnsupportedText(f"the index in `let {node.target.name}` depends on a measurement") from None
    if not isinstance(value, Qubits | Variable | Array | Scalar):
        raise InvalidText(f"only qubits and classical values can have an alias ({node.target.name})")
    if isinstance(value, Scalar) and not value.is_const:
        raise UnsupportedText(f"`let {node.target.name}` refers to a computed value")
    scope.declare_name(node.target.name, value)


def declare_input(node: ast.IODeclaration, values: Mapping[str, float], scope: Scope) -> list[str]:
    """Declare a real input as a Symbol. Bind other inputs to `values`, and return the bound names."""

    def allocate_input(name: str, input_type: ScalarType) -> Variable:
        variable = scope.storage.allocate_variable(name, input_type)
        if input_type.kind in ("float", "angle"):
            value = Scalar(input_type, Symbol(name, float(values.get(name, 0.0))))
        elif input_type.kind == "duration":
            value = expressions.TARGET_DURATION
        elif name not in values:
            raise UnsupportedText(f"the `input {input_type} {name}` has no value; set it with --bind")
        elif input_type.kind == "complex":
            value = Scalar(scalars.FLOAT, float(values[name]))
        else:
            value = scalars.convert_scalar(Scalar(scalars.INT, int(values[name])), input_type)
            if value.data != values[name]:
                raise UnsupportedText(f"the `input {input_type} {name}` cannot hold {values[name]:g}")
        scope.storage.assign_value(variable, value)
        return variable

    target, variables = _allocate_global(node, scope, allocate_input)
    scope.declare_name(node.identifier.name, target)
    return [item.name for item in variables if item.type.is_integral or item.type.kind == "complex"]


def declare_output(node: ast.IODeclaration, scope: Scope) -> list[Variable]:
    variables = declare_variable(ast.ClassicalDeclaration(node.type, node.identifier, None), scope)
    for variable in variables:
        if not variable.type.has_bits:
            raise UnsupportedText(f"the `output {variable.type} {variable.name}` has no bit representation")
    return variables


def _allocate_global(
    node: ast.ClassicalDeclaration | ast.IODeclaration, scope: Scope, allocate: _Allocator
) -> tuple[Variable | Array, list[Variable]]:
    name = node.identifier.name
    if not isinstance(node.type, ast.ArrayType):
        variable = allocate(name, expressions.evaluate_type(node.type, scope))
        return variable, [variable]
    element_type = expressions.evaluate_type(node.type.base_type, scope)
    shape = tuple(expressions.evaluate_size(size, scope) for size in node.type.dimensions)
    if len(shape) > _MAX_DIMENSIONS:
        raise InvalidText(f"an array has {len(shape)} dimensions; the maximum is {_MAX_DIMENSIONS}")
    scope.counter.add_operations(check_wire_count(math.prod(shape)))
    suffixes = ("".join(f"[{index}]" for index in indices) for indices in product(*map(range, shape)))
    elements = [allocate(name + suffix, element_type) for suffix in suffixes]
    return Array(element_type, shape, tuple(elements)), elements

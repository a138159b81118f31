from collections.abc import Mapping

from openqasm3 import ast

from qcross.formats.errors import InvalidText, UndefinedOperationError, UnsupportedText
from qcross.formats.reading import functions, scalars
from qcross.formats.reading.indexing import Selector, Slice, concatenate_values, index_value
from qcross.formats.reading.operators import apply_binary, apply_logical_operator, apply_unary, to_condition
from qcross.formats.reading.scalars import BOOL, DURATION, FLOAT, INT, Scalar, ScalarType
from qcross.formats.reading.scope import Scope, iterate_nodes
from qcross.formats.reading.values import Array, Qubits, Subroutine, Value, Variable
from qcross.formats.reading.words import Word
from qcross.limits import check_wire_count

TARGET_DURATION = Scalar(DURATION, scalars.UnrepresentableValue("a target-dependent duration"), True)
_SECONDS_PER_UNIT = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
_SIZED_KINDS: Mapping[type, scalars.Kind] = {
    ast.BitType: "bit",
    ast.IntType: "int",
    ast.UintType: "uint",
    ast.FloatType: "float",
    ast.AngleType: "angle",
}


def evaluate_expression(node: ast.QASMNode, scope: Scope) -> Value:
    """Evaluate `node`. A variable or a slice of one is returned as a reference."""
    match node:
        case ast.IndexedIdentifier():
            if node.name.name not in scope.names:
                raise InvalidText(f"the register {node.name.name!r} is undeclared")
            value = scope.names[node.name.name]
            for index in node.indices:
                value = _evaluate_index(value, index, scope)
            return value
        case ast.Identifier():
            return scope.get_value(node.name)
        case ast.FloatLiteral():
            return Scalar(FLOAT, node.value, True)
        case ast.IntegerLiteral():
            return Scalar(INT, node.value, True)
        case ast.BinaryExpression():
            left = evaluate_scalar(node.lhs, scope)
            if node.op.name in ("&&", "||"):
                return _evaluate_logical_operator(node, left, scope)
            return apply_binary(node.op.name, left, evaluate_scalar(node.rhs, scope))
        case ast.UnaryExpression():
            return apply_unary(node.op.name, evaluate_scalar(node.expression, scope))
        case ast.IndexExpression():
            return _evaluate_index(evaluate_expression(node.collection, scope), node.index, scope)
        case ast.BooleanLiteral():
            return Scalar(BOOL, int(node.value), True)
        case ast.BitstringLiteral():
            return Scalar(ScalarType("bit", node.width), node.value, True)
        case ast.ImaginaryLiteral():
            return Scalar(scalars.COMPLEX, complex(0, node.value), True)
        case ast.DurationLiteral() if node.unit.name in _SECONDS_PER_UNIT:
            return Scalar(DURATION, node.value * _SECONDS_PER_UNIT[node.unit.name], True)
        case ast.DurationLiteral() | ast.DurationOf():
            return TARGET_DURATION
        case ast.FunctionCall():
            return evaluate_call(node, scope)
        case ast.Cast():
            target_type = evaluate_type(node.type, scope)
            return scalars.convert_scalar(evaluate_scalar(node.argument, scope), target_type)
        case ast.Concatenation():
            left_value = evaluate_expression(node.lhs, scope)
            return concatenate_values(left_value, evaluate_expression(node.rhs, scope))
        case ast.SizeOf():
            return _evaluate_sizeof(node, scope)
        case ast.ArrayLiteral():
            raise InvalidText("expected a scalar, but found an array literal")
    raise UnsupportedText(f"{type(node).__name__} is not supported")


def load_scalar(value: Value, scope: Scope) -> Scalar:
    if isinstance(value, Scalar):
        return scope.storage.fold_constant(value)
    if isinstance(value, Variable):
        return scope.storage.load_value(value)
    description = "no value" if value is None else type(value).__name__.lower()
    raise InvalidText(f"expected a classical scalar, but found {description}")


def evaluate_scalar(node: ast.QASMNode, scope: Scope) -> Scalar:
    return load_scalar(evaluate_expression(node, scope), scope)


def evaluate_qubits(node: ast.QASMNode, scope: Scope) -> Qubits:
    if not isinstance(value := evaluate_expression(node, scope), Qubits):
        raise InvalidText(f"a qubit is needed here (found {type(value).__name__})")
    return value


def evaluate_integer(node: ast.QASMNode, scope: Scope) -> tuple[int, bool]:
    """Return the value, and whether it is a compile-time constant."""
    if isinstance(node, ast.IntegerLiteral):
        return node.value, True
    if not (value := evaluate_scalar(node, scope)).type.is_integral:
        raise InvalidText(f"expected an integer, but found {value.type}")
    return scalars.require_known_integer(value.data), value.is_const


def evaluate_constant(node: ast.QASMNode, scope: Scope) -> Scalar:
    try:
        if (value := evaluate_scalar(node, scope)).is_const:
            return value
    except scalars.RuntimeValueRequired:
        pass
    raise InvalidText("expected a compile-time constant, but the expression uses a variable or a subroutine")


def evaluate_constant_integer(node: ast.QASMNode, scope: Scope) -> int:
    if not (value := evaluate_constant(node, scope)).type.is_integral:
        raise InvalidText(f"expected an integer, but found {value.type}")
    return scalars.require_known_integer(value.data)


def evaluate_size(node: ast.Expression | None, scope: Scope) -> int:
    """Return the constant size in `node`, or 1 if `node` is None."""
    if (size := 1 if node is None else evaluate_constant_integer(node, scope)) < 0:
        raise InvalidText(f"the size {size} is negative")
    return check_wire_count(size)


def evaluate_type(node: ast.QASMNode, scope: Scope) -> ScalarType:
    match node:
        case ast.BitType() | ast.IntType() | ast.UintType() | ast.FloatType() | ast.AngleType():
            kind = _SIZED_KINDS[type(node)]
            size = None if node.size is None else evaluate_size(node.size, scope)
            if size == 0 and kind != "bit":
                raise InvalidText(f"the size of {kind} must be positive")
            return ScalarType(kind, size)
        case ast.BoolType():
            return BOOL
        case ast.ComplexType():
            size = evaluate_type(node.base_type, scope).size if node.base_type else None
            return ScalarType("complex", size)
        case ast.DurationType() | ast.StretchType():
            return DURATION
    raise UnsupportedText("a cast to an array type is not supported")


def evaluate_slice(node: ast.RangeDefinition, scope: Scope) -> tuple[Slice, bool]:
    """Return the range, and whether it is a compile-time constant."""
    expressions = node.start, node.step, node.end
    components = [(None, True) if item is None else evaluate_integer(item, scope) for item in expressions]
    (start, _), (step, is_step_const), (end, _) = components
    if step == 0:
        raise UndefinedOperationError("the step of a range is zero", is_const=is_step_const)
    return Slice(start, step or 1, end), all(is_const for _, is_const in components)


def evaluate_call(node: ast.FunctionCall, scope: Scope, *, is_statement: bool = False) -> Value:
    name, context = node.name.name, scope.context
    if not isinstance(subroutine := scope.names.get(name), Subroutine):
        if name not in functions.ARGUMENT_COUNTS:
            raise InvalidText(f"there is no function named {name!r}")
        return functions.call_builtin(name, [evaluate_scalar(argument, scope) for argument in node.arguments])
    if id(node) not in context.call_results:
        arguments = [evaluate_expression(argument, scope) for argument in node.arguments]
        return_type = subroutine.return_type
        result = return_type and scope.allocate_local(node, f"{name}_result", return_type)
        subroutine.call(arguments, result)
        context.call_results[id(node)] = result
        if context.end_flag and not is_statement and scope.storage.load_value(context.end_flag).data != 0:
            raise UnsupportedText(f"the subroutine {name!r} executes `end` while its return value is needed")
    return context.call_results[id(node)]


def _evaluate_logical_operator(node: ast.BinaryExpression, left: Scalar, scope: Scope) -> Scalar:
    """Evaluate `node.rhs` only if `left` does not determine the result, as in C99."""
    condition = to_condition(left)
    if condition == int(node.op.name == "||"):
        return Scalar(BOOL, condition, left.is_const)
    if isinstance(condition, Word) and any(
        isinstance(child, ast.FunctionCall) and isinstance(scope.names.get(child.name.name), Subroutine)
        for child in iterate_nodes(node.rhs)
    ):
        raise scalars.RuntimeValueRequired(condition)
    right = evaluate_scalar(node.rhs, scope)
    result = apply_logical_operator(node.op.name, condition, to_condition(right))
    return Scalar(BOOL, result, left.is_const and right.is_const)


def _evaluate_index(value: Value, index: ast.IndexElement, scope: Scope) -> Value:
    if isinstance(index, ast.DiscreteSet):
        members = [evaluate_integer(member, scope) for member in index.values]
        is_const = all(is_const for _, is_const in members)
        return index_value(value, [[member for member, _ in members]], is_const=is_const)
    selectors: list[tuple[Selector, bool]] = [
        evaluate_slice(selector, scope)
        if isinstance(selector, ast.RangeDefinition)
        else evaluate_integer(selector, scope)
        for selector in index
    ]
    is_const = all(is_const for _, is_const in selectors)
    return index_value(value, [selector for selector, _ in selectors], is_const=is_const)


def _evaluate_sizeof(node: ast.SizeOf, scope: Scope) -> Scalar:
    if not isinstance(array := evaluate_expression(node.target, scope), Array):
        raise InvalidText(f"the argument of sizeof must be an array (found {type(array).__name__})")
    axis, is_const = (0, True) if node.index is None else evaluate_integer(node.index, scope)
    if not 0 <= axis < len(array.shape):
        message = f"an array of {len(array.shape)} dimensions has no dimension {axis}"
        raise UndefinedOperationError(message, is_const=is_const)
    return Scalar(scalars.UINT, array.shape[axis], is_const)

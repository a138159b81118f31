"""Subroutines, which are inlined at each call."""

from collections.abc import Sequence
from dataclasses import replace

from openqasm3 import ast

from qcross.errors import TooLarge
from qcross.formats.errors import InvalidText, UndefinedOperationError
from qcross.formats.reading.branching import FALSE, execute_statements
from qcross.formats.reading.expressions import evaluate_size, evaluate_type, load_scalar
from qcross.formats.reading.name_check import check_subroutine_names
from qcross.formats.reading.scalars import BOOL, Scalar, convert_scalar, make_zero
from qcross.formats.reading.scope import Scope, iterate_nodes
from qcross.formats.reading.values import Array, Qubits, Subroutine, Value, Variable
from qcross.limits import MAX_NESTING_DEPTH, NESTING_LIMIT_MESSAGE


def define_subroutine(node: ast.SubroutineDefinition, scope: Scope) -> None:
    name, context, storage = node.name.name, scope.context, scope.storage
    has_return = any(isinstance(child, ast.ReturnStatement) for child in iterate_nodes(node.body))

    def inline_call(arguments: Sequence[Value], result: Variable | None) -> None:
        if len(arguments) != len(node.arguments):
            raise InvalidText(f"{name} takes {len(node.arguments)} arguments, not {len(arguments)}")
        values = [_convert_argument(*pair, parent) for pair in zip(node.arguments, arguments, strict=True)]
        qubits = [qubit for value in values if isinstance(value, Qubits) for qubit in value.indices]
        if len(set(qubits)) != len(qubits):
            raise UndefinedOperationError(f"{name} is given the same qubit twice", is_const=False)
        if context.call_depth >= MAX_NESTING_DEPTH:
            raise TooLarge(NESTING_LIMIT_MESSAGE)
        scope.counter.add_step()
        context.call_depth += 1
        try:
            flags = {"end": context.end_flag} if context.end_flag else {}
            with replace(parent, jump_flags=flags, return_variable=result).enter_block() as frame:
                for parameter, value in zip(node.arguments, values, strict=True):
                    if isinstance(value, Scalar):
                        variable = frame.allocate_local(parameter, parameter.name.name, value.type)
                        storage.assign_value(variable, value)
                        value = variable
                    frame.declare_name(parameter.name.name, value)
                if result:
                    storage.assign_value(result, make_zero(result.type))
                if has_return:
                    flags["return"] = frame.allocate_local(node, "return_flag", BOOL)
                    storage.assign_value(flags["return"], FALSE)
                execute_statements(node.body, frame)
                if result and all(storage.load_value(flag).data == 0 for flag in flags.values()):
                    raise UndefinedOperationError(f"{name} ends without returning a value", is_const=False)
        finally:
            context.call_depth -= 1

    return_type = evaluate_type(node.return_type, scope) if node.return_type else None
    scope.declare_name(name, Subroutine(return_type, inline_call))
    parent = scope.make_definition_scope(node)
    check_subroutine_names(node, parent)


def _convert_argument(
    parameter: ast.ClassicalArgument | ast.QuantumArgument, value: Value, scope: Scope
) -> Value:
    """Convert `value` for `parameter`. Scalars are passed by value, and qubits and arrays by reference."""
    name = parameter.name.name
    if isinstance(parameter, ast.QuantumArgument):
        size = evaluate_size(parameter.size, scope)
        if not isinstance(value, Qubits) or len(value.indices) != size:
            raise InvalidText(f"the parameter {name!r} needs {size} qubits")
        return Qubits(value.indices, parameter.size is not None)
    if not isinstance(parameter.type, ast.ArrayReferenceType):
        return convert_scalar(load_scalar(value, scope), evaluate_type(parameter.type, scope))
    element_type, dimensions = evaluate_type(parameter.type.base_type, scope), parameter.type.dimensions
    if not isinstance(value, Array) or value.element_type != element_type:
        raise InvalidText(f"the parameter {name!r} needs an array of {element_type}")
    if isinstance(dimensions, list):
        has_shape = value.shape == tuple(evaluate_size(size, scope) for size in dimensions)
    else:
        has_shape = len(value.shape) == evaluate_size(dimensions, scope)
    if not has_shape:
        raise InvalidText(f"the parameter {name!r} does not accept an array of shape {list(value.shape)}")
    if parameter.access is ast.AccessControl.mutable:
        return value
    return replace(value, elements=tuple(replace(element, is_readonly=True) for element in value.elements))

from functools import partial

from openqasm3 import ast

from qcross.formats.errors import InvalidText, UnsupportedText
from qcross.formats.reading import expressions
from qcross.formats.reading.branching import execute_specialized
from qcross.formats.reading.operators import apply_binary
from qcross.formats.reading.scalars import RuntimeValueRequired, Scalar, ScalarType, convert_scalar
from qcross.formats.reading.scope import Scope
from qcross.formats.reading.storage import KnownBits
from qcross.formats.reading.values import Array, Qubits, Value, Variable
from qcross.formats.reading.words import Word
from qcross.program import Measure
from qcross.program.classical import iterate_read_bits


def execute_assignment(node: ast.ClassicalAssignment, scope: Scope) -> None:
    target = expressions.evaluate_expression(node.lvalue, scope)
    if node.op.name == "=":
        assign_expression(target, node.rvalue, scope)
        return
    variable, operator = _require_variable(target), node.op.name[:-1]
    if operator == "~":
        raise UnsupportedText("~= is in the grammar, but the specification does not define it")

    def combine_and_assign(operand: Value) -> None:
        result = apply_binary(
            operator, scope.storage.load_value(variable), expressions.load_scalar(operand, scope)
        )
        scope.storage.assign_value(variable, result)

    if isinstance(node.rvalue, ast.QuantumMeasurement):  # A retry must not repeat the measurement.
        execute_specialized(partial(combine_and_assign, measure_into_local(node.rvalue, scope)), scope)
    else:
        combine_and_assign(expressions.evaluate_expression(node.rvalue, scope))


def assign_expression(target: Value, node: ast.QASMNode, scope: Scope) -> None:
    if isinstance(node, ast.QuantumCallExpression):
        raise UnsupportedText(f"the pulse-level measurement {node.name.name!r} requires a `defcal`")
    if isinstance(target, Array):
        _assign_array(target, node, scope)
    elif isinstance(node, ast.QuantumMeasurement):
        _assign_measurement(_require_variable(target), node, scope)
    else:
        scope.storage.assign_value(_require_variable(target), expressions.evaluate_scalar(node, scope))


def measure_into_local(node: ast.QuantumMeasurement, scope: Scope) -> Variable:
    qubits = expressions.evaluate_qubits(node.qubit, scope)
    result_type = ScalarType("bit", len(qubits.indices) if qubits.is_register else None)
    _emit_measurement(qubits, variable := scope.allocate_local(node, "measured", result_type), scope)
    return variable


def _require_variable(target: Value) -> Variable:
    if not isinstance(target, Variable):
        raise InvalidText("the target of an assignment must be a classical variable that is not const")
    if target.is_readonly:
        raise InvalidText(f"a readonly array is assigned to ({target.name})")
    return target


def _assign_measurement(variable: Variable, node: ast.QuantumMeasurement, scope: Scope) -> None:
    qubits = expressions.evaluate_qubits(node.qubit, scope)
    if variable.type.kind == "bit" or len(variable.bits) == len(qubits.indices):
        _emit_measurement(qubits, variable, scope)
    else:
        result = measure_into_local(node, scope)
        execute_specialized(
            lambda: scope.storage.assign_value(variable, scope.storage.load_value(result)), scope
        )


def _emit_measurement(qubits: Qubits, variable: Variable, scope: Scope) -> None:
    if len(variable.bits) != len(qubits.indices):
        raise InvalidText(f"{len(qubits.indices)} qubits are measured into {len(variable.bits)} bits")
    scope.counter.add_operations(len(qubits.indices))
    scope.storage.record_write(variable, KnownBits(0, 0))
    if qubits.indices:
        scope.storage.output.append(Measure(qubits.indices, variable.bits))


def _assign_array(target: Array, node: ast.QASMNode, scope: Scope) -> None:
    """Evaluate all elements of `node` before assigning to `target`, so that the statement can be retried."""
    scope.counter.add_operations(len(target.elements))
    elements = _evaluate_elements(node, target.shape, scope)
    values = [convert_scalar(scalar, target.element_type) for scalar in elements]
    target_names = {element.name for element in target.elements}
    for word in (value.data for value in values if isinstance(value.data, Word)):
        # An earlier store would overwrite `word`.
        if any(name in target_names for name, _ in iterate_read_bits(word.expression)):
            raise RuntimeValueRequired(word)
    for element, value in zip(target.elements, values, strict=True):
        scope.storage.assign_value(_require_variable(element), value)


def _evaluate_elements(node: ast.QASMNode, shape: tuple[int, ...], scope: Scope) -> list[Scalar]:
    if not shape:
        return [expressions.evaluate_scalar(node, scope)]
    if isinstance(node, ast.ArrayLiteral):
        if len(node.values) == shape[0]:
            return [value for row in node.values for value in _evaluate_elements(row, shape[1:], scope)]
    elif isinstance(source := expressions.evaluate_expression(node, scope), Array) and source.shape == shape:
        return [scope.storage.load_value(element) for element in source.elements]
    raise InvalidText(f"expected an array of shape {list(shape)}")

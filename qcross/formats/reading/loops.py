"""Loops are unrolled if their iterations differ at read time, and otherwise become a `For` or a `While`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from openqasm3 import ast

from qcross.formats.errors import InvalidText, UndefinedOperationError, UnsupportedText
from qcross.formats.reading import branching, expressions, scalars
from qcross.formats.reading.indexing import index_value, make_inclusive_range
from qcross.formats.reading.operators import to_condition
from qcross.formats.reading.scalars import BOOL, FLOAT, INT, RuntimeValueRequired, Scalar, ScalarType
from qcross.formats.reading.scope import Scope, iterate_nodes
from qcross.formats.reading.storage import Trace
from qcross.formats.reading.values import Array, Value, Variable
from qcross.formats.reading.words import Integer, Word, negate_truth_value
from qcross.limits import MAX_OPERATIONS
from qcross.program import For, Jump, Symbol, While

type _LoopValues = Sequence[Value | int]
_JUMP_STATEMENTS = {"break": ast.BreakStatement, "continue": ast.ContinueStatement}


def execute_for(node: ast.ForInLoop, scope: Scope) -> None:
    index_type = expressions.evaluate_type(node.type, scope)
    with scope.enter_block() as parent:
        values = _evaluate_loop_values(node, parent)
        if not values or _try_emit_for(node, index_type, values, parent):
            return
        loop_scope = _add_jump_flags(node, parent)
        index_name, is_assigned = node.identifier.name, _may_assign_index(node)
        counter = scope.counter

        def execute_iteration(value: Value | int) -> None:
            counter.add_operations(1)
            with _begin_iteration(loop_scope).enter_block() as block:
                index = Scalar(INT, value) if isinstance(value, int) else value
                if is_assigned or not isinstance(value, int):
                    variable = block.allocate_local(node, index_name, index_type)
                    load_index = partial(expressions.load_scalar, index, block)
                    branching.execute_specialized(
                        lambda: block.storage.assign_value(variable, load_index()), block
                    )
                    block.declare_name(index_name, variable)
                else:
                    block.declare_name(index_name, scalars.convert_scalar(Scalar(INT, value), index_type))
                branching.execute_statements(node.block, block)

        def iterate_actions() -> Iterator[branching.Action]:
            iteration_size = 0
            for iteration_count, value in enumerate(values, 1):
                initial_count, previous_size = counter.operation_count, iteration_size
                yield partial(execute_iteration, value)
                iteration_size = counter.operation_count - initial_count
                if iteration_count == 2 and iteration_size == previous_size and not loop_scope.jump_flags:
                    counter.check_capacity((len(values) - 2) * iteration_size)  # Fail before unrolling.

        branching.execute_until_jump(iterate_actions(), _remove_jump_flags(loop_scope, "continue"))


def execute_while(node: ast.WhileLoop, scope: Scope) -> None:
    """Unroll iterations while the condition is known and they change the known state."""
    storage = scope.storage
    with scope.enter_block() as parent:
        loop_scope = _add_jump_flags(node, parent)
        exit_flags = _remove_jump_flags(loop_scope, "continue").jump_flags.values()
        while (is_finished := branching.load_any_flag(exit_flags, parent)) == 0:
            condition, condition_trace = _trace_condition(node, parent)
            if not isinstance(condition, int):
                break
            if not condition:
                storage.commit_trace(condition_trace)
                return
            scope.counter.add_step()

            def execute_iteration(condition_trace: Trace = condition_trace) -> None:
                storage.commit_trace(condition_trace)
                branching.execute_block(node.block, _begin_iteration(loop_scope))

            if not storage.changes_state(trace := storage.trace_action(execute_iteration)):
                break
            storage.commit_trace(trace)
        branching.emit_if(negate_truth_value(is_finished), partial(_emit_while, node, parent), None, parent)


def _evaluate_loop_values(node: ast.ForInLoop, scope: Scope) -> _LoopValues:
    collection = node.set_declaration
    if isinstance(collection, ast.RangeDefinition):
        bounds, _ = expressions.evaluate_slice(collection, scope)
        if bounds.start is None or bounds.end is None:
            raise InvalidText(f"the range of a loop needs a start and an end ({bounds})")
        integers = make_inclusive_range(bounds.start, bounds.step, bounds.end)
        scope.counter.check_capacity(len(integers[: MAX_OPERATIONS + 1]))
        return integers
    if isinstance(collection, ast.DiscreteSet):
        members = [expressions.evaluate_scalar(member, scope) for member in collection.values]
        for member in members:
            if isinstance(member.data, Word):  # The loop body may assign variables that `member` reads.
                raise RuntimeValueRequired(member.data)
        return [scalars.require_known_integer(x.data) if x.type.is_integral else x for x in members]
    value = expressions.evaluate_expression(collection, scope)
    if isinstance(value, Array) and len(value.shape) == 1:
        return value.elements
    if isinstance(value, Variable | Scalar) and value.type.kind == "bit":
        if isinstance(value, Scalar) and isinstance(value.data, Word):
            register = scope.allocate_local(collection, "loop_bits", value.type)
            scope.storage.assign_value(register, value)
            value = register
        return [index_value(value, [index], is_const=False) for index in range(value.type.width)]
    raise InvalidText("a loop needs a range, a set, a bit register or an array of one dimension")


def _may_assign_index(node: ast.ForInLoop) -> bool:
    for child in iterate_nodes(node.block):
        match child:
            case ast.ClassicalAssignment(lvalue=target) | ast.QuantumMeasurementStatement(target=target):
                identifier = target.name if isinstance(target, ast.IndexedIdentifier) else target
                if identifier and identifier.name == node.identifier.name:
                    return True
    return False


def _try_emit_for(node: ast.ForInLoop, index_type: ScalarType, values: _LoopValues, scope: Scope) -> bool:
    """Emit a `For` and return True if the index is used only in angles and no known variable is assigned."""
    if scope.in_gate or id(node) in scope.context.unrolled_loops:
        return False
    integers = tuple(value for value in values if isinstance(value, int))
    is_double = index_type.kind == "float" and index_type.width == FLOAT.width
    preserves_values = index_type.kind in ("int", "uint") or is_double
    if len(integers) < len(values) or not preserves_values or _may_assign_index(node):
        return False
    bounds = min(integers), max(integers)
    if any(scalars.convert_scalar(Scalar(INT, bound), index_type).data != bound for bound in bounds):
        return False
    index = Symbol(scope.storage.make_unique_name(node.identifier.name))
    initial_count = scope.counter.operation_count

    def execute_body() -> None:
        scope.counter.add_operations(1)
        with _remove_jump_flags(scope, *_JUMP_STATEMENTS).enter_block() as block:
            block.declare_name(node.identifier.name, Scalar(index_type, index))
            branching.execute_statements(node.block, block)

    try:
        trace = scope.storage.trace_action(execute_body)
    except (UnsupportedText, UndefinedOperationError):
        # Unrolling raises the error again, unless the index caused it.
        trace = None
    if trace is None or scope.storage.get_invalidated_states(trace):
        scope.context.unrolled_loops.add(id(node))
        scope.counter.operation_count = initial_count
        return False
    scope.counter.add_operations((len(integers) - 1) * (scope.counter.operation_count - initial_count))
    scope.storage.emit_loop(For(trace.body, integers, index.name), trace)
    return True


def _add_jump_flags(node: ast.ForInLoop | ast.WhileLoop, scope: Scope) -> Scope:
    """Return `scope` with flags for `break` and `continue`, since an unrolled loop has no `Jump`."""
    flags = _remove_jump_flags(scope, *_JUMP_STATEMENTS).jump_flags
    statement_types = set(map(type, iterate_nodes(node.block)))
    for keyword, statement_type in _JUMP_STATEMENTS.items():
        if statement_type in statement_types:
            flags[keyword] = scope.allocate_local(node, f"{keyword}_flag", BOOL)
            scope.storage.assign_value(flags[keyword], branching.FALSE)
    return replace(scope, jump_flags=flags)


def _remove_jump_flags(scope: Scope, *keywords: str) -> Scope:
    flags = {keyword: flag for keyword, flag in scope.jump_flags.items() if keyword not in keywords}
    return replace(scope, jump_flags=flags)


def _begin_iteration(scope: Scope) -> Scope:
    if flag := scope.jump_flags.get("continue"):
        scope.storage.assign_value(flag, branching.FALSE)
    return scope


def _trace_condition(node: ast.WhileLoop, scope: Scope) -> tuple[Integer | None, Trace]:
    """Return the loop condition and its trace. The condition is None if evaluating it requires branching."""
    conditions: list[Integer] = []

    def evaluate_condition() -> None:
        scope.context.call_results = {}
        with scope.enter_block() as block, suppress(RuntimeValueRequired):
            conditions.append(to_condition(expressions.evaluate_scalar(node.while_condition, block)))

    trace = scope.storage.trace_action(evaluate_condition)
    return conditions[0] if conditions else None, trace


def _emit_while(node: ast.WhileLoop, scope: Scope) -> None:
    """Trace the body until every variable that it assigns is unknown at its start."""
    storage, scope = scope.storage, _remove_jump_flags(scope, *_JUMP_STATEMENTS)
    exit_test = ast.BranchingStatement(node.while_condition, [], [ast.BreakStatement()])

    def execute_body(has_exit_test: bool) -> None:
        scope.counter.add_operations(1)
        for flag in scope.jump_flags.values():
            storage.set_bit(flag.bits[0], 0)
        if has_exit_test:
            branching.execute_block([exit_test], scope)
        branching.execute_block(node.block, scope)
        is_finished = branching.load_any_flag(scope.jump_flags.values(), scope)
        branching.emit_if(is_finished, lambda: storage.output.append(Jump("break")), None, scope)

    while True:
        scope.counter.add_step()
        condition, condition_trace = _trace_condition(node, scope)
        if condition_trace.body:
            condition = None
        trace = branching.trace_conditionally(partial(execute_body, has_exit_test=condition is None), scope)
        if not (invalidated_states := storage.get_invalidated_states(trace)):
            break
        for name, state in invalidated_states.items():
            storage.set_state(name, state)
    expression = condition.expression if isinstance(condition, Word) else condition
    storage.emit_loop(While(trace.body, 1 if expression is None else expression), trace)

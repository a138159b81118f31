"""Blocks and branches. A condition known at read time selects its branch, and any other becomes an `If`."""

from collections.abc import Callable, Iterable
from functools import partial

from openqasm3 import ast

from qcross.formats import errors
from qcross.formats.reading.expressions import evaluate_constant_integer, evaluate_scalar
from qcross.formats.reading.operators import apply_logical_operator, to_condition
from qcross.formats.reading.scalars import BOOL, RuntimeValueRequired, Scalar, get_integer
from qcross.formats.reading.scope import Scope, Statement
from qcross.formats.reading.storage import Trace
from qcross.formats.reading.values import Variable
from qcross.formats.reading.words import Integer, Word, negate_truth_value, wrap_integer
from qcross.limits import MAX_SPLIT_BITS
from qcross.program import Jump, Read

type Action = Callable[[], object]

TRUE, FALSE = Scalar(BOOL, 1, True), Scalar(BOOL, 0, True)
_EMPTY_TRACE = Trace((), {}, {})


def execute_block(statements: Iterable[Statement], scope: Scope) -> None:
    with scope.enter_block() as block_scope:
        execute_statements(statements, block_scope)


def execute_statements(statements: Iterable[Statement], scope: Scope) -> None:
    execute = scope.context.execute_statement
    execute_until_jump((partial(execute, statement, scope) for statement in statements), scope)


def execute_until_jump(actions: Iterable[Action], scope: Scope) -> None:
    """Execute `actions` in order, each only if no jump flag of `scope` is set."""
    storage, queue = scope.storage, iter(actions)
    flags = list(scope.jump_flags.values())

    def execute_while_clear(first_action: Action) -> None:
        for flag in flags:
            storage.set_bit(flag.bits[0], 0)
        first_action()
        while not (_ends_with_jump(scope) or load_any_flag(flags, scope)) and (action := next(queue, None)):
            action()

    while (is_set := load_any_flag(flags, scope) if flags else 0) != 1 and (action := next(queue, None)):
        if is_set:
            emit_if(negate_truth_value(is_set), partial(execute_while_clear, action), None, scope)
        else:
            action()
        if _ends_with_jump(scope):
            return


def load_any_flag(flags: Iterable[Variable], scope: Scope) -> Integer:
    result: Integer = 0
    for flag in flags:
        if result != 1:
            result = apply_logical_operator("||", result, get_integer(scope.storage.load_value(flag).data))
    return result


def emit_if(condition: Integer, then: Action, otherwise: Action | None, scope: Scope) -> None:
    if isinstance(condition, int):
        if action := then if condition else otherwise:
            action()
        return
    then_trace = trace_conditionally(then, scope)
    else_trace = trace_conditionally(otherwise, scope) if otherwise else _EMPTY_TRACE
    scope.storage.emit_branch(condition, then_trace, else_trace)


def trace_conditionally(action: Action, scope: Scope) -> Trace:
    """Trace `action`, which may be unreachable, so only an error in constant operands is InvalidText."""
    try:
        return scope.storage.trace_action(action)
    except errors.UndefinedOperationError as error:
        if error.is_const:
            raise
        message = f"for some measurement results, {error.cause}"
        raise errors.ConditionallyUndefinedError(message, error.line) from None


def execute_specialized(action: Action, scope: Scope) -> None:
    """Execute `action`. If it needs the value of a run-time bit, branch on that bit and execute it in each branch.

    `action` must raise RuntimeValueRequired before it has any effect other than subroutine calls.
    """
    try:
        action()
        return
    except RuntimeValueRequired as request:
        word = request.word
    context = scope.context
    if (bit := scope.storage.find_unknown_bit(word)) is None or context.split_depth >= MAX_SPLIT_BITS:
        usage = "an index, a bound, an angle or an operand of / % ** << >>"
        raise errors.UnsupportedText(f"{usage} depends on more than {MAX_SPLIT_BITS} run-time bits")
    call_results = context.call_results

    def execute_case(value: int) -> None:
        scope.counter.add_step()
        scope.storage.set_bit(bit, value)
        context.call_results = dict(call_results)
        execute_specialized(action, scope)

    context.split_depth += 1
    try:
        emit_if(Word(Read((bit,)), 1), partial(execute_case, 1), partial(execute_case, 0), scope)
    finally:
        context.split_depth -= 1
        context.call_results = call_results


def execute_if(node: ast.BranchingStatement, scope: Scope) -> None:
    condition = to_condition(evaluate_scalar(node.condition, scope))
    otherwise = partial(execute_block, node.else_block, scope) if node.else_block else None
    try:
        emit_if(condition, partial(execute_block, node.if_block, scope), otherwise, scope)
    except errors.ConditionallyUndefinedError:
        if isinstance(condition, Word):  # The condition may exclude the values that failed.
            raise RuntimeValueRequired(condition) from None
        raise


def execute_switch(node: ast.SwitchStatement, scope: Scope) -> None:
    cases = [([evaluate_constant_integer(item, scope) for item in items], body) for items, body in node.cases]
    all_labels = [label for labels, _ in cases for label in labels]
    if len(set(all_labels)) != len(all_labels):
        raise errors.InvalidText(f"a switch lists the same value twice ({all_labels})")
    if not (switch_value := evaluate_scalar(node.target, scope)).type.is_integral:
        raise errors.InvalidText(f"a switch needs an integer, but found {switch_value.type}")
    value, default = get_integer(switch_value.data), node.default.statements if node.default else []
    if isinstance(value, int):
        execute_block(next((block.statements for labels, block in cases if value in labels), default), scope)
        return
    traces = []
    for labels, block in cases:
        valid_labels = (x for x in labels if x == wrap_integer(x, value.size, is_signed=value.is_signed))
        if patterns := tuple(label % (1 << value.size) for label in valid_labels):
            action = partial(execute_block, block.statements, scope)
            traces.append((patterns, trace_conditionally(action, scope)))
    traces.append(((), trace_conditionally(partial(execute_block, default, scope), scope)))
    scope.storage.emit_switch(value, traces)


def _ends_with_jump(scope: Scope) -> bool:
    return bool(output := scope.storage.output) and type(output[-1]) is Jump

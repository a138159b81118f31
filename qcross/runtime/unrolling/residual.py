"""The statements that the interpreter has executed, and the single namespace in which they run."""

import ast
import builtins
import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from itertools import islice
from types import TracebackType
from typing import Any

from qcross.runtime.errors import SCRIPT_NAME
from qcross.runtime.syntax import (
    find_assigned_names,
    list_read_names,
    make_assignment,
    parse_expression,
    walk_scope,
)
from qcross.runtime.unrolling.constants import ConstantTracker
from qcross.runtime.unrolling.failures import GUARD_FUNCTION

ASSERTION_NAMES = ("assert_equal", "assert_close", "assert_views_agree")
_SCALAR_TYPES = (str, int, float, complex, type(None))


class ResidualProgram:
    def __init__(self, reserved_names: set[str]) -> None:
        self.statements: list[ast.stmt] = []
        self.variables: dict[str, Any] = {"__name__": "__main__"}
        self.functions: dict[str, ast.FunctionDef | ast.Lambda] = {}
        self.output_names: set[str] = set()
        """The variables that hold results of SDK calls in the check, which a fix may change."""
        self._display_names: set[str] = set()
        """The variables that hold a list, tuple or dictionary whose length is written in the script."""
        self.verdict_names: set[str] = set()
        """The variables that hold a result of `is_close`."""
        self.before_run: Callable[[list[ast.stmt]], None] = lambda _: None
        """Receives the recorded statements, the last of which is about to run."""
        self._used_names = reserved_names | set(vars(builtins))
        self._constants, self._is_in_setup = ConstantTracker(self.variables), True

    def finish_setup(self) -> None:
        """Treat the variables that exist so far as inputs."""
        self.output_names.clear()
        self._is_in_setup = False

    def allocate_name(self, name: str) -> str:
        """Return an unused name. The suffix `__N` is removed from the final script where possible."""
        stem, number = re.sub(r"__\d+$", "", name), 1
        while name in self._used_names:
            name = f"{stem}__{(number := number + 1)}"
        self._used_names.add(name)
        return name

    def evaluate(self, node: ast.expr) -> Any:
        """Return the value of `node`. It is recorded only if it raises."""
        self.before_run([*self.statements, ast.Expr(node)])
        try:
            return eval(compile(ast.unparse(node), SCRIPT_NAME, "eval"), self.variables)
        except BaseException as error:
            self.statements.append(_extract_failing_call(ast.Expr(node), error.__traceback__))
            raise

    def execute(self, statement: ast.stmt) -> None:
        is_constant = isinstance(statement, ast.Assign) and self._constants.is_constant(statement.value)
        is_output = self.is_output(statement) and not is_constant
        self.statements.append(statement := self._constants.fold_statement(statement))
        names = find_assigned_names(statement)
        is_display = isinstance(statement, ast.Assign | ast.AugAssign) and self.has_fixed_length(
            statement.value
        )
        is_display &= isinstance(statement, ast.Assign) or names <= self._display_names
        for name in names:
            self.functions.pop(name, None)
            (self.output_names.add if is_output else self.output_names.discard)(name)
            (self._display_names.add if is_display else self._display_names.discard)(name)
        match statement:
            case ast.FunctionDef(name=name, decorator_list=[]):
                self.functions[name] = statement
            case ast.Assign([ast.Name(name)], ast.Lambda() as function):
                self.functions[name] = function
            case ast.Assign([ast.Name(name)], ast.Name(source)) if source in self.functions:
                self.functions[name] = self.functions[source]
        self.before_run(self.statements)
        try:
            exec(compile(ast.unparse(statement), SCRIPT_NAME, "exec"), self.variables)
        except BaseException as error:
            self.statements[-1] = _extract_failing_call(statement, error.__traceback__)
            raise
        if not (is_constant or self._is_in_setup):
            self._constants.discard_mutable_operands(statement)
        self._constants.record_assignment(statement, is_constant)

    def restore_statement(self, start_index: int, statement: ast.stmt, failed_lines: set[int]) -> None:
        """Replace the statements from `start_index` on with the branch or loop `statement` that produced them."""
        self.statements[start_index:] = remove_passed_checks([deepcopy(statement)], failed_lines)
        self._constants.discard_names(find_assigned_names(statement))
        self._constants.discard_mutable_operands(statement)

    def bind(self, name: str, value: ast.expr) -> ast.Name:
        """Assign `value` to a new variable."""
        self.execute(make_assignment(name := self.allocate_name(name), value))
        return ast.Name(name, ast.Load())

    def bind_result(self, value: ast.expr) -> ast.expr:
        """Assign `value` to a new variable, or each element of a tuple to one."""
        if isinstance(value, ast.Tuple) and not _has_starred(value.elts):
            return ast.Tuple([self.bind("result", element) for element in value.elts], ast.Load())
        return self.bind("result", value)

    def discard_result(self, value: ast.expr, start_index: int) -> None:
        """Evaluate `value` for its side effect. Its assignment from `start_index` on becomes an expression statement.

        Slicing removes an assignment to an unread variable, and with it the side effect of the call.
        """
        if not isinstance(value, ast.Name):
            self.execute(ast.Expr(value))
        for index in reversed(range(start_index, len(self.statements))):
            match self.statements[index], value:
                case ast.Assign([ast.Name(target)], source), ast.Name(name) if target == name:
                    if name not in list_read_names(*self.statements[index + 1 :]):
                        del self.statements[index]
                        if not isinstance(value := source, ast.Name):
                            self.statements.insert(index, ast.Expr(source))

    def add_guard(self, condition: ast.expr) -> ast.stmt:
        self.statements.append(guard := ast.Expr(ast.Call(ast.Name(GUARD_FUNCTION), [condition], [])))
        return guard

    def remove_statements(self, statements: list[ast.stmt]) -> None:
        self.statements[:] = [statement for statement in self.statements if statement not in statements]

    def find_source(self, value: object, default_source: str) -> ast.expr:
        """Return the first variable that refers to the object `value`, or else `default_source`."""
        names = (name for name, other in self.variables.items() if other is value)
        return parse_expression(
            default_source if isinstance(value, _SCALAR_TYPES) else next(names, default_source)
        )

    def is_harness_condition(self, node: ast.AST) -> bool:
        """Return whether `node` is a constant or a helper's verdict, rather than a claim of the SDK."""
        return self._constants.is_constant(node) or any(
            isinstance(self.functions.get(name), ast.FunctionDef) or name in self.verdict_names
            for name in list_read_names(node)
        )

    def reads_output(self, node: ast.AST) -> bool:
        return not self.output_names.isdisjoint(list_read_names(node))

    def is_output(self, node: ast.AST) -> bool:
        """Return whether the value of `node` may come from an SDK call. Filters only select among inputs."""
        if isinstance(node, ast.FunctionDef | ast.Lambda) or is_type_test(node):
            return False
        return self.reads_output(node) or any(
            not isinstance(call.func, ast.Name)
            or not (call.func.id in self.functions or hasattr(builtins, call.func.id))
            for call in _iter_calls(node)
        )

    def has_fixed_length(self, iterable: ast.expr) -> bool:
        """Return whether no change of an SDK can change the length of `iterable`."""
        match iterable:
            case ast.List(elements) | ast.Tuple(elements) | ast.Dict(values=elements):
                return bool(elements) and not _has_starred(elements)
            case ast.Name(name):
                return name in self._display_names
            case ast.Call(ast.Name("zip"), arguments, [ast.keyword("strict", ast.Constant(True))]) if not all(
                map(self.is_output, arguments)
            ):
                return True
            case ast.Call(ast.Name("zip" | "enumerate"), arguments):
                return all(map(self.has_fixed_length, arguments))
            case ast.Call(ast.Name(name)):  # A helper enumerates the parts of an input.
                return isinstance(self.functions.get(name), ast.FunctionDef)
            case ast.Call(ast.Attribute(source, "items")) | ast.GeneratorExp(
                _, [ast.comprehension(iter=source)]
            ):
                return self.has_fixed_length(source)
        return False

    def bind_elements(self, iterable: ast.expr) -> list[ast.expr]:
        """Evaluate `iterable`, and return an expression for each of its elements."""
        match iterable:
            case ast.Call(ast.Name("zip"), arguments) if not _has_starred(arguments):
                rows = zip(*map(self.bind_elements, arguments), strict=False)
                return [ast.Tuple(list(row), ast.Load()) for row in rows]
            case ast.Call(ast.Name("enumerate"), [argument], []):
                pairs = enumerate(self.bind_elements(argument))
                return [ast.Tuple([ast.Constant(index), element], ast.Load()) for index, element in pairs]
            case ast.List(elements) | ast.Tuple(elements) if not _has_starred(elements):
                return [self.bind("item", element) for element in elements]
            case ast.Call(ast.Attribute(ast.Name(name), "items")) if name in self._display_names:
                return [
                    ast.Tuple([ast.Constant(key), self.find_source(value, f"{name}[{key!r}]")], ast.Load())
                    for key, value in self.variables[name].items()
                ]
        items = self.bind("items", iterable)
        if not isinstance(self.variables[items.id], list | tuple | range):
            items = self.bind("items", parse_expression(f"list({items.id})"))
        is_input, elements = not self.reads_output(items), []
        for index, value in enumerate(self.variables[items.id]):
            source = f"{items.id}[{index}]"
            if is_input and type(value) in (str, int):
                elements.append(ast.Constant(value))
            elif is_input or self.has_fixed_length(iterable):
                elements.append(self.find_source(value, source))
            else:
                elements.append(parse_expression(source))
        return elements


def _extract_failing_call(statement: ast.stmt, entry: TracebackType | None) -> ast.stmt:
    """Return the call in `statement` that raised, or else `statement`. `entry` starts at the caller of `exec`."""
    if not (isinstance(statement, ast.Assign | ast.AugAssign | ast.Expr) and entry and entry.tb_next):
        return statement
    code, offset = entry.tb_next.tb_frame.f_code, entry.tb_next.tb_lasti
    position = next(islice(code.co_positions(), offset // 2, None))
    for node in walk_scope(ast.parse(ast.unparse(statement))):
        if isinstance(node, ast.Call) and position == (
            node.lineno,
            node.end_lineno,
            node.col_offset,
            node.end_col_offset,
        ):
            return ast.Expr(node)
    return statement


def _has_starred(nodes: list[ast.expr]) -> bool:
    return any(isinstance(node, ast.Starred) for node in nodes)


def _iter_calls(node: ast.AST) -> Iterator[ast.Call]:
    if isinstance(node, ast.Call):
        yield node
    for child in [node.iter] if isinstance(node, ast.comprehension) else ast.iter_child_nodes(node):
        yield from _iter_calls(child)


def is_type_test(node: ast.AST) -> bool:
    match node:
        case ast.Assign(value=operand) | ast.UnaryOp(ast.Not(), operand):
            return is_type_test(operand)
        case ast.BoolOp(values=operands):
            return all(map(is_type_test, operands))
        case ast.Call(ast.Name("isinstance" | "hasattr")):
            return True
    return False


def is_assertion(statement: ast.AST) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name(name))):
            return name in ASSERTION_NAMES
    return False


def remove_passed_checks(block: list[ast.stmt], failed_lines: set[int]) -> list[ast.stmt]:
    """Remove from `block` the assertions outside `failed_lines`, and the returns, none of which was reached."""
    kept: list[ast.stmt] = []
    for statement in block:
        if isinstance(statement, ast.If | ast.For | ast.While | ast.With):
            statement.body = remove_passed_checks(statement.body, failed_lines)
            if not isinstance(statement, ast.With):
                statement.orelse = remove_passed_checks(statement.orelse, failed_lines)
            if not (statement.body or getattr(statement, "orelse", None)):
                continue
            statement.body = statement.body or [ast.Pass()]
        has_passed = is_assertion(statement) and statement.lineno not in failed_lines
        if not (has_passed or isinstance(statement, ast.Return)):
            kept.append(statement)
    return kept

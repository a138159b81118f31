"""Interprets a script's check statement by statement, and records the path to its failure.

Calls of helpers are inlined, and branches and loops that depend only on the inputs are resolved. A condition on
the way to the failure that a fix could change remains as a guard, and a loop over an SDK's output remains a loop.
"""

import ast
import traceback
from collections.abc import Collection
from typing import Any

import numpy as np

from qcross.runtime.syntax import (
    SCOPES,
    find_assigned_names,
    find_local_names,
    list_read_names,
    make_assignment,
    negate,
    parse_expression,
    rename_variables,
    substitute_names,
    walk_scope,
)
from qcross.runtime.unrolling.constants import make_literal
from qcross.runtime.unrolling.failures import (
    ACTUAL_VARIABLE,
    EXPECTED_VARIABLE,
    Comparison,
    record_operands,
)
from qcross.runtime.unrolling.residual import (
    ResidualProgram,
    is_assertion,
    is_type_test,
)

_Jump = ast.Return | ast.Break | ast.Continue | None
_Function = ast.FunctionDef | ast.Lambda


class Interpreter:
    def __init__(self, program: ResidualProgram, opaque_names: Collection[str]) -> None:
        self._program, self._opaque_names = program, opaque_names
        self._exit_guards: list[ast.stmt] = []
        """The guards for early exits that were not taken. They expire with their function call or iteration."""
        self.skip_guards: list[ast.stmt] = []
        self.comparison: Comparison | None = None
        self.operands: tuple[str | list[complex], ...] = ()
        self.is_success_required = False
        self._failed_lines: set[int] = set()
        self._reference_name = ""

    def _run_block(self, block: list[ast.stmt]) -> _Jump:
        return next(filter(None, map(self._run_statement, block)), None)

    def _run_scope(self, block: list[ast.stmt]) -> _Jump:
        outer_guards, self._exit_guards = self._exit_guards, []
        jump = self._run_block(block)
        self._program.remove_statements(self._exit_guards)
        self._exit_guards = outer_guards
        return jump

    def _run_statement(self, statement: ast.stmt) -> _Jump:
        match statement:
            case ast.Expr(ast.Call() as call) if is_assertion(statement):
                self._run_assertion(call, statement.lineno)
            case ast.Return(value):
                return ast.Return(self._program.bind_result(self._expand(value or ast.Constant(None))))
            case ast.Break() | ast.Continue():
                return statement
            case ast.If():
                return self._run_if(statement)
            case ast.For(orelse=[]):
                return self._run_for(statement)
            case ast.Try(orelse=[], finalbody=[]):
                return self._run_try(statement)
            case ast.Assign([target], value):
                self._assign(target, self._expand(value))
                if isinstance(value, ast.Call) and ast.unparse(value.func) == "is_close":
                    self._program.verdict_names |= find_assigned_names(target)
            case ast.Expr(value):
                start_index = len(self._program.statements)
                self._program.discard_result(self._expand(value), start_index)
            case _:
                self._program.execute(statement)
        return None

    def _assign(self, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Tuple | ast.List) and isinstance(value, ast.Tuple | ast.List):
            if not any(isinstance(node, ast.Starred) for node in (*target.elts, *value.elts)):
                values = [self._program.bind("value", element) for element in value.elts]
                for pair in zip(target.elts, values, strict=True):
                    self._assign(*pair)
                return
        elif isinstance(target, ast.Subscript):
            value = self._program.bind("value", value)
        self._program.execute(ast.Assign([target], value, lineno=0))

    def _decide(self, test: ast.expr) -> tuple[bool, list[ast.expr]]:
        """Return the value of `test`, and the true conditions that imply it and that a fix could change."""
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                is_true, conditions = self._decide(operand)
                return not is_true, conditions
            case ast.BoolOp(operator, operands):
                all_conditions = []
                for operand in operands:
                    is_true, conditions = self._decide(operand)
                    if is_true == isinstance(operator, ast.Or):
                        return is_true, conditions
                    all_conditions += conditions
                return is_true, all_conditions
        is_harness_condition = self._program.is_harness_condition(test)
        value = self._program.evaluate(condition := self._expand(test))
        if is_harness_condition or not self._may_change(condition, value):
            return bool(value), []
        return bool(value), [condition if value else negate(condition)]

    def _may_change(self, condition: ast.expr, value: object) -> bool:
        """Return whether `condition` tests an SDK's output, or a claim such as `a == b` or `a.is_hermitian`."""
        match condition:
            case ast.Compare(_, [ast.NotEq()], [ast.Constant(str())]) if value:  # It excludes a special case.
                return False
        if self._program.is_output(condition) or self._program.reads_output(condition):
            return True
        match condition:
            case ast.Compare(ast.Name(), [ast.Is() | ast.IsNot()]):  # It tests for an optional argument.
                return False
        is_claim = isinstance(value, bool | np.bool_) and (bool(value) or isinstance(condition, ast.Compare))
        return is_claim and not is_type_test(condition)

    def _run_if(self, statement: ast.If) -> _Jump:
        program, start = self._program, len(self._program.statements)
        is_true, conditions = self._decide(statement.test)
        depends_on_output = any(program.reads_output(node) and not is_type_test(node) for node in conditions)
        taken, other = (statement.body, statement.orelse)[:: 1 if is_true else -1]
        is_exit = bool(other) and isinstance(other[-1], ast.Return | ast.Raise | ast.Continue | ast.Break)
        if taken and other and not (is_true or is_exit):  # The `else` of a dispatch assumes nothing.
            conditions = []
        guards = [program.add_guard(condition) for condition in conditions]
        match other[-1:]:
            case [ast.Return(ast.Constant(str()) | ast.JoinedStr()) | ast.Raise()]:
                self.skip_guards += guards
        jump = self._run_block(taken)
        if is_exit:
            self._exit_guards += guards
        elif depends_on_output and not any(isinstance(node, _Jump) for node in walk_scope(statement)):
            program.restore_statement(start, statement, set())
        else:
            program.remove_statements(guards)
        return jump

    def _run_for(self, statement: ast.For) -> _Jump:
        program, start = self._program, len(self._program.statements)
        elements = program.bind_elements(iterable := self._expand(statement.iter))
        has_variable_length = program.is_output(iterable) and not program.has_fixed_length(iterable)
        try:
            for element in elements:
                self._assign(statement.target, element)
                if isinstance(jump := self._run_scope(statement.body), ast.Return):
                    return jump
                if isinstance(jump, ast.Break):
                    break
        except BaseException:
            if elements[1:] and has_variable_length:
                program.restore_statement(start, statement, self._failed_lines)
                self.comparison, self.operands = None, ()
            raise
        if elements[1:] or (not elements and has_variable_length):
            program.restore_statement(start, statement, set())
        return None

    def _run_try(self, statement: ast.Try) -> _Jump:
        """A handler that asserts or keeps the exception reports it as a mismatch, so the trace ends with it."""
        start = len(self._program.statements)
        try:
            return self._run_block(statement.body)
        except BaseException as error:
            for handler in statement.handlers:
                if handler.type is None or isinstance(error, self._program.evaluate(handler.type)):
                    if handler.name or any(map(is_assertion, walk_scope(handler))):
                        self.is_success_required = True
                        raise
                    del self._program.statements[start:]
                    self.is_success_required = False
                    return self._run_block(handler.body)
            raise

    def _expand(self, node: Any) -> Any:
        """Run the helper calls in `node`, and return an expression that reads their results instead."""
        match node:
            case ast.NamedExpr(target, value):
                self._assign(target, self._expand(value))
                return ast.Name(target.id, ast.Load())
            case ast.IfExp(test, body, orelse) if is_type_test(test) or not self._program.reads_output(test):
                return self._expand(body if self._decide(test)[0] else orelse)
            case ast.BoolOp(ast.And(), [test, *_]) if is_type_test(test) and not self._program.evaluate(test):
                return ast.Constant(False)
            case ast.ListComp(element, [loop]) | ast.GeneratorExp(element, [loop]):
                return self._expand_comprehension(node, element, loop)
            case ast.Dict(keys, values) if None not in keys:  # Each view gets a variable.
                return ast.Dict(keys, [self._program.bind("value", self._expand(value)) for value in values])
            case ast.Call(ast.Name("embed_literal"), [argument]):
                literal = make_literal(value := self._program.evaluate(argument))
                if literal and isinstance(value, np.ndarray | np.inexact):
                    self._reference_name = "a separate NumPy computation"
                return literal or self._expand(argument)
            case ast.Call(ast.Name("require_success"), [function, *arguments], keywords):
                call = ast.Call(function, *([*map(self._expand, nodes)] for nodes in (arguments, keywords)))
                was_required, self.is_success_required = self.is_success_required, True
                result = self._program.bind("result", self._expand(call))
                self.is_success_required = was_required
                return result
        if isinstance(node, (*SCOPES, ast.IfExp, ast.BoolOp, ast.JoinedStr)):
            return node
        fields = {}
        for name, value in ast.iter_fields(node):
            items = value if isinstance(value, list) else [value]
            items = [self._expand(item) if isinstance(item, ast.AST) else item for item in items]
            fields[name] = items if isinstance(value, list) else items[0]
        node = type(node)(**fields)
        return self._expand_call(node) if isinstance(node, ast.Call) else node

    def _expand_comprehension(self, node: ast.expr, element: ast.expr, loop: ast.comprehension) -> ast.expr:
        match loop:
            case ast.comprehension(ast.Name(name), ast.Tuple(items) | ast.List(items), []) if isinstance(
                node, ast.GeneratorExp
            ) and all(isinstance(item, ast.Name) for item in items):
                values = (self._expand(substitute_names(element, {name: item})) for item in items)
                return ast.List([self._program.bind("value", value) for value in values], ast.Load())
        if isinstance(node, ast.GeneratorExp):
            return node
        try:
            return self._program.bind("values", node)
        except BaseException:
            self._program.statements.pop()
        body: list[ast.stmt] = [ast.Expr(element)]
        for condition in reversed(loop.ifs):
            body = [ast.If(condition, body, [])]
        names = {name: self._program.allocate_name(name) for name in sorted(find_assigned_names(loop.target))}
        target, *body = (rename_variables(child, names) for child in (loop.target, *body))
        self._run_for(ast.For(target, loop.iter, body, [], lineno=0))
        raise RuntimeError("The comprehension did not raise when it was evaluated again.")

    def _expand_call(self, call: ast.Call) -> ast.expr:
        name = ast.unparse(call.func)
        function = call.func if isinstance(call.func, ast.Lambda) else self._program.functions.get(name)
        if function is None:
            return call
        nodes = list(walk_scope(*ast.iter_child_nodes(function)))
        if any(isinstance(node, ast.Yield | ast.YieldFrom | ast.Nonlocal) for node in nodes):
            return call
        has_loop = any(isinstance(node, ast.For | ast.While) for node in nodes)
        is_recursive = name in list_read_names(function)
        if has_loop or is_recursive or name in self._opaque_names:  # Inlined only if the failure is inside.
            try:
                return self._program.bind("result", call)
            except BaseException:
                self._program.statements.pop()
        return self.inline_call(function, call)

    def inline_call(self, function: _Function, call: ast.Call) -> ast.expr:
        names = self._bind_parameters(function, call)
        body = [ast.Return(function.body)] if isinstance(function, ast.Lambda) else function.body
        jump = self._run_scope([rename_variables(statement, names) for statement in body])
        return jump.value if isinstance(jump, ast.Return) and jump.value else ast.Constant(None)

    def _bind_parameters(self, function: _Function, call: ast.Call) -> dict[str, str]:
        """Assign the arguments of `call`, and return a new name for each local variable of `function`."""
        program, signature = self._program, function.args
        arguments: list[ast.expr] = []
        for node in call.args:
            arguments += program.bind_elements(node.value) if isinstance(node, ast.Starred) else [node]
        keywords = {}
        for keyword in call.keywords:
            if keyword.arg:
                keywords[keyword.arg] = keyword.value
            else:
                mapping = program.bind("keywords", keyword.value).id
                keywords |= {
                    key: parse_expression(f"{mapping}[{key!r}]") for key in program.variables[mapping]
                }
        parameters = [parameter.arg for parameter in signature.args]
        values = dict(zip(parameters, arguments, strict=False))
        defaults: dict[str, Any] = dict(zip(parameters[::-1], signature.defaults[::-1], strict=False))
        defaults |= zip((item.arg for item in signature.kwonlyargs), signature.kw_defaults, strict=True)
        for name in (*parameters[len(arguments) :], *(item.arg for item in signature.kwonlyargs)):
            values[name] = keywords.pop(name) if name in keywords else defaults[name]
        if signature.vararg:
            values[signature.vararg.arg] = ast.Tuple(arguments[len(parameters) :], ast.Load())
        if signature.kwarg:
            values[signature.kwarg.arg] = ast.Dict([*map(ast.Constant, keywords)], [*keywords.values()])
        names = {name: program.allocate_name(name) for name in sorted(find_local_names(function))}
        for name, value in values.items():
            program.execute(make_assignment(names[name], value))
        return names

    def _run_assertion(self, call: ast.Call, line: int) -> None:
        program, name = self._program, ast.unparse(call.func)
        function = program.functions[name]
        call = ast.Call(call.func, [*map(self._expand, call.args)], [*map(self._expand, call.keywords)])
        names = self._bind_parameters(function, call)
        values = {parameter.arg: program.variables[names[parameter.arg]] for parameter in function.args.args}
        try:
            program.variables[name](**values)
        except AssertionError as error:
            self._failed_lines.add(line)
            self._record_comparison(error, names, values)
            raise
        except BaseException:
            program.statements.append(ast.Expr(call))
            raise

    def _record_comparison(
        self, error: AssertionError, names: dict[str, str], values: dict[str, Any]
    ) -> None:
        program, reference_name = self._program, self._reference_name
        if "views" in values:
            view_locals = next(
                f.f_locals for f, _ in traceback.walk_tb(error.__traceback__) if "votes" in f.f_locals
            )
            keys = view_locals["name"], (reference_name := view_locals["reference"])
            sources = [
                program.find_source(values["views"][key], f"{names['views']}[{key!r}]") for key in keys
            ]
        else:
            sources = [ast.Name(names[name], ast.Load()) for name in ("actual", "expected")]
        for variable, source in zip((ACTUAL_VARIABLE, EXPECTED_VARIABLE), sources, strict=True):
            program.execute(make_assignment(variable, source))
        actual, expected = operands = program.variables[ACTUAL_VARIABLE], program.variables[EXPECTED_VARIABLE]
        tolerance, up_to_phase = values.get("tolerance"), bool(values.get("up_to_phase"))
        shapes = () if tolerance is None else tuple(np.shape(np.asarray(value)) for value in operands)
        are_arrays = tuple(
            isinstance(value, np.ndarray | np.number | int | float | complex)
            and np.asarray(value).dtype != object
            for value in operands
        )
        if up_to_phase and shapes[0] == shapes[1]:
            actual = np.asarray(actual) * np.exp(-1j * np.angle(np.vdot(expected, actual)))
        self.operands = record_operands(actual, expected, tolerance is not None)
        tolerance = tolerance and float(tolerance)
        self.comparison = Comparison(str(error), tolerance, up_to_phase, shapes, are_arrays, reference_name)

"""Runs a script's check in the interpreter, and writes the trace of its failure."""

import ast
import pickle
import re
import traceback
from collections.abc import Collection
from pathlib import Path

from qcross.runtime.errors import describe_error
from qcross.runtime.protocol import SdkError
from qcross.runtime.syntax import find_assigned_names, list_read_names
from qcross.runtime.unrolling.failures import ScriptFailure, Trace
from qcross.runtime.unrolling.interpreter import Interpreter
from qcross.runtime.unrolling.residual import ResidualProgram

MAX_PRINTED_LENGTH = 1000
_MAX_PRINTED_LINE_LENGTH = 160
_MAX_REPEATED_LAMBDA_LENGTH = 120
_UNINFORMATIVE_NAME_PATTERN = re.compile(r"bit|wire|layout|node|symbol|parameter|angle|^__|^actual|^expected")


def _is_needed_precondition(guard: ast.stmt, program: ResidualProgram, is_mismatch: bool) -> bool:
    """Return whether `guard` is `has_x` for an `x` that is called later, since a fix may make it false."""
    later_source = "\n".join(map(ast.unparse, program.statements[program.statements.index(guard) + 1 :]))
    is_used = any(f".{name}(" in later_source for name in re.findall(r"\.has_(\w+)", ast.unparse(guard)))
    return is_used and (program.reads_output(guard) or not is_mismatch)


def _is_probe(statement: ast.stmt, program: ResidualProgram) -> bool:
    """Return whether a statement of the setup has no effect, and only tests that its arguments are valid."""
    match statement:
        case ast.Expr(ast.Tuple(calls)):
            return all(
                isinstance(call, ast.Call) and ast.unparse(call.func) in program.functions for call in calls
            )
        case ast.Expr(ast.Call(function)):
            return (name := ast.unparse(function)) == "ast.parse" or isinstance(
                program.functions.get(name), ast.Lambda
            )
    return False


def _list_shared_lambdas(module: ast.Module) -> list[str]:
    """Return the variables that hold a long lambda and are read repeatedly. Inlining would duplicate their bodies."""
    read_names = list_read_names(module)
    return [
        name
        for statement in module.body
        if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Lambda)
        for name in find_assigned_names(statement)
        if read_names.count(name) > 1 and len(ast.unparse(statement.value)) > _MAX_REPEATED_LAMBDA_LENGTH
    ]


def _is_printable(value: object) -> bool:
    """Return whether `value` is a program's text, an SDK's object or a list of those, with a short, stable `str`."""
    items = value if isinstance(value, list) else [value]
    is_text = isinstance(value, str) and "\n" in value
    is_object = bool(items) and not any(
        type(item).__module__ == "builtins" or hasattr(item, "dtype") or hasattr(item, "dims")
        for item in items
    )
    try:
        text = str(value) if is_text or is_object else ""
    except Exception:  # A faulty object may be unprintable.
        return False
    max_length = MAX_PRINTED_LENGTH if "\n" in text or isinstance(value, list) else _MAX_PRINTED_LINE_LENGTH
    return len(text) <= max_length and not re.search(r"^[\w, [\]]*$|^\[?<|0x[0-9a-f]{6}", text)


def _list_printable_names(program: ResidualProgram) -> dict[str, bool]:
    """Return the variables with printable results of SDK calls: those with text first, and then the latest."""
    names = [
        name
        for name, value in reversed(program.variables.items())
        # The result of an overloaded operator, as in `result = term**2`, is not among `output_names`.
        if (name in program.output_names or name.startswith("result"))
        and not _UNINFORMATIVE_NAME_PATTERN.search(name)
        and _is_printable(value)
    ]
    names.sort(key=lambda name: not isinstance(program.variables[name], str))
    return {name: "\n" in str(program.variables[name]) for name in names}


def record_trace(script: str, output_path: str, opaque_names: Collection[str], signal_name: str = "") -> None:
    """Run `script`, whose last statement calls a check, and write its Trace to `output_path` if it fails.

    If the process is expected to die of `signal_name`, the trace is written before each statement instead.
    """
    module = ast.parse(script)
    *setup, check = module.body
    call = next(node for node in ast.walk(check) if isinstance(node, ast.Call))
    imported_names = {
        node.asname or node.name.partition(".")[0] for node in ast.walk(module) if isinstance(node, ast.alias)
    }
    program = ResidualProgram(imported_names | find_assigned_names(*setup))
    for statement in setup:
        while isinstance(statement, ast.Assign) and isinstance(branches := statement.value, ast.IfExp):
            statement.value = branches.body if program.evaluate(branches.test) else branches.orelse
        if not _is_probe(statement, program):
            program.execute(statement)
    program.finish_setup()
    interpreter = Interpreter(program, [*opaque_names, *_list_shared_lambdas(module)])

    def write_trace(statements: list[ast.stmt], error: SdkError, is_success_required: bool = False) -> None:
        comparison = interpreter.comparison
        unneeded_guards = [
            guard
            for guard in interpreter.skip_guards
            if guard in program.statements and not _is_needed_precondition(guard, program, bool(comparison))
        ]
        trace = Trace(
            "\n".join(ast.unparse(statement) for statement in statements if statement not in unneeded_guards),
            ScriptFailure(error, interpreter.operands),
            comparison,
            interpreter.is_success_required or is_success_required,
            _list_printable_names(program) if comparison or interpreter.is_success_required else {},
        )
        Path(output_path).write_bytes(pickle.dumps(trace, 5))

    if signal_name:
        program.before_run = lambda statements: write_trace(statements, SdkError(signal_name, "", ()))
    try:
        interpreter.inline_call(program.functions[ast.unparse(call.func)], call)
    except BaseException as error:
        function_names = {frame.f_code.co_name for frame, _ in traceback.walk_tb(error.__traceback__)}
        write_trace(program.statements, describe_error(error), "require_success" in function_names)

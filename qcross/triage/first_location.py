"""Structural rules that select the first location. They move one function to the front and change no score."""

import linecache
from collections.abc import Sequence

from qcross.runtime.tracing.messages import FunctionKey
from qcross.triage.failure_trace import FailureTrace


def select_first_function(trace: FailureTrace, keys: Sequence[FunctionKey]) -> FunctionKey:
    """Return the function to list first. `keys` is not empty, and is in descending order of score."""
    if entry_point := _find_native_entry_point(trace):
        return entry_point
    candidates = (
        key for key in keys if not (trace.is_verified_setup(key) or _is_common_constructor(trace, key))
    )
    key = next(candidates, keys[0])
    return _find_helper_caller(trace, key) or key


def _find_native_entry_point(trace: FailureTrace) -> FunctionKey | None:
    """Return the native call that computed a wrong result, unless the project's Python code is suspect."""
    if trace.reply.error:
        return None
    functions = {
        key: function
        for key, function in trace.functions.items()
        if function.lines and key.package in trace.project_modules
    }
    if any(function.path and _has_distinct_line(trace, key) for key, function in functions.items()):
        return None
    return max(
        (key for key, function in functions.items() if not function.path),
        key=lambda key: (key in trace.component_functions, functions[key].last_call_index),
        default=None,
    )


def _is_common_constructor(trace: FailureTrace, key: FunctionKey) -> bool:
    """Return whether `key` only stores the options of a program's pass or simulator, as in the passing runs."""
    class_name, _, method_name = key.name.rpartition(".")
    return (
        method_name == "__init__"
        and class_name in trace.component_names
        and trace.request.is_verified
        and not trace.functions[key].setup_lines
        and key not in trace.stack_lines
        and not trace.functions[key].loses_information
        and not _has_distinct_line(trace, key)
    )


def _find_helper_caller(trace: FailureTrace, key: FunctionKey) -> FunctionKey | None:
    """Return the caller of `key` if `key` is another module's helper that failed on the arguments it received."""
    stack = list(trace.stack_lines)
    if len(stack) < 2 or stack[0] != key or "." in key.name or stack[1].file == key.file:
        return None
    statement = linecache.getline(trace.functions[key].path, trace.stack_lines[key])
    return stack[1] if statement.lstrip().startswith("return ") else None


def _has_distinct_line(trace: FailureTrace, key: FunctionKey) -> bool:
    """Return whether the failing call executed a line of `key` that no passing run executes."""
    passing_lines = {line for run in trace.reply.passing_runs if key in run for line in run[key].lines}
    return not passing_lines.issuperset(trace.functions[key].lines)

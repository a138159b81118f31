"""Shortens a confirmed finding's script. A shorter script is accepted only if it fails with the same values."""

import ast
import pickle
import re
import tempfile
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from qcross.cases import plugins
from qcross.platforms import Platform
from qcross.platforms.folding import format_statements
from qcross.platforms.inlining import copy_function, list_function_names
from qcross.platforms.scripts import assemble_script, split_imports
from qcross.records.findings import Finding
from qcross.runtime.syntax import find_assigned_names, find_undefined_names, list_read_names
from qcross.runtime.unrolling.failures import (
    ScriptFailure,
    Trace,
)
from qcross.triage.api_descriptions import add_printed_values, correct_subject, refine_title
from qcross.triage.array_relations import describe_trace_operands
from qcross.triage.confirmation import ScriptRun, ScriptRunner
from qcross.triage.dead_code import remove_dead_code
from qcross.triage.signatures import format_crash_site, normalize_message, sanitize_message
from qcross.triage.source_locations import add_diagnostics
from qcross.triage.trace_scripts import format_trace
from qcross.triage.variant_runner import start_time_budget

TIME_BUDGET_SECONDS = 5.0
"""After this time, only the first candidate is still run."""
_OPERAND_TOLERANCE = 1e-9
_COMPARED_WORD_COUNT = 8


class _ScriptSimplifier:
    def __init__(
        self, finding: Finding, runner: ScriptRunner, raise_if_cancelled: Callable[[], None]
    ) -> None:
        self._finding, self._runner, self._raise_if_cancelled = finding, runner, raise_if_cancelled
        self._platform = platform = plugins.load_platforms()[finding.platform]
        self._is_signal = finding.exit_reason.startswith("SIG")
        module = ast.parse(finding.script)
        imports = [node for node in module.body if isinstance(node, ast.Import | ast.ImportFrom)]
        self._imports = format_statements(list(imports))
        self._equivalents = _load_equivalents(platform, find_assigned_names(*module.body))
        self._has_time_left = start_time_budget(TIME_BUDGET_SECONDS)

    def _call_recorder(self, function: str, script: str, *arguments: object) -> tuple[ScriptRun, Any]:
        """Call a function of `qcross.runtime.unrolling` in a fresh process, and return what it recorded."""
        module, _, name = function.partition(".")
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory, "record")
            # The imports select the fork server.
            driver = f"{self._imports}\nfrom qcross.runtime.unrolling.{module} import {name}\n"
            driver += f"{name}({script!r}, {str(path)!r}, *{arguments!r})"
            run = self._run(driver)
            return run, pickle.loads(path.read_bytes()) if path.exists() else None

    def _run(self, script: str) -> ScriptRun:
        interpreter = self._finding.interpreters[self._finding.script_platforms[0]]
        return self._runner.run(script, interpreter, raise_if_cancelled=self._raise_if_cancelled)

    def _has_new_undefined_name(self, script: str) -> bool:
        return not find_undefined_names(script) <= find_undefined_names(self._finding.script)

    def simplify_program_script(self) -> Finding:
        finding = self._finding
        for equivalents in [self._equivalents, {}] if self._equivalents else [{}]:
            script = remove_dead_code(finding.script, equivalents)
            if script == finding.script or self._has_new_undefined_name(script):
                continue
            run = self._run(script)
            if run.reproduces_failure(finding.exit_reason) and run.output == finding.output:
                return add_diagnostics(replace(finding, script=script), run)
        return finding

    def simplify_api_script(self) -> Finding:
        finding = self._finding
        if direct_script := _substitute_direct_checks(finding.script, self._platform):
            trace = self._record_trace(direct_script, [])
            is_usable = trace and _is_failure_of(finding, trace) and _has_same_origin(finding, trace)
            if trace and is_usable and (simplified := self._apply_trace(trace, {})):
                return simplified
        trace = self._record_trace(finding.script, [*self._equivalents])
        is_usable = trace and _is_failure_of(finding, trace)
        return (trace and is_usable and self._apply_trace(trace, self._equivalents)) or finding

    def _record_trace(self, script: str, opaque_names: list[str]) -> Trace | None:
        signal_name = self._finding.exit_reason if self._is_signal else ""
        trace: Trace | None = self._call_recorder(
            "recording.record_trace", script, opaque_names, signal_name
        )[1]
        return trace

    def _apply_trace(self, trace: Trace, equivalents: dict[str, str]) -> Finding | None:
        """Return the finding with the first script of `trace` that fails as `trace` does."""
        finding, scripts = self._finding, set[str]()
        for keep_calls, replacements in product((False, True), (equivalents, {})):
            script = format_trace(finding, trace, replacements, keep_calls=keep_calls)
            if (
                script in scripts
                or self._has_new_undefined_name(script)
                or (scripts and not self._has_time_left())
            ):
                continue
            scripts.add(script)
            if self._is_signal:
                if (run := self._run(script)).reproduces_failure(finding.exit_reason):
                    return add_diagnostics(replace(finding, script=script, output=run.output), run)
                continue
            is_numeric = trace.comparison is not None and trace.comparison.tolerance is not None
            run, failure = self._call_recorder("failures.record_failure", script, is_numeric)
            if failure and not run.is_unrunnable and _is_same_failure(failure, trace.failure):
                relation = describe_trace_operands(trace)
                title = refine_title(finding.reproducer_title, run.output, relation)
                finding = replace(
                    finding,
                    reproducer_title=add_printed_values(
                        correct_subject(title, list_read_names(ast.parse(script))), script, run.output
                    ),
                    script=script,
                    output=run.output,
                    stderr=run.stderr,
                    exit_reason=run.exit_reason,
                    observations=(relation,) if relation and title == finding.reproducer_title else (),
                )
                # The traceback of `run` is that of the recorder, so the script runs once more by itself.
                return add_diagnostics(finding, self._run(script)) if finding.traceback else finding
        return None


def simplify_script(
    finding: Finding, runner: ScriptRunner, raise_if_cancelled: Callable[[], None]
) -> Finding:
    """Return `finding` with a shorter script, or unchanged if none fails in the same way."""
    is_deterministic = finding.failed_runs == finding.total_runs > 0
    if (
        not is_deterministic
        or finding.exit_reason == "Timeout"
        or len(set(finding.interpreters.values())) != 1
    ):
        return finding
    simplifier = _ScriptSimplifier(finding, runner, raise_if_cancelled)
    try:
        return (
            simplifier.simplify_program_script()
            if finding.test_input.calls
            else simplifier.simplify_api_script()
        )
    except (ArithmeticError, AttributeError, LookupError, SyntaxError, TypeError, ValueError):
        return finding  # Constant folding evaluates the script's expressions, which may raise.


def _load_equivalents(platform: Platform, helper_names: set[str]) -> dict[str, str]:
    names = list_function_names(platform.equivalents_module) if platform.equivalents_module else []
    return {name: copy_function(platform.equivalents_module, name) for name in names if name in helper_names}


def _substitute_direct_checks(script: str, platform: Platform) -> str:
    """Return `script` with the platform's direct versions of its functions, or "" if there is none."""
    module, statements = platform.direct_checks_module, ast.parse(script).body
    function_names = {node.name for node in statements if isinstance(node, ast.FunctionDef)}
    names = [name for name in list_function_names(module) if name in function_names] if module else []
    if not names:
        return ""
    imports, definitions, replacements = list[str](), dict[str, ast.stmt](), dict[str, ast.stmt]()
    for name in names:
        new_imports, source = split_imports(copy_function(module, name))
        imports += new_imports
        *dependencies, replacements[name] = ast.parse(source).body
        definitions |= {key: node for node in dependencies for key in find_assigned_names(node)}
    definitions |= replacements  # A dependency may be the original of a replaced helper.
    imports += (ast.unparse(node) for node in statements if isinstance(node, ast.Import | ast.ImportFrom))
    kept = [
        node
        for node in statements[bool(ast.get_docstring(ast.parse(script))) :]
        if not isinstance(node, ast.Import | ast.ImportFrom)
        and not (isinstance(node, ast.FunctionDef) and node.name in definitions)
    ]
    return assemble_script([*imports, format_statements([*definitions.values(), *kept])])


def _has_same_origin(finding: Finding, trace: Trace) -> bool:
    """Return whether `trace` fails the same assertion as `finding`, or raises in the same function."""
    error = trace.failure.error
    if error.type == "AssertionError" and not error.frames:
        return sanitize_message(error.message) == finding.message
    return (
        not error.frames
        or f"in {error.frames[-1].function.rpartition('.')[2]}" in finding.traceback
        or not finding.traceback
    )


def _is_failure_of(finding: Finding, trace: Trace) -> bool:
    words = re.findall(r"[A-Za-z]{3,}", sanitize_message(trace.failure.error.message).partition("\n")[0])
    has_same_message = all(word in finding.message + finding.output for word in words[:_COMPARED_WORD_COUNT])
    # A check may have reported an exception as a mismatch.
    is_caught = trace.is_success_required and finding.exit_reason == "AssertionError"
    return has_same_message and (is_caught or trace.failure.error.type == finding.exit_reason)


def _is_same_failure(actual: ScriptFailure, expected: ScriptFailure) -> bool:
    keys = {
        (format_crash_site(item.error), normalize_message(item.error.message)) for item in (actual, expected)
    }
    return len(keys) == 1 and all(map(_is_same_operand, actual.operands, expected.operands))


def _is_same_operand(actual: str | list[complex], expected: str | list[complex]) -> bool:
    if isinstance(actual, str) or isinstance(expected, str):
        return sanitize_message(str(actual)) == sanitize_message(str(expected))
    return len(actual) == len(expected) and np.allclose(
        actual, expected, 0, _OPERAND_TOLERANCE, equal_nan=True
    )

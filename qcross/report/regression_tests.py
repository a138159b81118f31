"""Converts a finding's script to a test in the style of the upstream project. See docs/reports.md."""

import math
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from qcross.errors import BadInput
from qcross.escaping import to_single_line
from qcross.oracles.verdicts import FailureKind
from qcross.platforms.scripts import assemble_script, format_text_literal
from qcross.platforms.services import get_url_variable
from qcross.platforms.suite_conventions import SuiteConventions
from qcross.records.findings import Finding
from qcross.records.report_titles import get_report_title
from qcross.report.expectations import split_docstring
from qcross.report.script_parts import INDENT, indent_code, remove_reporting, split_parts
from qcross.report.suite_assertions import convert_assertions
from qcross.report.suite_paths import find_test_path

MAX_NAME_WORDS = 10
MAX_DOCSTRING_WIDTH = 90
MISS_PROBABILITY = 0.001
"""For a script that fails only in some runs, the probability that all of the test's runs pass."""
_FILLER_WORDS = {"a", "an", "the", "that", "is", "its"}


@dataclass(frozen=True)
class RegressionTest:
    source: str
    """A complete Python module."""
    path: str
    """The file of the upstream repository that the test belongs in, or "" if that is not known."""
    notes: tuple[str, ...]
    """For the user: where the test belongs, and how to run it."""


def build_regression_test(finding: Finding, *, is_standalone: bool = False) -> RegressionTest:
    """`is_standalone` replaces the helpers that only the project's repository has."""
    if not finding.failed_runs:
        raise BadInput(
            f"The script of {finding.id} did not fail in a fresh process, so no test can come from it."
        )
    conventions = finding.upstream_project.tests
    if is_standalone and conventions.base_class:
        conventions = replace(conventions, base_class="unittest.TestCase", counts_assertion="")
    promise, code = split_docstring(finding.script)
    try:
        code = remove_reporting(code)
    except (SyntaxError, ValueError) as error:
        raise BadInput(f"The script of {finding.id} is not valid Python: {error}") from None
    name = _make_test_name(finding)
    emit_parts = _emit_subprocess_parts if _needs_subprocess(finding) else _emit_inline_parts
    imports, definitions, body = emit_parts(finding, conventions, code, name)
    summary = f"Regression test: {to_single_line(get_report_title(finding)).removesuffix('.')}."
    docstring = format_text_literal(summary)
    if promise:
        indent = INDENT * (2 if conventions.base_class else 1)
        paragraph = textwrap.indent(textwrap.fill(to_single_line(promise), MAX_DOCSTRING_WIDTH), indent)
        docstring = format_text_literal(f"{summary}\n\n{paragraph}\n{indent}")
    parameters, annotation = "self" if conventions.base_class else "", " -> None" * conventions.is_annotated
    test = f"def test_{name}({parameters}){annotation}:\n" + indent_code(f"{docstring}\n{body}")
    if conventions.base_class:
        module, _, class_name = conventions.base_class.rpartition(".")
        imports.append(f"from {module} import {class_name}")
        suite_name = "".join(map(str.capitalize, _split_words(_get_subject(finding))[:MAX_NAME_WORDS]))
        test = f'class Test{suite_name}Regression({class_name}):\n    """Regression tests."""\n\n{indent_code(test)}'
    # The function that a subprocess runs has its own imports.
    header = _format_imports(imports, test if _needs_subprocess(finding) else f"{definitions}\n{test}")
    source = "\n\n\n".join(filter(None, [header, definitions, test])) + "\n"
    path = find_test_path(finding)
    return RegressionTest(source, path, tuple(_generate_notes(finding, conventions, path, is_standalone)))


def _format_imports(imports: list[str], code: str) -> str:
    """Return the `imports` that `code` uses, merged and sorted."""
    script = assemble_script(["\n".join([*imports, "", code])])
    return "\n".join(takewhile(lambda line: re.match(r"import |from |$", line), script.split("\n"))).strip()


def _needs_subprocess(finding: Finding) -> bool:
    """Return whether the bug would end the test runner, or depends on the process, as with its hash seed."""
    is_fatal = finding.failure_kind is FailureKind.HANG or finding.exit_reason.startswith(
        ("SIG", "exit", "Timeout")
    )
    return (is_fatal and finding.exit_reason != "TimeoutError") or finding.failed_runs < finding.total_runs


def _emit_inline_parts(
    finding: Finding, conventions: SuiteConventions, code: str, _name: str
) -> tuple[list[str], str, str]:
    """Return the module's imports and definitions, and the test's body."""
    parts = split_parts(code)
    imports, body = convert_assertions(parts.body, conventions, _get_error_size(finding))
    if finding.deprecation_warnings:  # Most of the suites turn these warnings into errors.
        imports.append("import warnings")
        body = "with warnings.catch_warnings():\n" + indent_code(f'warnings.simplefilter("ignore")\n{body}')
    return [*parts.imports, *imports], parts.definitions, body


def _emit_subprocess_parts(
    finding: Finding, conventions: SuiteConventions, code: str, name: str
) -> tuple[list[str], str, str]:
    """Like `_emit_inline_parts`, for a test that runs `code` in a new interpreter."""
    function = f"_reproduce_{name}"
    definition = f"def {function}(){' -> None' * conventions.is_annotated}:\n{indent_code(code.strip())}"
    assertion = "assert process.returncode == 0, process.stderr"
    if conventions.base_class:
        assertion = "self.assertEqual(process.returncode, 0, process.stderr)"
    run = f"process = subprocess.run(command, capture_output=True, text=True, check=False)\n{assertion}"
    reason = "the bug would end the test runner"
    if (pass_rate := 1 - finding.failed_runs / finding.total_runs) > 0:
        run = f"for _ in range({math.ceil(math.log(MISS_PROBABILITY, pass_rate))}):\n{indent_code(run)}"
        reason = "the bug shows only in some of them"
    body = (
        f"# Each run has its own process, because {reason}.\n"
        f"function = {function}\n"
        'command = [sys.executable, "-c", f"{inspect.getsource(function)}{function.__name__}()"]\n'
        f"{run}"
    )
    return ["import inspect", "import subprocess", "import sys"], definition, body


def _get_error_size(finding: Finding) -> float:
    """Return the distance or the phase in the oracle's message, or 0 if it has none."""
    match = re.search(r"(?:distance|output is|by) (\d+(?:\.\d+)?(?:e[-+]?\d+)?)\b", finding.message)
    return float(match[1]) if match and finding.test_input.calls else 0.0


def _split_words(text: str) -> list[str]:
    words = re.findall(r"[A-Z]+\d*(?![a-z])|[A-Za-z][a-z\d]*|\d+", text)
    return [word.lower() for word in words if word.lower() not in _FILLER_WORDS]


def _get_subject(finding: Finding) -> str:
    """Return the call that the test makes. The component of a crash may be any function that this call uses."""
    if finding.failure_kind is FailureKind.CRASH and finding.test_input.calls:
        step = finding.test_input.calls[-1].step
        return step.component or step.name
    return finding.component


def _make_test_name(finding: Finding) -> str:
    """Return the component followed by the title's description of the input, which still fits after the fix."""
    title = get_report_title(finding).partition(": ")[0]
    title = re.sub(r"an? (circuit|input|program) with ", "", title)
    condition = re.search(r" (on|for|with|when|if|of) .*", title.replace(_get_subject(finding), "", 1))
    predicates = r" (raises|gives|returns|builds|exports|produces|crashes|hangs|panics)\b.*?(?= (on|for) |$)"
    condition_words = _split_words(re.sub(predicates, "", condition[0])) if condition else ["regression"]
    words = [*_split_words(_get_subject(finding)), *condition_words][:MAX_NAME_WORDS]
    return re.sub(r"(_(and|for|if|in|of|on|or|to|when|with))+$", "", "_".join(words))


def _generate_notes(
    finding: Finding, conventions: SuiteConventions, path: str, is_standalone: bool
) -> Iterator[str]:
    repository = finding.upstream_project.repository
    if path:
        yield f"The test probably belongs in {path} of {repository}."
    else:
        yield f"The test is for {repository}. No test file follows from the finding's location."
    if conventions.base_class and not is_standalone:
        yield (
            f"{conventions.base_class} is only in that repository. Run the test from the root of a checkout, "
            "or pass --standalone for a version that runs on an installed package."
        )
    else:
        runner = "unittest" if conventions.base_class else "pytest"
        yield f"To run it on the installed package, save it as test_bug.py and run: python -m {runner} test_bug.py"
    if conventions.note:
        yield conventions.note
    if len(finding.script_platforms) > 1:
        yield f"It imports several SDKs, which must be in one environment: {', '.join(finding.script_platforms)}."
    for service in finding.services:
        yield f"It needs the address of a {service} server in {get_url_variable(service)}."
    if finding.unconfirmed_reason:
        yield f"This is only a suspect: {to_single_line(finding.unconfirmed_reason)}"

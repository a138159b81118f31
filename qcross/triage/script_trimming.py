"""Removes arguments and text filters that a program's script does not need for its failure."""

import ast
import re
from collections.abc import Callable
from dataclasses import replace

from qcross.oracles.verdicts import FailureKind
from qcross.platforms.scripts import assemble_script, format_text_literal
from qcross.records.findings import Finding
from qcross.triage.confirmation import ScriptRunner
from qcross.triage.source_locations import add_diagnostics

_SAMPLING_KEYWORD_PATTERN = r"\w*seed\w*|shots"


def trim_script(
    finding: Finding, subject: str, runner: ScriptRunner, raise_if_cancelled: Callable[[], None]
) -> Finding:
    """Return `finding` with a trimmed script if that prints the same. `subject` is the subject of its title."""
    if finding.failed_runs != finding.total_runs or len(set(finding.interpreters.values())) != 1:
        return finding
    script = remove_text_filters(finding.script)
    # A title must not attribute a crash to an option that it does not depend on.
    if finding.failure_kind is FailureKind.CRASH and (match := re.search(r"\((\w+)=[^.]", subject)):
        script = remove_keyword_arguments(script, f"{match[1]}|{_SAMPLING_KEYWORD_PATTERN}")
    changed_lines = (line[1:].strip() for change in finding.passing_changes for line in change.split("\n"))
    if script == finding.script or any(
        line in finding.script and line not in script for line in changed_lines
    ):
        return finding
    interpreter = finding.interpreters[finding.script_platforms[0]]
    run = runner.run(script, interpreter, raise_if_cancelled=raise_if_cancelled)
    is_same_failure = run.reproduces_failure(finding.exit_reason) and run.output == finding.output
    # The output of a signal does not identify its cause.
    if not is_same_failure or finding.exit_reason.startswith("SIG") or run.stderr != finding.stderr:
        return finding
    return add_diagnostics(replace(finding, script=script), run)


def remove_keyword_arguments(script: str, keyword_pattern: str) -> str:
    """Remove each argument with a literal value whose keyword matches `keyword_pattern`."""
    for node in ast.walk(ast.parse(original_script := script)):
        match node:
            case ast.keyword(str(keyword), ast.Constant()) if re.fullmatch(keyword_pattern, keyword):
                source = re.escape(ast.get_source_segment(original_script, node) or "")
                script = re.sub(rf", {source}(?=[,)])|(?<=\(){source}(, |(?=\)))", "", script)
    return script


def remove_text_filters(script: str) -> str:
    """Remove a call `re.sub(pattern, "", ...)` and its comment. If it filters a literal, edit the literal instead."""
    module = ast.parse(script)
    literals = {
        ast.unparse(node.targets[0]): node.value.value
        for node in module.body
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
    }
    for node in ast.walk(module):
        match node:
            case ast.Call(
                ast.Attribute(ast.Name("re"), "sub"), [ast.Constant(str(pattern)), ast.Constant(""), operand]
            ):
                call_source, source = (ast.get_source_segment(script, item) or "" for item in (node, operand))
                lines = script.split("\n")
                if lines[node.lineno - 2].lstrip().startswith("#"):
                    del lines[node.lineno - 2]
                code = "\n".join(lines[module.body[0].end_lineno :]).replace(call_source, source)
                if isinstance(text := literals.get(source), str):
                    new_text = re.sub(f"(?:{pattern})\n?", "", text)
                    code = code.replace(format_text_literal(text), format_text_literal(new_text))
                imports = re.findall(r"(?m)^(?:from \S+ )?import .*", code)
                body = re.sub(r"(?m)^(?:from \S+ )?import .*\n", "", code)
                return assemble_script([*imports, body], ast.get_docstring(module, clean=False) or "")
    return script

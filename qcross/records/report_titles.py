"""The title of a finding in drafts. Unlike `Finding.title`, it may describe the reproducer and quote its error."""

import re
import textwrap

from qcross.escaping import to_single_line
from qcross.oracles.verdicts import FailureKind
from qcross.platforms.scripts import format_text_literal
from qcross.records.findings import Finding

MAX_TITLE_LENGTH = 150
_DUMP_PATTERN = re.compile(r":?\s*(\{[^{}]{30,}\}|\[[^\[\]]{30,}\]|<[^<>]{30,}>+)")
_KEYWORD_ARGUMENT_PATTERN = re.compile(r"(?<=\w)\((\w+)=[^(),]*\)")
_VALIDATOR_PATTERN = re.compile(r"# This raises (\w+) if (.*)\.\n\s*(.+)")
"""Matches the comment on a script's own validation of an SDK's output, and the statement that follows it."""
_CRASH_TITLE_PATTERN = re.compile(r"(.*? (?:raises \w+|panics))((?: (?!raises)[^:]*)?)(: .*)?")


def shorten_title(title: str) -> str:
    """Remove long bracketed values from `title`, then its last list items or words, to fit MAX_TITLE_LENGTH."""
    title = _DUMP_PATTERN.sub("", title)
    while len(title) > MAX_TITLE_LENGTH and (match := re.fullmatch(r"(.*)(?:,| and) an? .*", title)):
        title = re.sub(r", (an? [^,]*)$", r" and \1", match[1])
    return textwrap.shorten(title, MAX_TITLE_LENGTH, placeholder=" ...")


def get_report_title(finding: Finding) -> str:
    """Return the reproducer's more specific title, unless a review has replaced the title that the script states."""
    is_generated = finding.script.startswith(format_text_literal(finding.title).removesuffix('"""') + ".")
    if not (is_generated and finding.reproducer_title):
        return finding.title
    # Script simplification removes a keyword argument that the failure does not depend on.
    title = _KEYWORD_ARGUMENT_PATTERN.sub(
        lambda argument: argument[0] if argument[1] in _get_code(finding) else "", finding.reproducer_title
    )
    title = re.sub(r"a non-default (\w+)", lambda match: _find_argument(finding, match[1]) or match[0], title)
    if finding.failure_kind is FailureKind.CRASH and (match := _CRASH_TITLE_PATTERN.fullmatch(title)):
        summary, inputs, error_text = match.groups("")
        summary = _add_calling_component(finding, summary)
        title = summary + inputs + error_text
        if is_loop_guard_error(finding):
            title = f"{summary.partition(' raises ')[0]} does not terminate{inputs}"
        elif violation := find_validation_failure(finding):
            subject, inputs = summary.partition(" raises ")[0], inputs.replace(" on ", " for ", 1)
            title = f"{subject} gives invalid output{inputs}: {violation}"
        elif error_text or not inputs.startswith(" on "):
            quoted_title = f"{summary}{inputs}: {get_error_summary(finding)}".removesuffix(": ")
            title = quoted_title if len(quoted_title) <= MAX_TITLE_LENGTH else title
    return shorten_title(title)


def _get_code(finding: Finding) -> str:
    """Return the script without its docstring and its `expected:` line, which repeat the component's name."""
    return re.sub(r'(?s)\A""".*?"""|print\("expected: [^\n]*', "", finding.script)


def _find_argument(finding: Finding, keyword: str) -> str:
    """Return `keyword` with its value in the script, or "" unless that is one short literal."""
    arguments = set(re.findall(rf"""\b{keyword}=(?:[-\w.]+|"[^"\n]{{,30}}")(?=[,)])""", finding.script))
    return arguments.pop() if len(arguments) == 1 else ""


def _add_calling_component(finding: Finding, summary: str) -> str:
    """If `summary` starts with an inner pass that the script does not name, start with what the script calls."""
    name, code = summary.partition(" ")[0], _get_code(finding)
    for call in finding.test_input.calls[1:][-1:]:
        caller = call.step.component or call.step_name
        if len(name) > 1 and name.isidentifier() and name not in code and f"{caller}(" in code:
            return f"{caller} (in {name}){summary.removeprefix(name)}"
    return summary


def get_error_summary(finding: Finding) -> str:
    """Return the first sentence of the error message of a crash, without the exception type."""
    line = finding.message.partition(": ")[2].strip().partition("\n")[0]
    # Some exceptions format their message with repr().
    if match := re.fullmatch(r"""(['"])(?=\S+ )((?:\\.|(?!\1)[^\\])*)\1""", line):
        line = match[2].replace("\\'", "'")
    sentence = to_single_line(re.split(r"[.!](?:\s|$)", line)[0])
    return f"{sentence}...)" if sentence.endswith("(") else sentence


def find_validation_failure(finding: Finding) -> str:
    """Return the condition for which the script's own validator raised, or "" if another statement raised."""
    for match in _VALIDATOR_PATTERN.finditer(finding.script):
        if finding.message.startswith(match[1]) and match[3] in finding.traceback:
            return match[2]
    return ""


def is_loop_guard_error(finding: Finding) -> bool:
    """Return whether the script itself raises TimeoutError, to leave an infinite loop in the SDK."""
    return finding.exit_reason == "TimeoutError" and "raise TimeoutError(" in finding.script

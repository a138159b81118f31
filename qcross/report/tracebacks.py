"""Reads a finding's traceback."""

import ast
import re
from contextlib import suppress

from qcross.records.findings import Finding

MAX_CALL_LENGTH = 140
_FRAME_PATTERN = re.compile(r"^  File .*\n(?:    .*\n)*", re.MULTILINE)
_MODULE_FRAME_PATTERN = re.compile(r'^  File "<script>",.* in <module>\n    (.*)', re.MULTILINE)


def shorten_traceback(finding: Finding) -> str:
    """Remove caret lines, the script's line numbers, and frames of code that the simplified script no longer has."""

    def shorten_frame(match: re.Match[str]) -> str:
        header, *lines = re.sub(r"(?m)^ +[~^]+\n", "", match[0]).splitlines(keepends=True)
        if '"<script>"' not in header:
            return "".join([header, *lines])
        is_stale = lines and lines[0].strip() not in finding.script
        return "" if is_stale else "".join([re.sub(r", line \d+", "", header), *lines])

    return _FRAME_PATTERN.sub(shorten_frame, finding.traceback + "\n").removesuffix("\n")


def get_failing_line(finding: Finding) -> str:
    """Return the top-level line of the script that raised, or "" if the traceback lacks it."""
    lines: list[str] = _MODULE_FRAME_PATTERN.findall(shorten_traceback(finding))
    return lines[-1].strip() if lines else ""


def find_failing_call(finding: Finding) -> str:
    """Return the source of the call on the script's failing line, or "" if there is no short one."""
    line = get_failing_line(finding)
    line += " pass" * line.endswith(":")
    with suppress(SyntaxError, ValueError):  # The line may be a part of a statement.
        match ast.parse(line).body:
            case [
                ast.Assign(value=value) | ast.AugAssign(value=value) | ast.Expr(value=value) | ast.If(value)
            ]:
                source = ast.get_source_segment(line, value) or ""
                return source if "(" in source and len(source) <= MAX_CALL_LENGTH else ""
    return ""


def list_frame_positions(finding: Finding) -> list[tuple[str, int]]:
    """Return the file and line of each frame of an exception, outermost first."""
    positions = re.findall(r'(?m)^  File "(.*)", line (\d+), in ', finding.traceback)
    return [(file, int(line)) for file, line in positions]

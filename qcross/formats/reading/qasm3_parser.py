"""Parses OpenQASM 3 with the reference parser, except for lines that contain only one simple call.

Such lines dominate large files, and the reference parser needs 0.2 ms and kilobytes of memory for each.
"""

import heapq
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from antlr4.error.Errors import ParseCancellationException
from openqasm3 import ast

from qcross.errors import TextError, TooLarge
from qcross.formats.errors import InvalidText, UnsupportedText
from qcross.formats.libraries import KEYWORDS
from qcross.formats.reading import reference_parser
from qcross.formats.reading.scope import Statement, iterate_nodes
from qcross.formats.reading.simple_calls import SIMPLE_CALL_PATTERN, parse_simple_call
from qcross.limits import MAX_STATEMENT_LENGTH

_SIMPLE_CALL_LINE = re.compile(rf"[ \t]*{SIMPLE_CALL_PATTERN}[ \t\r]*(?://[^\r]*\r?)?", re.ASCII)
_SCAN_TOKEN = re.compile(r"""//.*|/\*|"[^"]*"|'[^']*'|\bpragma\b.*|@\w.*|[^\s]""")
_STATEMENT_START = re.compile(r"[ \t]*(?!else\b|OPENQASM\b)[A-Za-z]")
_CHUNK_SIZE = 1 << 15
"""The approximate character count per call of the reference parser, which buffers its whole input."""
_NON_GATE_KEYWORDS = KEYWORDS[3] - {"U"}
_UNPARSED_FORMS = {
    r"(?:\b(?:if|while)\s*\(|=)(?:(?!\bfor\b)[^;{])*\bin\s*[{\[]": "the membership operator `in`",
    r"\bextern\s+\w+\s*(?:->|;)": "`extern`",
}
"""Forms that the specification's text allows and its grammar lacks."""
_GREEK_MICROSECONDS = re.compile(r"(?<!\w)([\d.][\d_.eE]*[ \t]*)\N{GREEK SMALL LETTER MU}s\b")
"""The specification writes the unit with this letter, and the lexer expects the micro sign."""


def parse_program(text: str) -> tuple[list[Statement], Iterator[Statement]]:
    """Return the statements parsed by the reference parser, and all statements in source order."""
    lines = text.split("\n")
    simple_indices, chunk_starts, chunk_size = set[int](), [0], 0
    for index, is_top_level, is_simple in _classify_lines(lines):
        if is_simple:
            simple_indices.add(index)
            continue
        if is_top_level and chunk_size > _CHUNK_SIZE and _STATEMENT_START.match(lines[index]):
            chunk_starts.append(index)
            chunk_size = 0
        chunk_size += len(lines[index].partition("//")[0].strip())
        if chunk_size > _CHUNK_SIZE + MAX_STATEMENT_LENGTH:
            raise TooLarge(f"a line or a statement is longer than {MAX_STATEMENT_LENGTH >> 20} MB", index + 1)
    nodes: list[Statement] = []
    for start, stop in pairwise([*chunk_starts, len(lines)]):
        chunk = "\n".join(_get_placeholder(i, simple_indices) or lines[i] for i in range(start, stop))
        nodes += _parse_chunk(_GREEK_MICROSECONDS.sub(r"\1us", chunk), start)
    calls = (parse_simple_call(lines[index], index + 1) for index in sorted(simple_indices))
    return nodes, heapq.merge(nodes, calls, key=lambda node: node.span.start_line if node.span else 0)


def _classify_lines(lines: list[str]) -> Iterator[tuple[int, bool, bool]]:
    """Yield each line's index, whether it starts outside statements and comments, and if it is a simple call."""
    depth, is_finished, in_comment = 0, True, False
    for index, line in enumerate(lines):
        if not line:
            continue
        is_top_level = is_finished and not depth and not in_comment
        call = _SIMPLE_CALL_LINE.fullmatch(line) if is_top_level else None
        is_simple = call is not None and call["gate"] not in _NON_GATE_KEYWORDS
        yield index, is_top_level, is_simple
        column = 0
        while not is_simple:
            if in_comment:
                if (column := line.find("*/", column)) < 0:
                    break
                column, in_comment = column + 2, False
            if not (token := _SCAN_TOKEN.search(line, column)):
                break
            column, in_comment = token.end(), token[0] == "/*"
            if not token[0].startswith(("//", "/*")):
                depth += (token[0] == "{") - (token[0] == "}")
                # A brace after a statement closes a block. Any other may close a set, which a body follows.
                is_finished = token[0] == ";" or (token[0] == "}" and is_finished)


def _get_placeholder(index: int, simple_indices: set[int]) -> str:
    """Replace consecutive simple calls by an empty block, so that a following `else` or header is an error."""
    return "" if index not in simple_indices else " " if index + 1 in simple_indices else "{}"


def _parse_chunk(text: str, line_offset: int = 0) -> list[Statement]:
    try:
        statements = reference_parser.parse_program(f"{text}\n{{}}")  # Empty input would fail.
    except ParseCancellationException as error:
        token = error.args[0].offendingToken
        line = min(token.line, text.count("\n") + 1)
        for pattern, feature in _UNPARSED_FORMS.items():
            if re.search(pattern, text.split("\n")[line - 1].partition("//")[0]):
                raise UnsupportedText(f"{feature} is not supported", line + line_offset) from None
        description = repr(token.text) if line == token.line else "the end"
        raise InvalidText(f"syntax error at {description}", line + line_offset) from None
    except TextError as error:
        error.line = error.line and error.line + line_offset
        raise
    if not isinstance(statements[-1], ast.CompoundStatement):  # The appended block was parsed as a body.
        raise InvalidText("syntax error at the end", text.rstrip().count("\n") + 1 + line_offset)
    for node in iterate_nodes(statements) if line_offset else ():
        if node.span:
            node.span = replace(node.span, start_line=node.span.start_line + line_offset)
    return statements

"""Assembly of source fragments into one formatted script."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile

PRELUDE = "from math import pi\nimport numpy as np"
"""The names that every fragment may use without importing them."""

_IMPORT_PATTERN = re.compile(r"(?:from (?P<module>[\w.]+) )?import (?P<names>[\w., ]+)$")
_LONG_STRING = re.compile(r'"""(?:\\.|[^\\])*?"""', re.DOTALL)
_ROW = r"\[[-+\d.ej, ]+\]"
_TEXT_OR_MATRIX = re.compile(
    rf"""{_LONG_STRING.pattern}|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|#[^\n]*|\[(?P<rows>{_ROW}(?:, {_ROW})+)\]""",
    re.DOTALL,
)
_MAX_INLINE_MATRIX_LENGTH = 60


def assemble_script(fragments: Iterable[str], docstring: str = "") -> str:
    """Join `fragments`, with the imports that they use at the top."""
    imports: defaultdict[str, set[str]] = defaultdict(set)
    paragraphs = []
    for fragment in (PRELUDE, *fragments):
        statements, code = split_imports(fragment)
        for match in filter(None, map(_IMPORT_PATTERN.match, statements)):
            imports[match["module"] or ""].update(match["names"].split(", "))
        if code:
            paragraphs.append(code)
    body = "\n\n".join(paragraphs)
    if "[[" in body:
        body = _TEXT_OR_MATRIX.sub(_format_matrix_rows, body)
    header = [format_text_literal(docstring)] if docstring else []
    return "\n\n".join(filter(None, [*header, *_format_import_groups(imports, body), body])) + "\n"


def split_imports(fragment: str) -> tuple[list[str], str]:
    """Return the leading import statements of `fragment`, and the code after them."""
    lines = fragment.split("\n")
    statements = list(takewhile(_IMPORT_PATTERN.match, lines))
    return statements, "\n".join(lines[len(statements) :]).strip("\n")


def format_text_literal(text: str) -> str:
    """Return a triple-quoted Python literal for `text` that keeps its line breaks."""
    escaped_text = "\n".join(line.encode("unicode_escape").decode() for line in text.split("\n"))
    return '"""' + re.sub(r'"(?="|\Z)', r'\\"', escaped_text) + '"""'


def _format_matrix_rows(match: re.Match[str]) -> str:
    """Format a square matrix with one row on each line. Strings, comments and other lists are unchanged."""
    rows = re.findall(_ROW, match["rows"] or "")
    if len(match[0]) <= _MAX_INLINE_MATRIX_LENGTH or {row.count(",") + 1 for row in rows} != {len(rows)}:
        return match[0]
    line = match.string[match.string.rfind("\n", 0, match.start()) + 1 : match.start()]
    indent = " " * (len(line) - len(line.lstrip()))
    return "[\n" + "".join(f"{indent}    {row},\n" for row in rows) + f"{indent}]"


def _format_import_groups(imports: dict[str, set[str]], body: str) -> list[str]:
    code = re.sub(r"(?m)^ *#.*", "", _LONG_STRING.sub("", body))
    identifiers = set(re.findall(r"(?<![\w.])\w+", code))

    def filter_used_names(names: set[str]) -> list[str]:
        return sorted(name for name in names if name.split(" as ")[-1].split(".")[0] in identifiers)

    statements = [(name, f"import {name}") for name in filter_used_names(imports.pop("", set()))]
    for module in sorted(imports):
        if names := filter_used_names(imports[module]):
            statements.append((module, f"from {module} import {', '.join(names)}"))
    groups: tuple[list[str], list[str]] = ([], [])
    for module, statement in statements:
        groups[re.split(r"[. ]", module)[0] not in sys.stdlib_module_names].append(statement)
    return ["\n".join(group) for group in groups]

"""Harvests identifiers from the source files of an installed SDK, so that generated names can collide with them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from qcross.runtime.line_coverage import find_package_directories

_SOURCE_PATH_PATTERN = re.compile(r"qasm|quil|qpy|json|serializ|parser|lexer|export|gate|/io/|/circuit\.pyi")
"""Matches the path, within its package, of an importer, an exporter or a module that declares gates."""
_NAME = r"[A-Za-z_]\w{0,19}"
_SOURCE_NAME_PATTERN = re.compile(rf"""["']({_NAME})["']|^ +([A-Z]\w{{0,19}}) = \d+$""", re.ASCII | re.M)
"""Matches a string literal that is an identifier, or a member of an enumeration."""
_DECLARATION_PATTERN = re.compile(rf"^\s*(?:gate|opaque)\s+({_NAME})\b", re.ASCII | re.M)
MAX_FILE_COUNT = 4
MAX_SHORT_LENGTH = 7
SHORT_NAME_FACTOR = 3
"""Gate names and keywords are short, whereas most longer literals name attributes and dictionary keys."""


def harvest_identifiers(modules: Sequence[str]) -> tuple[list[str], dict[str, list[str]]]:
    """Return the identifiers in the packages `modules`, and the gates that each of their .inc files declares.

    Each identifier is repeated in proportion to the number of files that have it. A declared gate has the maximum.
    """
    file_counts: Counter[str] = Counter()
    included_gates: dict[str, set[str]] = {}
    for path in _iter_source_paths(modules):
        text = path.read_text(encoding="utf-8", errors="replace")
        if path.suffix == ".inc":
            gate_names = _DECLARATION_PATTERN.findall(text)
            included_gates.setdefault(path.name, set()).update(gate_names)
            file_counts.update(gate_names * MAX_FILE_COUNT)
        else:
            file_counts.update({literal or member for literal, member in _SOURCE_NAME_PATTERN.findall(text)})
    names: list[str] = []
    for name, file_count in sorted(file_counts.items()):
        factor = SHORT_NAME_FACTOR if len(name) <= MAX_SHORT_LENGTH else 1
        names += [name] * factor * min(file_count, MAX_FILE_COUNT)
    return names, {file_name: sorted(gates) for file_name, gates in sorted(included_gates.items())}


def _iter_source_paths(modules: Sequence[str]) -> Iterator[Path]:
    for directory in map(Path, find_package_directories(modules)):
        yield from directory.rglob("*.inc")
        for path in (*directory.rglob("*.py"), *directory.rglob("*.pyi")):
            relative_path = f"/{path.relative_to(directory).as_posix()}"
            if _SOURCE_PATH_PATTERN.search(relative_path) and "test" not in relative_path:
                yield path

"""Conversion of a Jupyter notebook's code cells to one Python script."""

import ast
import json
import re
import warnings
from bisect import bisect_right
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qcross.errors import BadInput

NOTEBOOK_SUFFIX = ".ipynb"

_PYTHON_CELL_MAGICS = ("time", "timeit", "capture", "prun")
_CODE_LOADING_MAGICS = ("run", "load", "store", "cd", "writefile", "file")
"""Later cells may depend on what these do, so omitting one could change the circuit."""
_IPYTHON_LINE_PATTERN = re.compile(r"(\s*)(?:([\w, ]+=\s*)?(?:!.*|%(\w+)\s*(.*))|\?+[\w.*]+|[\w.*]+\?+)\s*")


@dataclass(frozen=True)
class Notebook:
    script: str
    cell_starts: tuple[int, ...]
    """The line of `script` on which each cell starts, including those that are not code."""
    notes: tuple[str, ...]

    def convert_line_numbers(self, text: str) -> str:
        """Replace each line number of `script` in `text` by a cell number and a line in that cell."""

        def format_location(match: re.Match[str]) -> str:
            cell_number = bisect_right(self.cell_starts, line := int(match[1]))
            return f"line {line - self.cell_starts[cell_number - 1] + 1} of cell {cell_number}"

        return re.sub(r"(?:^|(?<=\()|(?<=\bon ))line (\d+)", format_location, text)


def read_notebook(path: Path) -> Notebook:
    """Raise `BadInput` unless `path` is a Python notebook in format 4."""
    try:
        document: Any = json.loads(path.read_text(encoding="utf-8-sig"))
        language = str(document.get("metadata", {}).get("kernelspec", {}).get("language", "python"))
        cells = ["".join(cell["source"]) if cell["cell_type"] == "code" else "" for cell in document["cells"]]
    except json.JSONDecodeError as error:
        raise BadInput(f"it is not valid JSON ({error})") from None
    except (AttributeError, KeyError, TypeError, RecursionError):
        raise BadInput("it is not a notebook in format 4, with a list of `cells`") from None
    if not language.lower().startswith("python"):
        raise BadInput(f"its kernel's language is {language}, not Python")
    lines, cell_starts, omitted_cells = list[str](), [], list[str]()
    for number, source in enumerate(cells, 1):
        cell_lines, has_omission = _convert_cell(re.split(r"\r\n?|\n", source), number)
        cell_starts.append(len(lines) + 1)
        lines += cell_lines
        omitted_cells += [str(number)] * has_omission
    notes = [f"IPython's magics and shell commands are omitted, in cell {', '.join(omitted_cells)}."]
    return Notebook("\n".join(lines) + "\n", tuple(cell_starts), tuple(notes) if omitted_cells else ())


def _convert_cell(lines: list[str], cell_number: int) -> tuple[list[str], bool]:
    """Return as many lines of Python, and whether anything was omitted."""
    first_index = next((index for index, line in enumerate(lines) if line.strip()), 0)
    if match := re.match(r"\s*%%(\w+)", lines[first_index]):
        _validate_magic(match[1], cell_number)
        if match[1] not in _PYTHON_CELL_MAGICS:
            return [""] * len(lines), True
        lines[first_index] = ""
    elif indent := re.match(r"\s*", lines[first_index])[0]:  # type: ignore[index]
        lines = [line.removeprefix(indent) for line in lines]  # IPython accepts an indented cell.
    has_omission = False
    # Only a line that Python rejects is converted, because a string or an expression can continue with `%`.
    while index := _find_syntax_error(lines):
        if not (match := _IPYTHON_LINE_PATTERN.fullmatch(lines[index - 1])):
            break  # Running the script reports the error.
        indent, assignment, magic, argument = match.groups()
        _validate_magic(magic, cell_number)
        if magic == "time":
            lines[index - 1] = f"{indent}{assignment or ''}{argument}"
        else:
            lines[index - 1], has_omission = f"{indent}pass", True
    return lines, has_omission


def _validate_magic(name: str | None, cell_number: int) -> None:
    if name in _CODE_LOADING_MAGICS:
        raise BadInput(f"cell {cell_number} uses the magic %{name}, which QCross does not run")


def _find_syntax_error(lines: list[str]) -> int | None:
    """Return the number of the first invalid line."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse("\n".join(lines))
    except SyntaxError as error:
        return min(error.lineno or 0, len(lines))
    except (ValueError, RecursionError, MemoryError):
        pass
    return None

"""Reading stack frames from the output of faulthandler."""

import ast
import re
from functools import cache
from pathlib import Path

from qcross.runtime.errors import get_relative_file
from qcross.runtime.protocol import Frame


def parse_fault_dump(log: str) -> tuple[Frame, ...]:
    """Return the stack that faulthandler printed as a process exited, outermost frame first."""
    # From Python 3.14, a section "Current thread's C stack trace" follows the Python frames.
    stack = log.rpartition("Current thread 0x")[2].partition("\n\n")[0]
    frames = re.findall(r'File "(.+\.py)", line (\d+) in ', stack)
    paths = [(Path(file), int(line)) for file, line in reversed(frames)]
    return tuple(
        Frame(
            module := _get_module_name(path),
            _get_qualified_name(path, line),
            get_relative_file(module, str(path)),
            line,
        )
        for path, line in paths
        if path.is_file()
    )


def _get_module_name(path: Path) -> str:
    submodules = [] if path.stem == "__init__" else [path.stem]
    for directory in path.parents:
        if not (directory / "__init__.py").exists():
            break
        submodules.insert(0, directory.name)
    return ".".join(submodules)


@cache
def _get_qualified_name(path: Path, line: int) -> str:
    """Return the function at `line` with its classes, which faulthandler omits."""
    nodes = ast.walk(ast.parse(path.read_bytes()))
    scopes = (node for node in nodes if isinstance(node, ast.ClassDef | ast.FunctionDef))
    return ".".join(scope.name for scope in scopes if scope.lineno <= line <= (scope.end_lineno or line))

"""Discovery of circuit files in a directory. Reading a Python file executes it, so most are skipped."""

import ast
import os
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from qcross.translation.imports import has_sdk_import, parse_module
from qcross.translation.notebooks import NOTEBOOK_SUFFIX

_TOOL_SCRIPTS = frozenset({"setup.py", "conftest.py", "noxfile.py", "conf.py"})
_PACKAGE_DIRECTORIES = frozenset({"site-packages", "dist-packages", "node_modules"})
_ENV_MARKERS = ("pyvenv.cfg", "conda-meta")


def find_circuit_files(
    directory: Path, suffixes: Collection[str], report_skip: Callable[[Path, str], None]
) -> Iterator[Path]:
    """Yield the files below `directory` that end in one of `suffixes` and are not hidden, in sorted order."""
    try:
        paths = sorted(path for path in directory.iterdir() if not path.name.startswith("."))
    except OSError as error:
        report_skip(directory, str(error.strerror))
        return
    for path in paths:
        is_directory = os.path.isdir(path)  # noqa: PTH112 - Path.is_dir raises PermissionError before 3.14.
        if not is_directory and path.suffix.lower() not in suffixes:
            continue
        try:
            reason = _get_skip_reason(path, is_directory=is_directory)
        except OSError as error:
            reason = str(error.strerror)
        if reason:
            report_skip(path, reason)
        elif is_directory:
            yield from find_circuit_files(path, suffixes, report_skip)
        else:
            yield path


def _get_skip_reason(path: Path, *, is_directory: bool) -> str | None:
    if not is_directory and path.suffix.lower() not in (".py", NOTEBOOK_SUFFIX):
        return None
    if path.is_symlink():
        return "it is a symbolic link"
    if is_directory:
        has_marker = path.name in _PACKAGE_DIRECTORIES or any((path / name).exists() for name in _ENV_MARKERS)
        return "it contains installed packages" if has_marker else None
    if not path.is_file():
        return "it is not a regular file"
    if path.name.lower() in _TOOL_SCRIPTS:
        return "it is a build or test tool's script"
    tree = parse_module(path)
    if not tree.body:
        return "it is empty or not valid Python"
    if not has_sdk_import(tree):
        return "it imports no SDK"
    return None if _has_top_level_call(tree) else "it only defines names, so it builds no circuit"


def _has_top_level_call(node: ast.AST) -> bool:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda):
        return False
    return isinstance(node, ast.Call) or any(map(_has_top_level_call, ast.iter_child_nodes(node)))

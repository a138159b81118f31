import ast
import warnings
from collections.abc import Iterator
from pathlib import Path

from qcross.cases import plugins
from qcross.errors import BadInput
from qcross.translation.notebooks import NOTEBOOK_SUFFIX, read_notebook


def find_imported_platforms(script: Path) -> tuple[set[str], set[str]]:
    """Return the required and optional (in a `try`) platforms that `script` or its local modules import."""
    required_names, optional_names = set[str](), set[str]()
    pending_files, visited_paths = [(script, False)], {script}
    while pending_files:
        path, is_file_optional = pending_files.pop()
        for module, level, is_optional in _list_imports(parse_module(path), is_file_optional):
            module_components = module.split(".")
            (optional_names if is_optional else required_names).update(_find_platform_names(module, level))
            root = path.parent.joinpath(*[".."] * (level - 1)) if level else script.resolve().parent
            for prefix_length in range(1, len(module_components) + 1):
                module_path = root.joinpath(*module_components[:prefix_length])
                for candidate in (Path(f"{module_path}.py"), module_path / "__init__.py"):
                    if candidate.is_file() and candidate.resolve() not in visited_paths:
                        visited_paths.add(candidate.resolve())
                        pending_files.append((candidate, is_optional))
    return required_names, optional_names


def has_sdk_import(tree: ast.Module) -> bool:
    return any(_find_platform_names(module, import_level) for module, import_level, _ in _list_imports(tree))


def _find_platform_names(module: str, level: int) -> list[str]:
    """Return the platforms that provide `module`, imported with `level` leading dots."""
    parts = module.split(".")
    # `bloqs.ext` has a module named after each SDK that it supports.
    top_level = parts[2] if parts[:2] == ["bloqs", "ext"] and len(parts) > 2 else parts[0]
    platforms = plugins.load_platforms()
    return [name for name, platform in platforms.items() if not level and top_level in platform.modules]


def parse_module(path: Path) -> ast.Module:
    """Parse `path`, or return an empty module if it is invalid. Executing it reports the error with its line."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(
                read_notebook(path).script if path.suffix.lower() == NOTEBOOK_SUFFIX else path.read_bytes()
            )
    except (BadInput, SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def _list_imports(node: ast.AST, is_optional: bool = False) -> Iterator[tuple[str, int, bool]]:
    """Yield each imported name, its number of leading dots, and whether a `try` statement encloses it."""
    if isinstance(node, ast.Import):
        yield from ((alias.name, 0, is_optional) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        prefix = f"{node.module}." if node.module else ""
        yield from ((prefix + alias.name, node.level, is_optional) for alias in node.names)
    elif isinstance(node, ast.If) and ast.unparse(node.test) in ("TYPE_CHECKING", "typing.TYPE_CHECKING"):
        yield from _list_imports(ast.Module(node.orelse, []), is_optional)
    elif not isinstance(node, ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from _list_imports(child, is_optional or isinstance(node, ast.Try))

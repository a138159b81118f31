"""Compares two versions of a Python file statement by statement. Comments, docstrings and layout are ignored."""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from importlib.util import decode_source
from typing import NamedTuple

from qcross.records.changes import ChangedFunction, ChangedStatement

_BLOCK_FIELDS = ("body", "handlers", "cases", "orelse", "finalbody")
_FUNCTION_NODES = (ast.FunctionDef, ast.AsyncFunctionDef)

type _Node = ast.stmt | ast.ExceptHandler | ast.match_case
type _ScopeKey = tuple[str, int]
"""A function's qualified name and the number of earlier functions with that name, such as a property's getter."""
_MODULE_SCOPE = ("", 0)


class _Statement(NamedTuple):
    header: _Node
    """The statement without the blocks that it contains."""
    block_path: tuple[str, ...]
    class_name: str
    """The qualified name of the enclosing class, for a statement outside functions."""

    @property
    def comparison_key(self) -> tuple[object, ...]:
        return self.class_name, self.block_path, ast.dump(self.header)

    @property
    def line_range(self) -> tuple[int, int]:
        first_line = (self.header.pattern if isinstance(self.header, ast.match_case) else self.header).lineno
        end_lines = (
            getattr(node, "end_lineno", 0) for node in ast.walk(self.header) if node is not self.header
        )
        return first_line, max([first_line, *end_lines])


@dataclass
class FileDiff:
    functions: list[ChangedFunction] = field(default_factory=list)
    import_time_lines: list[int] = field(default_factory=list)
    new_names: set[str] = field(default_factory=set)
    """The top-level classes and functions that only the head defines."""
    removed_functions: list[str] = field(default_factory=list)
    changed_names: set[str] = field(default_factory=set)
    """The top-level names whose definitions differ."""


def diff_sources(file: str, base_source: bytes, head_source: bytes) -> FileDiff:
    """Raise SyntaxError or ValueError if either source does not parse."""
    base_module, head_module = ast.parse(base_source), ast.parse(head_source)
    base_scopes, head_scopes = _split_scopes(base_module), _split_scopes(head_module)
    source_lines = decode_source(head_source).split("\n")
    diff = FileDiff(new_names=_list_definitions(head_module) - _list_definitions(base_module))
    attribute_names = _diff_module_scope(base_scopes.pop(_MODULE_SCOPE), head_scopes.pop(_MODULE_SCOPE), diff)
    for key, statements in head_scopes.items():
        changes = tuple(_diff_function(base_scopes.get(key, []), statements, source_lines))
        if changes or not attribute_names.isdisjoint(_iter_used_names(statements)):
            diff.functions.append(ChangedFunction(file, key[0], _get_entry_lines(statements), changes))
    diff.removed_functions = sorted({name for name, _ in base_scopes.keys() - head_scopes.keys()})
    function_names = *diff.removed_functions, *(function.name for function in diff.functions)
    diff.changed_names |= {name.partition(".")[0] for name in function_names}
    return diff


def _list_definitions(module: ast.Module) -> set[str]:
    return {node.name for node in module.body if isinstance(node, (ast.ClassDef, *_FUNCTION_NODES))}


def _split_scopes(module: ast.Module) -> dict[_ScopeKey, list[_Statement]]:
    """Return the statements of each function, starting with its `def`, and those outside functions."""
    scopes = defaultdict[_ScopeKey, list[_Statement]](list, {_MODULE_SCOPE: []})
    name_counts = Counter[str]()

    def add_statement(node: _Node, scope: _ScopeKey, block_path: tuple[str, ...], class_name: str) -> None:
        if scope == _MODULE_SCOPE and isinstance(node, (ast.ClassDef, *_FUNCTION_NODES)):
            name = f"{class_name}.{node.name}".removeprefix(".")
            if isinstance(node, ast.ClassDef):
                class_name = name
            else:
                scope, block_path, class_name = (name, name_counts[name]), (), ""
                name_counts[name] += 1
        header = copy(node)
        scopes[scope].append(_Statement(header, block_path, class_name))
        for block_name in (name for name in _BLOCK_FIELDS if hasattr(node, name)):
            setattr(header, block_name, [])
            for child in filter(_is_executable, getattr(node, block_name)):
                add_statement(child, scope, (*block_path, block_name), class_name)

    for node in filter(_is_executable, module.body):
        add_statement(node, _MODULE_SCOPE, (), "")
    return dict(scopes)


def _is_executable(node: _Node) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return not is_docstring


def _has_line_event(statement: _Statement) -> bool:
    node = statement.header
    is_declaration = isinstance(node, ast.AnnAssign) and node.value is None
    return (
        bool(statement.block_path) and not is_declaration and not isinstance(node, ast.Global | ast.Nonlocal)
    )


def _get_entry_lines(statements: Sequence[_Statement]) -> tuple[int, int]:
    return next(filter(_has_line_event, statements), statements[0]).line_range


def _iter_edits(
    base: Sequence[_Statement], head: Sequence[_Statement]
) -> Iterator[tuple[Sequence[_Statement], range]]:
    """Yield the statements that each edit removes from `base`, and the indices that it adds to `head`."""
    base_keys, head_keys = ([statement.comparison_key for statement in side] for side in (base, head))
    opcodes = SequenceMatcher(None, base_keys, head_keys, autojunk=False).get_opcodes()
    for tag, base_start, base_stop, head_start, head_stop in opcodes:
        if tag != "equal":
            yield base[base_start:base_stop], range(head_start, head_stop)


def _diff_function(
    base: Sequence[_Statement], head: Sequence[_Statement], source_lines: Sequence[str]
) -> Iterator[ChangedStatement]:
    changes: dict[int, ChangedStatement] = {}
    for removed_statements, indices in _iter_edits(base, head):
        for index in indices or [_find_neighbor(head, indices.start, removed_statements[0])]:
            statement = head[index]
            line = statement.line_range[0]
            executed_lines = statement.line_range if _has_line_event(statement) else _get_entry_lines(head)
            continues_block = index - 1 in indices and head[index - 1].block_path == statement.block_path
            text = source_lines[line - 1].strip()
            changes.setdefault(
                line, ChangedStatement(line, text, executed_lines, not indices, not continues_block)
            )
    yield from changes.values()


def _find_neighbor(head: Sequence[_Statement], index: int, deleted_statement: _Statement) -> int:
    """Return the index of a statement that runs when `deleted_statement`, which was before `index`, would have."""
    is_followed_in_block = index < len(head) and head[index].block_path == deleted_statement.block_path
    if is_followed_in_block:
        return index
    depth = len(deleted_statement.block_path)
    return next((earlier for earlier in reversed(range(index)) if len(head[earlier].block_path) <= depth), 0)


def _diff_module_scope(base: Sequence[_Statement], head: Sequence[_Statement], diff: FileDiff) -> set[str]:
    """Add the changes outside functions to `diff`. Return the module and class attributes that they bind."""
    attribute_names = set[str]()
    for removed_statements, indices in _iter_edits(base, head):
        added_statements = [head[index] for index in indices]
        old_imports, new_imports = map(_collect_imports, (removed_statements, added_statements))
        attribute_names |= {name for name, _ in old_imports ^ new_imports}
        assignments = [
            item for item in (*removed_statements, *added_statements) if not _collect_imports([item])
        ]
        for statement in assignments:
            names = set(_iter_assigned_names(statement.header))
            attribute_names |= names
            diff.changed_names |= {statement.class_name.partition(".")[0]} if statement.class_name else names
        if assignments or old_imports - new_imports:  # A further import changes only the code that uses it.
            neighbors = added_statements or head[max(0, indices.start - 1) :][:1]
            diff.import_time_lines += [statement.line_range[0] for statement in neighbors] or [1]
    return attribute_names


def _collect_imports(statements: Sequence[_Statement]) -> set[tuple[str, str]]:
    """Return each name that `statements` import, with its origin."""
    return {
        (alias.asname or alias.name.partition(".")[0], f"{getattr(node, 'module', '')}.{alias.name}")
        for node in (statement.header for statement in statements)
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }


def _iter_assigned_names(node: _Node) -> Iterator[str]:
    match node:
        case ast.Assign():
            targets = node.targets
        case ast.AnnAssign() | ast.AugAssign():
            targets = [node.target]
        case _:
            targets = []
    yield from (child.id for target in targets for child in ast.walk(target) if isinstance(child, ast.Name))


def _iter_used_names(statements: Sequence[_Statement]) -> Iterator[str]:
    for node in (node for statement in statements for node in ast.walk(statement.header)):
        if isinstance(node, ast.Name | ast.Attribute):
            yield node.id if isinstance(node, ast.Name) else node.attr

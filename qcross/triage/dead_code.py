"""Removes what a program's reproducer does not need. It edits the text, so comments and line breaks remain."""

import ast
from collections.abc import Iterator, Mapping

from qcross.platforms.scripts import assemble_script, split_imports
from qcross.runtime.syntax import find_assigned_names, list_read_names

type _Edit = tuple[ast.stmt, str]
"""A statement and the source that replaces it."""


def remove_dead_code(script: str, equivalents: Mapping[str, str]) -> str:
    """Return `script` without unused variables and precondition assertions, and with `equivalents` as its helpers."""
    docstring = ast.get_docstring(module := ast.parse(script), clean=False)
    imports = [ast.unparse(node) for node in module.body if isinstance(node, ast.Import | ast.ImportFrom)]
    edits: list[_Edit] = []
    for node in module.body:
        if isinstance(node, ast.FunctionDef) and node.name in equivalents:
            new_imports, definition = split_imports(equivalents[node.name])
            imports += new_imports
            edits.append((node, definition))
        elif isinstance(node, ast.Import | ast.ImportFrom) or (docstring and node is module.body[0]):
            edits.append((node, ""))
    while edits:
        script = _apply_edits(script, edits)
        edits = list(_generate_edits(script))
    return assemble_script([*imports, script], docstring or "")


def _apply_edits(script: str, edits: list[_Edit]) -> str:
    lines = script.split("\n")
    for statement, source in reversed(edits):
        start = statement.lineno - 1
        while not source and start and lines[start - 1].lstrip().startswith("#"):
            start -= 1
        end = statement.end_lineno or 0
        is_paragraph = not (source or any(lines[start - 1 : start]) or any(lines[end : end + 1]))
        lines[start : end + is_paragraph] = [source] if source else []
    return "\n".join(lines)


def _generate_edits(script: str) -> Iterator[_Edit]:
    statements = ast.parse(script).body
    if isinstance(last := statements[-1], ast.Try):
        statements[-1:] = [*last.body, *last.handlers[0].body]
    functions = [node for node in statements if isinstance(node, ast.FunctionDef)]
    for index, statement in enumerate(statements[:-1]):
        other_functions = (node for node in functions if node is not statement)
        read_names = set(list_read_names(*statements[index + 1 :], *other_functions))
        is_unused = read_names.isdisjoint(find_assigned_names(statement))
        match statement:
            case ast.Assert():  # The SDK reports a violated precondition itself.
                yield statement, ""
            case ast.FunctionDef() if is_unused:
                yield statement, ""
            case ast.Assign([ast.Name()], value) if is_unused:
                has_call = any(isinstance(node, ast.Call) for node in ast.walk(value))
                if isinstance(value, ast.ListComp) or not has_call:
                    yield statement, ""
            case ast.Assign([_, ast.Name(name)]) if name not in read_names:
                source = ast.get_source_segment(script, statement) or ""
                yield statement, " " * statement.col_offset + source.replace(f" = {name} = ", " = ", 1)

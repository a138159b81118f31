"""Splits a reproducer into the parts of a test. Edits are by line, so that comments and literals stay as written."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

INDENT = "    "


@dataclass(frozen=True)
class ScriptParts:
    imports: list[str]
    definitions: str
    """The leading helpers, which use no variable of `body`."""
    body: str


def indent_code(code: str) -> str:
    """Indent the statements of `code`, but not the text of a multi-line string."""
    literal_lines = _find_literal_lines(ast.parse(code))
    lines = enumerate(code.split("\n"), 1)
    return "\n".join(
        INDENT + line if line and number not in literal_lines else line for number, line in lines
    )


def replace_statements(code: str, replacements: Mapping[ast.stmt, str]) -> str:
    """Replace the lines of each statement of `code` in `replacements`. An empty replacement deletes them."""
    lines = code.split("\n")
    for node in sorted(replacements, key=lambda node: -node.lineno):
        lines[node.lineno - 1 : node.end_lineno] = [replacements[node]] if replacements[node] else []
    return "\n".join(lines)


def list_main_statements(code: str) -> list[ast.stmt]:
    """Return the top-level statements, with a final `if` replaced by its body. Such an `if` is a precondition."""
    statements = ast.parse(code).body
    while statements and isinstance(guard := statements[-1], ast.If) and not guard.orelse:
        statements[-1:] = guard.body
    return statements


def remove_reporting(code: str) -> str:
    """Remove what only prints the expected and actual values, including a handler that prints and re-raises."""
    statements = list_main_statements(code)
    if not statements or not isinstance(statements[-1], ast.Assert | ast.Try):
        prints = [
            node for node in statements[:-1] if re.match(r"print\(f?.(expected|actual)", ast.unparse(node))
        ]
    else:  # The failure is in the last statement, so no other print can be its cause.
        prints = list(filter(_is_print, statements))
    for node in statements:
        for handler in node.handlers if isinstance(node, ast.Try) else ():
            prints += filter(_is_print, handler.body[:-1])
    printed_names = _find_names(prints, ast.Load)
    code = replace_statements(code, dict.fromkeys(prints, ""))
    unused_names, replacements = (
        printed_names - _find_names([ast.parse(code)], ast.Load),
        dict[ast.stmt, str](),
    )
    for node in list_main_statements(code):
        match node:
            case ast.Assign([ast.Name(name)], value) if name in unused_names:
                if re.match(r"~?np\.(isclose|unravel_index)\(", ast.unparse(value)):
                    replacements[node] = ""
            case ast.Try(handlers=[ast.ExceptHandler(body=[ast.Raise(exc=None)])], orelse=[], finalbody=[]):
                replacements[node] = _dedent_body(code, node)
    return replace_statements(code, replacements)


def split_parts(code: str) -> ScriptParts:
    module = ast.parse(code)
    imports = [node for node in module.body if isinstance(node, ast.Import | ast.ImportFrom)]
    statements = [node for node in module.body if node not in imports]
    variables = _find_bound_names(statements)
    # An import stays in the function if the script rebinds its name, which makes that name local.
    hoisted_imports = [node for node in imports if not _find_bound_names([node]) & variables]
    code = replace_statements(code, dict.fromkeys(hoisted_imports, ""))
    statements = ast.parse(code).body
    count = _count_leading_helpers(statements)
    lines, split_index = code.split("\n"), statements[count - 1].end_lineno if count else 0
    definitions, body = ("\n".join(part).strip("\n") for part in (lines[:split_index], lines[split_index:]))
    return ScriptParts([ast.unparse(node) for node in hoisted_imports], definitions, body)


def _count_leading_helpers(statements: Sequence[ast.stmt]) -> int:
    """Return the length of the longest prefix of `statements` that can stay at module level."""
    count = next((index for index, node in enumerate(statements) if not _is_helper(node)), 0)
    while count:
        helpers = statements[:count]
        names = _find_bound_names(helpers).union(*map(_find_free_names, helpers))
        if not names & _find_bound_names(statements[count:]):
            break
        count -= 1
    return count


def _is_helper(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef():
            return bool(node.args.args)
        case ast.Assign([ast.Name(name)]):
            return name.isupper()
    return isinstance(node, ast.ClassDef)


def _is_print(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and ast.unparse(node).startswith("print(")


def _find_names(nodes: Iterable[ast.AST], context: type[ast.expr_context]) -> set[str]:
    children = (child for node in nodes for child in ast.walk(node))
    return {child.id for child in children if isinstance(child, ast.Name) and isinstance(child.ctx, context)}


def _find_free_names(node: ast.stmt) -> set[str]:
    arguments = {child.arg for child in ast.walk(node) if isinstance(child, ast.arg)}
    return _find_names([node], ast.Load) - _find_names([node], ast.Store) - arguments


def _find_bound_names(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the names that `nodes` bind in their own scope."""
    return {name for node in nodes for name in _generate_bound_names(node)}


def _generate_bound_names(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Name(id=name, ctx=ast.Store()):
            yield name
        case ast.alias():
            yield node.asname or node.name.partition(".")[0]
        case ast.Lambda() | ast.comprehension():
            pass
        case _:
            yield from _find_bound_names(ast.iter_child_nodes(node))


def _find_literal_lines(node: ast.AST) -> set[int]:
    """Return the numbers of the lines that continue a string literal."""
    literals = (child for child in ast.walk(node) if isinstance(child, ast.Constant | ast.JoinedStr))
    return {number for child in literals for number in range(child.lineno + 1, (child.end_lineno or 0) + 1)}


def _dedent_body(code: str, node: ast.Try) -> str:
    literal_lines, prefix = _find_literal_lines(node), " " * (node.body[0].col_offset - node.col_offset)
    lines = list(enumerate(code.split("\n"), 1))[node.lineno : node.handlers[0].lineno - 1]
    return "\n".join(line if number in literal_lines else line.removeprefix(prefix) for number, line in lines)

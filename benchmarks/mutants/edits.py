"""One-line edits of Python source by standard mutation operators."""

import ast
from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from random import Random

_OPERATOR_REPLACEMENTS: dict[type[ast.AST], type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv,
    ast.Pow: ast.Mult,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.BitXor: ast.BitOr,
    ast.LShift: ast.RShift,
    ast.RShift: ast.LShift,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
}
_SKIPPED_NODES = (ast.Raise, ast.Assert, ast.JoinedStr, ast.arguments)
"""Error reporting and signatures, which do not compute a result."""
_SKIPPED_FIELDS = ("annotation", "returns", "decorator_list")

type _Mutation = tuple[str, ast.expr | ast.stmt, str]
"""The operator's name, a node and the source that replaces it."""


@dataclass(frozen=True)
class Edit:
    file: str
    """Relative to site-packages."""
    function: str
    """The qualified name of the innermost function that contains `line`."""
    line: int
    operator: str
    old_text: str
    new_text: str

    def apply_to(self, source: str) -> str:
        lines = source.split("\n")
        if lines[self.line - 1] != self.old_text:
            raise ValueError(f"Line {self.line} of {self.file} is not {self.old_text!r}.")
        lines[self.line - 1] = self.new_text
        return "\n".join(lines)


def list_edits(file: str, source: str) -> list[Edit]:
    """Return every edit of a function body in `source`."""
    lines, edits = source.split("\n"), []
    for function, parent in _walk_functions(ast.parse(source)):
        for operator, node, text in _iter_mutations(parent):
            if node.lineno == node.end_lineno:
                old_bytes = lines[node.lineno - 1].encode()  # Column offsets count UTF-8 bytes.
                new_bytes = old_bytes[: node.col_offset] + text.encode() + old_bytes[node.end_col_offset :]
                texts = old_bytes.decode(), new_bytes.decode()
                edits.append(Edit(file, function, node.lineno, operator, *texts))
    return edits


def sample_edit(site_packages: Path, reached_lines: Mapping[str, int], rng: Random) -> Edit:
    """Select uniformly one of `reached_lines` (a bitmap for each file) that has an edit, then one of its edits."""
    positions = [
        (file, line)
        for file, bitmap in sorted(reached_lines.items())
        for line in range(bitmap.bit_length())
        if bitmap >> line & 1
    ]
    rng.shuffle(positions)
    for file, line in positions:
        file_edits = list_edits(file, (site_packages / file).read_text("utf-8"))
        if edits := [edit for edit in file_edits if edit.line == line]:
            return rng.choice(edits)
    raise ValueError(f"None of the {len(positions)} reached lines has an edit.")


def _walk_functions(node: ast.AST, prefix: str = "", function: str = "") -> Iterator[tuple[str, ast.AST]]:
    """Yield each node in a function body, with the function's qualified name."""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        function = prefix + node.name
        prefix = f"{function}.<locals>."
    elif isinstance(node, ast.ClassDef):
        prefix += f"{node.name}."
    if function:
        yield function, node
    for name, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and not isinstance(child, _SKIPPED_NODES):
                yield from () if name in _SKIPPED_FIELDS else _walk_functions(child, prefix, function)


def _iter_mutations(node: ast.AST) -> Iterator[_Mutation]:
    match node:
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign() if type(node.op) in _OPERATOR_REPLACEMENTS:
            mutant = copy(node)
            mutant.op = _OPERATOR_REPLACEMENTS[type(node.op)]()
            operator = "logical operator" if isinstance(node, ast.BoolOp) else "arithmetic operator"
            text = ast.unparse(mutant)
            yield operator, node, text if isinstance(node, ast.AugAssign) else f"({text})"
        case ast.Compare(ops=[comparison]):
            comparison_mutant = copy(node)
            comparison_mutant.ops = [_OPERATOR_REPLACEMENTS[type(comparison)]()]
            yield "relational operator", node, f"({ast.unparse(comparison_mutant)})"
        case ast.UnaryOp(op=ast.USub() | ast.Not() | ast.Invert()):
            yield "unary operator deletion", node, f"({ast.unparse(node.operand)})"
        case ast.Constant(value=bool(flag)):
            yield "constant", node, repr(not flag)
        case ast.Constant(value=int() | float() | complex() as number):
            yield "constant", node, f"({number + 1!r})"
        case ast.If() | ast.IfExp() | ast.While() if not isinstance(node.test, ast.Compare | ast.UnaryOp):
            yield "condition negation", node.test, f"(not ({ast.unparse(node.test)}))"
        case ast.Break():
            yield "loop exit", node, "continue"
        case ast.Continue():
            yield "loop exit", node, "break"
        case ast.Expr(value=ast.Call()):
            yield "statement deletion", node, "pass"

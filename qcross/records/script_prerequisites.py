"""The prerequisites of an API script: its optional arguments, edge values and less common SDK names."""

import ast
import re
from collections.abc import Iterator

from qcross.platforms.usage import Rarity, Usage, matches_name
from qcross.records.input_prerequisites import Prerequisite

COMMON, UNCOMMON, RARE = Rarity

_COMMON_KEYWORDS = "seed random_state dtype label name num_*qubits tolerance up_to_phase"
_LIBRARY_MODULES = ("np.", "scipy.", "sympy.", "copy.", "ast.")
_EDGE_VALUES = {
    r"[-+] 1e-\d\d": Prerequisite("an angle very close to a special one", RARE),
    r"(?<![\w.])0\.0(?![\d])|\b[24] \* np\.pi": Prerequisite("a value of 0 or a full turn", UNCOMMON),
    r"\bnp\.eye\(|np\.diag\(np\.|block_diag\(": Prerequisite("a matrix with exact zeros", UNCOMMON),
    r"\.uniform\(-3, 3, \(1,|np\.array\(\[[^][,]+\], dtype": Prerequisite("an array of length 1", UNCOMMON),
}
"""Patterns for the source text that the generators of arguments write."""


def parse_setup(source: str) -> list[ast.stmt]:
    """Return the statements of `source` other than definitions, imports and constants, or none if it is invalid."""
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    return [
        statement
        for statement in statements
        if not isinstance(statement, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)
        and not re.match(r"""[A-Z_]+ = |['"]|sys\.""", ast.unparse(statement))
    ]


def list_script_prerequisites(
    source: str, entry_name: str, usage: Usage, baseline_source: str | None
) -> list[Prerequisite]:
    """Return the prerequisites of the script `source`, rarest first, without the rarity of `entry_name`.

    `baseline_source` is the script with only default choices. What it also has is part of the check and not a
    need of the failure, except for rare API. Without it, the SDK's other names are assumed to be part of the check.
    """
    items = dict.fromkeys(_iter_prerequisites(source, entry_name, usage))
    baseline_items = set(_iter_prerequisites(baseline_source or "", entry_name, usage))
    prerequisites = [
        prerequisite
        for prerequisite, is_name in items
        if (is_name and prerequisite.rarity is RARE)
        or not ((prerequisite, is_name) in baseline_items or (is_name and baseline_source is None))
    ]
    return sorted(filter(lambda item: item.rarity, prerequisites), key=lambda item: -item.rarity)


def _iter_prerequisites(source: str, entry_name: str, usage: Usage) -> Iterator[tuple[Prerequisite, bool]]:
    """Yield each prerequisite, and whether it is a name or a string, which any script has."""
    statements = parse_setup(source)
    text = "\n".join(map(ast.unparse, statements))
    yield from ((item, False) for pattern, item in _EDGE_VALUES.items() if re.search(pattern, text))
    entry_parts = entry_name.split(".")
    nodes = [node for statement in statements for node in ast.walk(statement)]
    variables = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    variables.update(node.arg for node in nodes if isinstance(node, ast.arg))
    for node in nodes:
        match node:
            case ast.Call(func=ast.Name() | ast.Attribute() as callee, args=arguments, keywords=keywords):
                name = ast.unparse(callee)
                if name.startswith(_LIBRARY_MODULES):
                    continue
                short_name = callee.id if isinstance(callee, ast.Name) else callee.attr
                is_module_member = re.fullmatch(r"\w+(\.\w+)+", name) and name.split(".")[0] not in variables
                if short_name not in entry_parts and (short_name[0].isupper() or is_module_member):
                    yield Prerequisite(short_name, usage.get_api_rarity(name)), True
                if not name.startswith("check_"):
                    yield from _iter_argument_prerequisites(arguments)
                for keyword in filter(None, (keyword.arg for keyword in keywords)):
                    if not matches_name(f"{_COMMON_KEYWORDS} {usage.common_options}", keyword):
                        yield Prerequisite(f"the argument {keyword}", UNCOMMON), False
            # A device is selected by a dotted string.
            case ast.Constant(str(name)) if re.fullmatch(r"[a-z]+(\.[a-z]+)+", name):
                yield Prerequisite(name, usage.get_api_rarity(name)), True


def _iter_argument_prerequisites(arguments: list[ast.expr]) -> Iterator[tuple[Prerequisite, bool]]:
    for argument in arguments:
        match argument:
            case ast.List(elts=[]):
                yield Prerequisite("an empty list", RARE), False
            case ast.UnaryOp(ast.USub(), ast.Constant(int())):
                yield Prerequisite("a negative integer", UNCOMMON), False
            case ast.Constant(str(text)) if not re.fullmatch(r"[-+]?i?[IXYZ]+|[01]+|[a-z]+(\.[a-z]+)+", text):
                yield Prerequisite(f"the string {text[:20]!r}", UNCOMMON), True

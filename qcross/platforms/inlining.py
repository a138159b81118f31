"""Conversion of a runtime function call to the statements of a reproducer, without importing the SDK.

The function's body is specialized for its arguments: unreachable branches are removed, and `getattr`,
`*` and `**` are expanded. Helpers that reduce to one expression are inlined, and the others are copied.
"""

import ast
import io
import re
import tokenize
from collections import Counter
from collections.abc import Mapping
from copy import deepcopy
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from qcross.errors import HarnessError
from qcross.platforms.folding import (
    MAX_REPEATED_LITERAL_LENGTH,
    ConstantFolder,
    format_statements,
    iter_names,
    parse_literal,
)
from qcross.runtime.errors import is_harness_module
from qcross.runtime.protocol import Invocation

_DIRECTIVE_PATTERN = re.compile(r"# (type:|noqa|fmt:|pragma)")


def _parse_with_comments(source: str) -> ast.Module:
    """Parse `source`. Each statement in a function gets the attribute `comments`: those above it and after it."""
    module, lines = ast.parse(source), source.split("\n")
    tokens = (
        token
        for token in tokenize.generate_tokens(io.StringIO(source).readline)
        if token.type == tokenize.COMMENT
    )
    comments = {
        token.start[0]: token.string for token in tokens if not _DIRECTIVE_PATTERN.match(token.string)
    }
    for node in ast.walk(module) if comments else ():
        if isinstance(node, ast.stmt) and node.col_offset:
            start = node.lineno
            while start - 1 in comments and lines[start - 2].lstrip().startswith("#"):
                start -= 1
            vars(node)["comments"] = [
                comments[line] for line in range(start, node.lineno + 1) if line in comments
            ]
    return module


def _insert_comments(block: list[ast.stmt]) -> list[ast.stmt]:
    """Return `block` with each comment as a pseudo-statement, which `ast.unparse` writes verbatim."""
    statements: list[ast.stmt] = []
    for statement in block:
        for field in ("body", "orelse"):
            if children := getattr(statement, field, None):
                setattr(statement, field, _insert_comments(children))
        statements += [*(ast.Expr(ast.Name(text)) for text in vars(statement).get("comments", ())), statement]
    return statements


@cache
def _parse_definitions(module: str) -> dict[str, tuple[str, ast.stmt]]:
    """Return the statement that defines each top-level name of `module`, with the module that holds it."""
    module_spec = find_spec(module)
    if module_spec is None or module_spec.origin is None:
        raise HarnessError(f"The runtime module {module!r} was not found.")
    definitions: dict[str, tuple[str, ast.stmt]] = {}
    for statement in _parse_with_comments(Path(module_spec.origin).read_text("utf-8")).body:
        match statement:
            case ast.ImportFrom(module=str(source)) if is_harness_module(source, module.partition(".")[0]):
                source_definitions = _parse_definitions(source)
                names = (alias.name for alias in statement.names)  # A submodule has no definition.
                definitions |= {
                    name: source_definitions[name] for name in names if name in source_definitions
                }
            case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
                # Several statements may import submodules of one package, so each keeps its dotted name.
                definitions |= {alias.asname or alias.name: (module, statement) for alias in aliases}
            case (
                ast.FunctionDef(name=name)
                | ast.ClassDef(name=name)
                | ast.Assign(targets=[ast.Name(id=name)])
                | ast.AnnAssign(target=ast.Name(id=name))
            ):
                definitions[name] = module, statement
    return definitions


def _get_function(module: str, name: str) -> tuple[str, ast.FunctionDef]:
    match _parse_definitions(module).get(name):
        case defining_module, ast.FunctionDef() as function:
            return defining_module, function
    raise HarnessError(f"{module} defines no function {name!r}.")


@cache
def list_parameters(module: str, function: str) -> tuple[str, ...]:
    return tuple(parameter.arg for parameter in _get_function(module, function)[1].args.args)


def list_required_parameters(module: str, function: str) -> set[str]:
    return set(list_parameters(module, function)) - _get_defaults(_get_function(module, function)[1]).keys()


def _get_defaults(function: ast.FunctionDef) -> dict[str, ast.expr]:
    pairs = zip(reversed(function.args.args), reversed(function.args.defaults), strict=False)
    return {parameter.arg: default for parameter, default in pairs}


class _Specializer(ConstantFolder):
    """Also inlines the helpers of `module`, and adds to `modules` each module whose code it visits."""

    def __init__(self, module: str, constants: Mapping[str, Any], modules: dict[str, None]) -> None:
        super().__init__(constants)
        self._module, self._modules = module, modules
        modules[module] = None

    def visit_Call(self, node: ast.Call) -> Any:
        is_named = isinstance(node.func, ast.Name)
        result = super().visit_Call(node)
        return (is_named and result is node and self._inline_helper(ast.unparse(node.func), node)) or result

    def _inline_helper(self, name: str, call: ast.Call) -> ast.expr | None:
        """Return the expression that a call of a helper reduces to, if there is one."""
        module, definition = _parse_definitions(self._module).get(name, ("", None))
        if not isinstance(definition, ast.FunctionDef) or definition.decorator_list:
            return None
        if name in (node.id for node in iter_names(definition)):
            return None
        parameters = [parameter.arg for parameter in definition.args.args]
        arguments = _get_defaults(definition) | dict(zip(parameters, call.args, strict=False))
        arguments |= {keyword.arg or "": keyword.value for keyword in call.keywords}
        if set(arguments) != set(parameters) or definition.args.vararg or definition.args.posonlyargs:
            return None
        constants = {
            name: value for name, node in arguments.items() for value in self._evaluate_constant(node)
        }
        match _Specializer(module, constants, self._modules).specialize_block(deepcopy(definition.body)):
            case [ast.Return(value=ast.expr() as expression)]:
                # An argument must not be evaluated twice, or be captured by a variable of the expression.
                counts = Counter(name.id for name in iter_names(expression))
                bound_names = {node.id for node in iter_names(expression) if isinstance(node.ctx, ast.Store)}
                bound_names |= {node.arg for node in ast.walk(expression) if isinstance(node, ast.arg)}
                if bound_names.isdisjoint(name.id for name in iter_names(*arguments.values())) and all(
                    counts[name] < 2 or isinstance(node, ast.Name | ast.Constant)
                    for name, node in arguments.items()
                ):
                    return _Substitution(arguments).visit(expression)  # type: ignore[no-any-return]
        return None


class _Substitution(ast.NodeTransformer):
    def __init__(self, replacements: Mapping[str, ast.expr]) -> None:
        self._replacements = replacements

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self._replacements.get(node.id, node)

    def visit_List(self, node: ast.List) -> ast.expr:
        self.generic_visit(node)
        match node.elts:
            case [ast.Starred(ast.List() as literal)]:
                return literal
        return node


def _assign_outputs(block: list[ast.stmt], outputs: tuple[str, ...]) -> None:
    """Replace each `return` at the end of `block` with an assignment to `outputs`."""
    for index, statement in enumerate(block):
        if isinstance(statement, ast.If) and isinstance(statement.body[-1], ast.Return):
            statement.orelse += block[index + 1 :]
            del block[index + 1 :]
    match block[-1:]:
        case [ast.Return(value=ast.expr() as value)]:
            comments, start = vars(block.pop()).get("comments", []), len(block)
            if not outputs:
                block.append(ast.Expr(value))
            elif ast.unparse(value).strip("()") != ", ".join(outputs):
                block += ast.parse(f"{', '.join(outputs)} = {ast.unparse(value)}").body
            for statement in block[start:]:
                vars(statement)["comments"] = comments
        case [ast.If() | ast.With() | ast.Try() as compound]:
            for branch in filter(None, (compound.body, getattr(compound, "orelse", None))):
                _assign_outputs(branch, outputs)
                branch += [] if branch else [ast.Pass()]


def _collect_dependencies(
    block: list[ast.stmt], modules: dict[str, None], local_names: set[str]
) -> list[ast.stmt]:
    """Return the imports, constants and helpers that `block` uses, each after its own dependencies."""
    dependencies: list[ast.stmt] = []
    for name in dict.fromkeys(node.id for node in iter_names(*block)):
        if name in local_names:
            continue
        local_names.add(name)
        # A helper that one module imports from another has the same definition in both.
        definitions = [definition for module in modules for definition in _parse_definitions(module).items()]
        matches = (definition for key, definition in definitions if key.partition(".")[0] == name)
        for module, statement in dict.fromkeys(matches):
            statements = _Specializer(module, {}, modules).specialize_block([deepcopy(statement)])
            dependencies += [*_collect_dependencies(statements, modules, local_names), *statements]
    return dependencies


def inline_invocation(invocation: Invocation) -> str:
    """Return statements, imports first, that have the effect of `invocation` on a script's variables."""
    module, function = _get_function(invocation.module, invocation.function)
    defaults = {name: ast.literal_eval(default) for name, default in _get_defaults(function).items()}
    arguments = defaults | dict(invocation.arguments)
    assigned_names = {name.id for name in iter_names(*function.body) if isinstance(name.ctx, ast.Store)}
    constants = {name: value for name, value in arguments.items() if name not in assigned_names}
    modules: dict[str, None] = {}
    block = _Specializer(module, constants, modules).specialize_block(deepcopy(function.body))
    _assign_outputs(block, invocation.outputs)
    statements = (node for node in block if not isinstance(node, ast.FunctionDef | ast.ClassDef))
    if any(isinstance(node, ast.Return) for statement in statements for node in ast.walk(statement)):
        raise HarnessError(f"{module}.{function.name} has a `return` inside a loop, which cannot be inlined.")
    counts = Counter(name.id for name in iter_names(*block))
    literals = {
        name: parse_literal(value)
        for name, value in constants.items()
        if counts[name] == 1 or (counts[name] and len(repr(value)) <= MAX_REPEATED_LITERAL_LENGTH)
    }
    assignments = [
        ast.Assign([ast.Name(name, ast.Store())], parse_literal(value), lineno=0)
        for name, value in arguments.items()
        if counts[name] and name not in literals
    ]
    block = [*assignments, *map(_Substitution(literals).visit, block)]
    return _format_block(
        _collect_dependencies(block, modules, set(list_parameters(module, function.name))) + block
    )


def list_function_names(module: str) -> list[str]:
    """Return the functions that `module` defines, without those that it imports."""
    definitions = _parse_definitions(module).items()
    return [
        name for name, (owner, node) in definitions if owner == module and isinstance(node, ast.FunctionDef)
    ]


def copy_function(module: str, name: str) -> str:
    """Return the definition of the function `name`, after its imports and the helpers that it uses."""
    return _format_block(_collect_dependencies([ast.Expr(ast.Name(name))], {module: None}, set()))


def _format_block(block: list[ast.stmt]) -> str:
    block.sort(key=lambda statement: not isinstance(statement, ast.Import | ast.ImportFrom))
    return format_statements(_insert_comments(block))

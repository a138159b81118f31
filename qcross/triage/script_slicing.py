"""Dataflow simplifications of a list of statements: slicing, propagation and the removal of name suffixes."""

import ast
import builtins
import re
from collections import Counter
from collections.abc import Collection
from copy import deepcopy
from typing import Any

from qcross.platforms.folding import MAX_REPEATED_LITERAL_LENGTH, ConstantFolder, parse_literal
from qcross.runtime.syntax import (
    COMPREHENSIONS,
    find_assigned_names,
    list_read_names,
    make_assignment,
    rename_variables,
    substitute_names,
    walk_scope,
)
from qcross.runtime.unrolling.failures import GUARD_FUNCTION

_MAX_ROUNDS = 10
MAX_LINE_LENGTH = 100
"""A variable is not inlined into a line that would then be longer."""
_OPERAND_SYNONYMS = {"actual": "result", "expected": "reference"}
"""The names for other variables that a check calls `actual` or `expected`."""
_LITERAL_NODES = (
    ast.Name,
    ast.Constant,
    ast.List,
    ast.Tuple,
    ast.Dict,
    ast.Lambda,
    ast.UnaryOp,
    ast.USub,
    ast.Load,
)
type Block = list[ast.stmt]


def get_guard_condition(statement: ast.stmt) -> ast.expr | None:
    match statement:
        case ast.Expr(ast.Call(ast.Name(name), [condition])) if name == GUARD_FUNCTION:
            return condition
    return None


def _is_copying(node: ast.AST) -> bool:
    """Return whether `node` passes on only a copy of its operands: `**options` or `dict(zip(keys, values))`.

    `type(value)` does not pass on its operand either.
    """
    match node:
        case ast.keyword(arg=None) | ast.Call(ast.Name("dict"), [ast.Call(ast.Name("zip"))]):
            return True
        case ast.Call(ast.Name("type")):
            return True
    return False


def _find_mutated_names(statement: ast.stmt) -> set[str]:
    """Return the variables whose objects `statement` may modify. Only a call whose result is unused modifies."""
    names: set[str] = set()
    for node in walk_scope(statement):
        match node:
            case ast.Expr(ast.Call(ast.Attribute(owner, "append" | "extend" | "compose"))):
                names.update(list_read_names(owner))
            case ast.Expr(value) if not get_guard_condition(node):
                copied_names = list_read_names(*filter(_is_copying, ast.walk(value)))
                names.update(Counter(list_read_names(value)) - Counter(copied_names))
            case ast.Attribute(owner, ctx=ast.Store()) | ast.Subscript(owner, ctx=ast.Store()):
                names.update(list_read_names(owner))
            case ast.AugAssign(ast.Name(name)):
                names.add(name)
    return names


def keep_unused_calls(block: Block) -> Block:
    """Replace each assignment of a call's unused result with the call, which then counts as a mutation."""
    read_names, statements = set(list_read_names(*slice_block(block))), list[ast.stmt]()
    for statement in reversed(block):
        names = find_assigned_names(statement)
        if isinstance(statement, ast.Assign) and names and read_names.isdisjoint(names):
            if not isinstance(statement.value, ast.Call):
                continue
            statement = ast.Expr(statement.value)
        read_names.update(list_read_names(statement))
        statements.insert(0, statement)
    return statements


def _has_call(node: ast.AST) -> bool:
    return any(isinstance(child, ast.Call) for child in walk_scope(node))


def slice_block(block: Block) -> Block:
    """Return the last statement, the guards, and the statements that they may depend on."""
    data_names, aliases = set[str](), dict[str, set[str]]()
    for statement in block:
        match statement:
            case ast.FunctionDef() | ast.Assign(value=ast.Constant() | ast.Lambda()):
                continue
            case ast.Assign([ast.Name(name)], value) if not (_has_call(value) or isinstance(value, ast.Dict)):
                aliases[name] = {
                    alias for read in list_read_names(value) for alias in aliases.get(read, {read})
                }
        data_names |= find_assigned_names(statement)
    # A function reads its free variables when it is called, which may be after they are assigned.
    live_names: set[str] = set()
    kept: Block = []
    for index, statement in reversed(list(enumerate(block))):
        mutated_names = _find_mutated_names(statement)
        mutated_names |= {alias for name in mutated_names for alias in aliases.get(name, ())}
        live_objects = live_names.union(*(aliases.get(name, ()) for name in live_names)) & data_names
        assigned_names = find_assigned_names(statement)
        is_root = index == len(block) - 1 or get_guard_condition(statement)
        if is_root or assigned_names & live_names or mutated_names & live_objects:
            kept.insert(0, statement)
            if isinstance(statement, ast.Assign):
                live_names -= assigned_names
            live_names.update(list_read_names(statement))
    late_names = {
        name for node in kept if isinstance(node, ast.FunctionDef) for name in list_read_names(node)
    }
    late_names -= find_assigned_names(*kept)
    if definitions := [node for node in block if find_assigned_names(node) & late_names]:
        return slice_block([*definitions, *(node for node in block if node not in definitions)])
    return kept


class _CallSimplifier(ConstantFolder):
    """Also removes `require_success` and the identity operations that substitution leaves."""

    def visit_Call(self, node: ast.Call) -> Any:
        match result := super().visit_Call(node):
            case ast.Call(ast.Name("require_success"), [function, *arguments], keywords):
                return self.visit(ast.Call(function, arguments, keywords))
            case ast.Call(ast.Lambda(ast.arguments(args=parameters, defaults=[]), body), arguments, []):
                if len(parameters) == len(arguments) and not any(map(_has_call, arguments)):
                    return substitute_names(
                        body, {item.arg: arguments[i] for i, item in enumerate(parameters)}
                    )
            case ast.Call(ast.Name("list"), [ast.List() as items], []):
                return items
            case ast.Call(ast.Name("embed_literal"), [value]):
                return value
        values = self._evaluate_constant(result)
        return parse_literal(values[0]) if values and isinstance(values[0], int | float | str) else result

    def _expand_keyword(self, node: ast.keyword) -> list[ast.keyword]:
        match node:
            case ast.keyword(None, ast.Call(ast.Name("dict"), [], keywords)):
                return keywords
        return super()._expand_keyword(node)

    def visit_Expr(self, node: ast.Expr) -> Any:
        if condition := get_guard_condition(node):
            return [] if self._evaluate_constant(condition) else self.generic_visit(node)
        return super().visit_Expr(node)

    def visit_Assign(self, node: ast.Assign) -> Any:
        match self.generic_visit(node):
            case ast.Assign([ast.Name(name)], ast.Name(source)) if name == source:
                return []
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                is_independent = find_assigned_names(node).isdisjoint(list_read_names(*values))
                items = (*targets, *values)
                if is_independent and not any(isinstance(item, ast.Starred) for item in items):
                    pairs = zip(targets, values, strict=True)
                    return [ast.Assign([target], value, lineno=0) for target, value in pairs]
        return node

    def visit_BinOp(self, node: ast.expr) -> Any:
        match result := super().visit_BinOp(node):
            case ast.BinOp(operand, ast.Add() | ast.Sub(), ast.Constant(0)) | ast.BinOp(
                ast.Constant(0), ast.Add(), operand
            ):
                return operand
        return result

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        match result := super().visit_Subscript(node):
            case ast.Subscript(ast.Tuple(items) | ast.List(items), ast.Constant(int(index)), ast.Load()):
                if not any(isinstance(item, ast.Starred) for item in items):
                    return items[index]
            case ast.Subscript(
                ast.Tuple([*_, last]) | ast.List([*_, last]), ast.UnaryOp(ast.USub(), ast.Constant(1))
            ):
                return result if isinstance(last, ast.Starred) else last
        return result

    def visit_List(self, node: ast.List) -> Any:
        self.generic_visit(node)
        node.elts = [element for item in node.elts for element in self._expand_argument(item)]
        return node


def _is_read_eagerly(statement: ast.stmt, name: str) -> bool:
    """Return whether `statement` reads `name` when it starts, and not in a loop's body or a function."""
    match statement:
        case ast.Assign() | ast.Expr() | ast.AugAssign():
            nodes = list(walk_scope(statement))
        case ast.For(iter=header) | ast.If(test=header):
            nodes = list(walk_scope(header))
        case _:
            return False
    nodes += walk_scope(*(node.generators[0].iter for node in nodes if isinstance(node, COMPREHENSIONS)))
    return any(isinstance(node, ast.Name) and node.id == name for node in nodes)


def _is_receiver(name: str, block: Block) -> bool:
    """Return whether `block` accesses an attribute of `name` or assigns to one of its elements."""
    nodes = (node for statement in block for node in ast.walk(statement))
    return any(
        name in list_read_names(node.value)
        for node in nodes
        if isinstance(node, ast.Attribute | ast.Subscript)
        and isinstance(node.value, ast.Name)
        and (isinstance(node, ast.Attribute) or isinstance(node.ctx, ast.Store))
    )


def _can_inline(name: str, value: ast.expr, later_statements: Block) -> bool:
    """Return whether `value` may be evaluated at each read of `name` instead of once."""
    read_count = list_read_names(*later_statements).count(name)
    calls = (node for node in ast.walk(ast.Module(later_statements, [])) if isinstance(node, ast.Call))
    is_function_path = re.fullmatch(r"[\w.]+", ast.unparse(value)) and any(
        ast.unparse(call.func) == name for call in calls
    )
    if is_function_path and read_count == 1:
        return True
    if not all(isinstance(node, _LITERAL_NODES) for node in walk_scope(value)):
        return read_count == 1 and _is_read_eagerly(later_statements[0], name)
    if read_count > 1 and any(name in _find_mutated_names(node) for node in later_statements[:-1]):
        return False
    is_short = len(ast.unparse(value)) <= MAX_REPEATED_LITERAL_LENGTH // 3
    is_cheap = read_count == 1 or is_short or isinstance(value, ast.Dict)
    return is_cheap and not _is_receiver(name, later_statements)


def _get_line_length(statement: ast.stmt) -> int:
    source = ast.unparse(ast.Module(_CallSimplifier({}).specialize_block([deepcopy(statement)]), []))
    return max(map(len, re.sub(r"__\d*", "", source).split("\n")))


def _propagate_assignment(block: Block, index: int, kept_names: Collection[str]) -> Block | None:
    """Return `block` without the assignment at `index`, if its value can replace each read of its variable."""
    match block[index]:
        case ast.Assign([ast.Name(name)], value) if name not in kept_names:
            before, after = block[:index], block[index + 1 :]
        case _:
            return None
    readers = [offset for offset, statement in enumerate(after) if name in list_read_names(statement)]
    if not readers or name in find_assigned_names(*before, *after) or name in list_read_names(*before):
        return None
    # An assignment reads its operands before it writes its target.
    end = readers[-1] + (not isinstance(after[readers[-1]], ast.Assign))
    if not find_assigned_names(*after[:end]).isdisjoint(list_read_names(value)):
        return None
    is_alias = isinstance(value, ast.Name | ast.Constant)
    if not (is_alias or _can_inline(name, value, after)):
        return None
    for offset in readers:
        original, after[offset] = after[offset], substitute_names(after[offset], {name: value})
        if not is_alias and _get_line_length(after[offset]) > max(
            _get_line_length(original), MAX_LINE_LENGTH
        ):
            return None
    return [*before, *after]


def _coalesce_alias(block: Block, index: int, kept_names: Collection[str]) -> Block | None:
    """Return `block` without the `x = y` at `index` and with `y` renamed to `x`, if `x` is the better name."""
    match block[index]:
        case ast.Assign([ast.Name(name)], ast.Name(source)) if source not in kept_names:
            before, after = block[:index], block[index + 1 :]
        case _:
            return None
    earlier_names = find_assigned_names(*before)
    if source not in earlier_names or name in earlier_names.union(list_read_names(*before)):
        return None
    is_temporary = re.fullmatch(r"(result|value|item)s?(__\d+)?", source) and source not in list_read_names(
        *after
    )
    is_operand = name in kept_names and (
        source.startswith(name.strip("_")) or list_read_names(*block).count(source) == 1
    )
    if (is_temporary or is_operand) and source not in find_assigned_names(*after):
        return [rename_variables(statement, {source: name}) for statement in (*before, *after)]
    return None


def _truncate_sliced_list(block: Block, index: int) -> Block | None:
    """Return `block` with `x[:n]` applied to the list display at `index`, if that is the only use of `x`."""
    match block[index]:
        case ast.Assign([ast.Name(name)], ast.List(items)) if list_read_names(*block).count(name) == 1:
            if any(isinstance(item, ast.Starred) for item in items):
                return None
        case _:
            return None
    source = ast.unparse(block[index + 1])
    if not (match := re.search(rf"(?<![\w.]){name}\[:(\d+)]", source)):
        return None
    assignment = make_assignment(name, ast.List(items[: int(match[1])], ast.Load()))
    return [*block[:index], assignment, *ast.parse(source.replace(match[0], name)).body, *block[index + 2 :]]


def _remove_unread_assignments(body: Block, block: Block) -> Block:
    """Remove from `body` and its branches the assignments to variables that only they read in `block`."""
    kept = []
    for statement in body:
        match statement:
            case ast.Assign([ast.Name(name)]) | ast.AugAssign(ast.Name(name)):
                if list_read_names(*block).count(name) == list_read_names(statement).count(name):
                    continue
            case ast.For() | ast.If():
                statement.body = _remove_unread_assignments(statement.body, block) or [ast.Pass()]
                if isinstance(statement.body[-1], ast.Pass) and not statement.orelse:
                    continue
        kept.append(statement)
    return kept


def simplify_block(block: Block, kept_names: Collection[str], *, is_mismatch: bool) -> Block:
    """Slice `block`, fold constants, and inline variables other than `kept_names` until nothing changes."""
    sources = set[str]()
    while (source := ast.unparse(ast.Module(block, []))) not in sources and len(sources) < _MAX_ROUNDS:
        sources.add(source)
        if is_mismatch:  # Otherwise such an assignment may be the statement that raises.
            for loop in (statement for statement in block if isinstance(statement, ast.For)):
                loop.body = _remove_unread_assignments(loop.body, block) or [ast.Pass()]
        block = slice_block(_CallSimplifier({}).specialize_block(block))
        for index in reversed(range(len(block) - 1)):
            block = (
                _coalesce_alias(block, index, kept_names)
                or _truncate_sliced_list(block, index)
                or _propagate_assignment(block, index, kept_names)
                or block
            )
    return block


def remove_name_suffixes(block: Block, imported_names: set[str], new_names: dict[str, str]) -> Block:
    """Apply `new_names`, and give each variable `x__N` the name `x` if that is unused, or else `x2`, `x3`, ..."""
    names = [name for statement in block for name in sorted(find_assigned_names(statement))]
    used_names = {*names, *list_read_names(*block), *imported_names, *vars(builtins), *new_names.values()}
    renamings = dict(new_names)
    for name in names:
        stem = re.sub(r"__\d+$", "", name)
        if name not in renamings and (stem != name or name in new_names.values()):
            stem = _OPERAND_SYNONYMS.get(stem, stem) if stem in new_names.values() else stem
            candidates = (f"{stem}{number if number > 1 else ''}" for number in range(1, len(used_names) + 2))
            renamings[name] = next(candidate for candidate in candidates if candidate not in used_names)
            used_names.add(renamings[name])
    return [rename_variables(statement, renamings) for statement in block]

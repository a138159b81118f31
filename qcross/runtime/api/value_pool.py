"""Source text for objects of the SDK's classes, collected from the setups of ordinary API scripts."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from random import Random
from typing import NamedTuple

from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.imports import add_imports
from qcross.runtime.api.inventory import Entry
from qcross.runtime.api.runner import get_script_variables, list_inventory, run_setup
from qcross.runtime.api.surface import Surface
from qcross.runtime.protocol import CallTimeoutError

MAX_VALUES_PER_TYPE = 40
MAX_VALUES_PER_SCRIPT = 6
MAX_SOURCE_LENGTH = 700
_LIBRARY_NAMES = ("np", "scipy", "sympy")


class PoolValue(NamedTuple):
    expression: str
    statements: tuple[str, ...] = ()
    """The statements that define the variables of `expression`."""
    is_guessed: bool = False


def rename_variables(value: PoolValue, suffix: str) -> PoolValue:
    """Append `suffix` to the variables that the statements of `value` assign."""
    trees = [ast.parse(source) for source in (value.expression, *value.statements)]
    nodes = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)]
    assigned_names = {node.id for node in nodes if isinstance(node.ctx, ast.Store)}
    for node in nodes:
        node.id += suffix if node.id in assigned_names else ""
    expression, *statements = map(ast.unparse, trees)
    return PoolValue(expression, tuple(statements), value.is_guessed)


class ValuePool:
    def __init__(self, api_module: str, surface: Surface, packages: Sequence[str]) -> None:
        self._api_module, self.surface, self.packages = api_module, surface, packages
        self._values = defaultdict[type, list[PoolValue]](list)

    @cached_property
    def _targets(self) -> list[tuple[Entry, str]]:
        return [
            (self.surface.entries_by_name[name], summary.name)
            for summary in list_inventory(self._api_module).properties
            for name in summary.entry_names
        ]

    def sample_value(self, rng: Random, accepts_type: Callable[[type], object]) -> PoolValue | None:
        groups = [group for value_type, group in self._values.items() if accepts_type(value_type)]
        return rng.choice(rng.choice(groups)) if groups else None

    def collect_values(self, rng: Random, accepts_entry: Callable[[Entry], object]) -> None:
        """Add the objects of one script for an entry that `accepts_entry`, if there is such an entry."""
        if not (targets := [target for target in self._targets if accepts_entry(target[0])]):
            return
        entry, property_name = rng.choice(targets)
        api_property = next(item for item in self.surface.properties if item.name == property_name)
        builder = ScriptBuilder(self.surface, entry, str(rng.random()), {})
        with suppress(Exception):  # The script is discarded. Ordinary API cases report a generator's error.
            api_property.generate_check(builder)
            values = list(dict.fromkeys(self._iter_values(builder.statements)))
            # The first value is usually the entry's own.
            for value in values[:1] + rng.sample(values[1:], min(len(values) - 1, MAX_VALUES_PER_SCRIPT)):
                self._add_value(value._replace(is_guessed=bool(builder.unconfirmed_reason)), rng)

    def _iter_values(self, statements: Sequence[str]) -> Iterator[PoolValue]:
        """Yield each variable, and each call that uses no variable."""
        global_names = {*self.packages, *_LIBRARY_NAMES, *vars(builtins)}

        def is_closed(node: ast.AST) -> bool:
            return all(child.id in global_names for child in ast.walk(node) if isinstance(child, ast.Name))

        for statement in ast.parse("\n".join(statements)).body:
            if isinstance(statement, ast.Assign) and isinstance(target := statement.targets[0], ast.Name):
                uses = [
                    index for index, text in enumerate(statements) if re.search(rf"\b{target.id}\b", text)
                ]
                if is_closed(statement.value) and len(uses) == 1:
                    yield PoolValue(ast.unparse(statement.value))
                else:
                    yield PoolValue(target.id, tuple(statements[: uses[-1] + 1]))
            calls = (node for node in ast.walk(statement) if isinstance(node, ast.Call))
            yield from (PoolValue(ast.unparse(node)) for node in calls if is_closed(node))

    def _add_value(self, value: PoolValue, rng: Random) -> None:
        source = "\n".join([*value.statements, f"pool_value = {value.expression}"])
        if len(source) > MAX_SOURCE_LENGTH:
            return
        if error := run_setup(add_imports(source, "", self.packages, self.surface.module_aliases)[0]):
            if error.is_timeout:
                raise CallTimeoutError  # The timer fires only once.
            return
        value_type = type(get_script_variables()["pool_value"])
        if value_type.__module__ != "builtins" and value not in (group := self._values[value_type]):
            group.append(value)
            if len(group) > MAX_VALUES_PER_TYPE:
                del group[rng.randrange(len(group))]

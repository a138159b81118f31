"""Finds the public functions and methods through which `campaign --base` calls a changed function."""

import inspect
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from types import CodeType, FunctionType, ModuleType
from typing import Any

from qcross.runtime.api.inventory import read_parameters
from qcross.runtime.api.messages import Callee
from qcross.runtime.api.surface import Surface

MAX_CALLEES_PER_FUNCTION = 6
_PRIVATE_PATTERN = re.compile(
    r"_|_.*[^_]|__(new|del|init_subclass|class_getitem|post_init|\w+attr\w*|setstate|enter|exit)__"
)
"""A name that also ends with an underscore is a protocol method, which is public unless only Python may call it."""


def get_function(member: Any) -> FunctionType | None:
    """Return the undecorated function of a module's or class's `member`, or the getter of a property."""
    if isinstance(member, property):
        member = member.fget
    elif isinstance(member, cached_property):
        member = member.func
    function = None if member is None or inspect.isclass(member) else inspect.unwrap(member)
    return function if inspect.isfunction(function) else None


def resolve_callee(callee: Callee) -> tuple[type | None, Any]:
    """Return the class of `callee`, or None for a function, and the member without binding it."""
    class_name, _, name = callee.name.rpartition(".")
    module = import_module(callee.module)
    owner = getattr(module, class_name) if class_name else None
    return owner, inspect.getattr_static(owner or module, name)


def list_callees(api_module: str, functions: list[tuple[str, str]]) -> list[Callee]:
    """Return the callees for `functions`, each a module and a qualified name.

    A function must be in or below a subpackage that defines an entry. The others may hold clients of services.
    """
    surface: Surface = import_module(api_module).SURFACE
    entries = (entry for entry in surface.entries if not surface.get_exclusion_reason(entry))
    modules = (sys.modules.get(getattr(entry.value, "__module__", "")) for entry in entries)
    packages = {module.__package__ for module in modules if module}
    prefixes = tuple(f"{package}." for package in packages if package and "." in package)
    callees: dict[Callee, None] = {}
    for module_name, name in functions:
        if packages.isdisjoint((module_name, module_name.rpartition(".")[0])) and not module_name.startswith(
            prefixes
        ):
            continue
        with suppress(Exception):  # The module is new, needs an optional package, or cannot be imported.
            members = dict(_iter_members(import_module(module_name)))
            for caller in _find_public_callers(name, members)[:MAX_CALLEES_PER_FUNCTION]:
                if not any(re.search(rf"\b({pattern})(\.|$)", caller) for pattern in surface.exclusions):
                    callees[Callee(module_name, caller, _format_contract(members[caller]))] = None
    return list(callees)


def _format_contract(function: FunctionType) -> str:
    parameters = read_parameters(function, "")
    return f"{[(item.name, item.annotation, item.is_required, item.kind) for item in parameters]}{function.__doc__}"


def _iter_members(module: ModuleType) -> Iterator[tuple[str, FunctionType]]:
    """Yield the functions that `module` defines, and all methods of its classes, by qualified name."""
    for name, value in list(vars(module).items()):
        if inspect.isclass(value) and value.__module__ == module.__name__:
            for attribute in dir(value):
                if function := get_function(inspect.getattr_static(value, attribute, None)):
                    yield f"{name}.{attribute}", function
        elif callable(value) and (function := get_function(value)) and function.__module__ == module.__name__:
            yield name, function


def _iter_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        yield from _iter_names(constant) if isinstance(constant, CodeType) else ()


def _is_public(qualified_name: str) -> bool:
    return not any(map(_PRIVATE_PATTERN.fullmatch, qualified_name.split(".")))


def _find_public_callers(name: str, members: dict[str, FunctionType]) -> list[str]:
    """Return `name` if it is public, or else the public members that use it through private ones, nearest first.

    The contract of a private function may change together with its callers, so it is never called directly.
    """
    owner = name.partition(".")[0]
    candidates = sorted(members, key=lambda candidate: candidate.partition(".")[0] != owner)
    visited = [name] if name in members else []
    for current in visited:  # The list grows.
        if not _is_public(current):
            private_names = set(filter(_PRIVATE_PATTERN.fullmatch, current.split(".")))
            visited += [
                candidate
                for candidate in candidates
                if candidate not in visited
                and not private_names.isdisjoint(_iter_names(members[candidate].__code__))
            ]
    return list(filter(_is_public, visited))

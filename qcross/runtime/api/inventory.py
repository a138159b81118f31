"""Enumerates an SDK's public API and its signatures by introspection."""

import inspect
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any, Literal

ParameterKind = Literal["any", "positional", "keyword", "variadic"]
_KINDS: dict[object, ParameterKind] = {
    inspect.Parameter.POSITIONAL_ONLY: "positional",
    inspect.Parameter.KEYWORD_ONLY: "keyword",
    inspect.Parameter.VAR_POSITIONAL: "variadic",
}
MAX_SUMMARY_LENGTH = 250


@dataclass(frozen=True)
class Parameter:
    name: str
    annotation: str = ""
    """The type hint, or else the docstring's type, as text."""
    description: str = ""
    is_required: bool = True
    default: Any = None
    kind: ParameterKind = "any"


@dataclass(frozen=True, eq=False)
class Entry:
    """A public class, function, method or option."""

    name: str
    """The dotted public path, as in "package.module.Class.method"."""
    kind: str
    value: Any
    declared_parameters: tuple[Parameter, ...] | None = None
    """For native callables, whose signatures `inspect` cannot read."""
    is_constant: bool = False
    """The entry is an instance, which a script uses without calling it."""

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @cached_property
    def docstring(self) -> str:
        documented_objects = (
            (self.value, self.value.__init__) if inspect.isclass(self.value) else (self.value,)
        )
        return "\n\n".join(
            inspect.cleandoc(owner.__doc__) for owner in documented_objects if isinstance(owner.__doc__, str)
        )

    @cached_property
    def summary(self) -> str:
        """The first sentence of the docstring without Sphinx roles, or "" if it is long or has a formula."""
        # The docstring of a native function starts with its signatures.
        paragraphs = (text for text in self.docstring.split("\n\n") if not re.match(r"\w+\(|\W*$", text))
        text = " ".join(next(paragraphs, "").split("\n:")[0].split())
        sentence = re.split(r"(?<=[a-z`)]{2}\.) (?=[A-Z:])", text)[0]
        if len(sentence) > MAX_SUMMARY_LENGTH or re.search(
            r":math:|\\|:$|^[:.]|^Overloaded|^Initialize self", sentence
        ):
            return ""
        return re.sub(r"(?::\w+)+:(?=`)|(?<=`)[~.]+(?=\w)", "", sentence).replace("``", "`")

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        if self.declared_parameters is not None:
            return self.declared_parameters
        return read_parameters(self.value, self.docstring)


def read_parameters(function: Any, docstring: str) -> tuple[Parameter, ...]:
    """Return the parameters of `function` without `self` and `**keywords`, or none if it has no signature."""
    has_python_constructor = inspect.isclass(function) and inspect.isfunction(function.__init__)
    signature = inspect.Signature()
    options: dict[str, Any] = {}
    if sys.version_info >= (
        3,
        14,
    ):  # An annotation may name something that is imported only for type checkers.
        options["annotation_format"] = import_module("annotationlib").Format.STRING
    with suppress(TypeError, ValueError):
        signature = inspect.signature(function.__init__ if has_python_constructor else function, **options)
    parameters = []
    for name, parameter in signature.parameters.items():
        if name == "self" or parameter.kind is parameter.VAR_KEYWORD:
            continue
        pattern = rf"^( *)\**{name}(?: ?\((?P<type>.*?)\))?:(?P<text>.*(?:\n\1 +.*)*)"
        documentation = re.search(pattern, docstring, re.MULTILINE)
        annotation = (documentation and documentation["type"]) or ""
        if (hint := parameter.annotation) is not parameter.empty:
            annotation = hint if isinstance(hint, str) else inspect.formatannotation(hint)
        has_default = parameter.default is not parameter.empty
        parameters.append(
            Parameter(
                name,
                annotation,
                " ".join(documentation["text"].split()) if documentation else "",
                is_required=not has_default,
                default=parameter.default if has_default else None,
                kind=_KINDS.get(parameter.kind, "any"),
            )
        )
    return tuple(parameters)


def discover_entries(module_names: Iterable[str], get_kind: Callable[[str, Any], str | None]) -> list[Entry]:
    """Return the modules' public members for which `get_kind(dotted_name, value)` returns a kind.

    A member that has several names gets the first. A module that is not installed is omitted.
    """
    entries: dict[int, Entry] = {}
    for module_name in module_names:
        try:
            module = import_module(module_name)
        except ImportError:
            continue
        for name, value in _iter_public_members(module):
            is_defined_in_package = (
                str(getattr(value, "__module__", "")).split(".")[0] == module_name.split(".")[0]
            )
            if (
                is_defined_in_package
                and not inspect.ismodule(value)
                and (kind := get_kind(f"{module_name}.{name}", value))
            ):
                entries.setdefault(id(value), Entry(f"{module_name}.{name}", kind, value))
    return list(entries.values())


def discover_methods(class_name: str, owner: type, kind: str) -> list[Entry]:
    """Return the public methods of `owner`, whose dotted public path is `class_name`."""
    members = _iter_public_members(owner)
    return [Entry(f"{class_name}.{name}", kind, value) for name, value in members if inspect.isroutine(value)]


def _iter_public_members(owner: object) -> Iterator[tuple[str, Any]]:
    members = [(name, getattr(owner, name, None)) for name in dir(owner) if not name.startswith("_")]
    # An alias sorts after the member's own name.
    return iter(sorted(members, key=lambda member: member[0] != getattr(member[1], "__name__", member[0])))

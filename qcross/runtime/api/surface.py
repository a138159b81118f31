"""The declarations with which a platform describes its public API. See docs/api-fuzzing.md."""

import ast
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from qcross.runtime.api.examples import extract_examples
from qcross.runtime.api.inventory import Entry

if TYPE_CHECKING:
    from qcross.runtime.api.builder import ScriptBuilder

CheckFunction = Callable[..., str | None]
"""Returns None if the property holds, or a reason if it does not apply. It fails through `assertions`."""


class CheckCall(NamedTuple):
    function: CheckFunction
    arguments: Sequence[str]
    """Source text. It is evaluated during the check, so it should be variables, literals or lambdas."""


@dataclass(frozen=True)
class Property:
    """Something that must hold for every entry of some kinds."""

    name: str
    """Finding ids hash it, so it never changes."""
    promise: str
    """What the SDK documents, and where. Without it, a failure is only a suspect."""
    kinds: tuple[str, ...]
    generate_check: Callable[["ScriptBuilder"], CheckCall]
    """Adds statements for `builder.entry`, and returns the call that checks their variables."""
    applies_to: Callable[[Entry], object] = lambda _: True
    weight: float = 1.0
    """The CPU share is proportional to this, and to the square root of the entry count."""


@dataclass(frozen=True)
class ValueRule:
    """Generates valid arguments for the parameters that match all three regular expressions in full."""

    generate_value: Callable[["ScriptBuilder"], str | None]
    """Returns source text, or None to omit the argument."""
    name: str = ".*"
    annotation: str = ".*"
    """Matched against the whole annotation, and against each type in it, without module prefixes."""
    entry: str = ".*"
    """Matched against the entry's short name."""
    is_always_passed: bool = False
    """Pass the argument even if the parameter has a default."""


def make_choice_rule(*sources: str | None, is_always_passed: bool = False, **patterns: str) -> ValueRule:
    """Return a rule that selects one of `sources`, where None omits the argument."""
    return ValueRule(
        lambda builder: builder.sample_from(sources), is_always_passed=is_always_passed, **patterns
    )


@dataclass(frozen=True)
class Surface:
    entries: Sequence[Entry]
    properties: Sequence[Property]
    value_rules: Sequence[ValueRule] = ()
    """The first match applies. Other parameters get values by their type hints."""
    argument_generators: Mapping[str, Callable[["ScriptBuilder"], Mapping[str, str]]] = field(
        default_factory=dict
    )
    """For entries whose arguments constrain each other: by pattern of the short name, a function that returns some."""
    exclusions: Mapping[str, str] = field(default_factory=dict)
    """By pattern of the end of the dotted name, why an entry is not fuzzed. A bug is never a reason."""
    module_aliases: Mapping[str, str] = field(default_factory=dict)
    """The alias under which scripts import a top-level module."""

    @cached_property
    def entries_by_name(self) -> dict[str, Entry]:
        return {entry.name: entry for entry in self.entries}

    @cached_property
    def _entries_by_short_name(self) -> dict[str, Entry]:
        entries = (entry for entry in reversed(self.entries) if not self.get_exclusion_reason(entry))
        # A method's name alone does not resolve.
        return {entry.short_name: entry for entry in entries if not entry.name.split(".")[-2][0].isupper()}

    @cached_property
    def _examples(self) -> dict[Entry, list[ast.Call]]:
        return {}

    def find_entry(self, short_name: str) -> Entry | None:
        """Return the class or function that has `short_name`, unless it is excluded."""
        return self._entries_by_short_name.get(short_name)

    def get_exclusion_reason(self, entry: Entry) -> str:
        exclusions = self.exclusions.items()
        return next(
            (reason for pattern, reason in exclusions if re.search(rf"\b({pattern})$", entry.name)), ""
        )

    def get_examples(self, entry: Entry) -> list[ast.Call]:
        if entry not in self._examples:
            self._examples[entry] = extract_examples(
                entry.short_name, entry.docstring, lambda name: getattr(self.find_entry(name), "name", None)
            )
        return self._examples[entry]

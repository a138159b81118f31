"""The declaration of how commonly an SDK's API and features are used. See docs/ranking.md.

A field of type `Patterns` holds whitespace-separated glob patterns.
"""

import fnmatch
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache

from qcross.oracles.contracts import Options

type Patterns = str


class Rarity(IntEnum):
    """How few users meet a condition. A finding's rarity is the sum over its conditions."""

    COMMON = 0
    UNCOMMON = 1
    RARE = 2


@cache
def _compile_patterns(patterns: Patterns) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, patterns.split())) or "(?!)")


def matches_name(patterns: Patterns, name: str) -> bool:
    """Return whether one of `patterns` matches `name`, or the part of `name` after any of its dots."""
    parts, pattern = name.split("."), _compile_patterns(patterns)
    return any(pattern.match(".".join(parts[index:])) for index in range(len(parts)))


@dataclass(frozen=True)
class EntryPoint:
    """A top-level call, with which the failures of the steps that it runs internally are retried."""

    step_name: str
    inner_steps: Patterns
    options: Options = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Usage:
    common_api: Patterns = ""
    """The steps and API entries that introductory tutorials use."""
    rare_api: Patterns = ""
    """Those that are experimental, contributed, internal or for a small audience. They override `common_api`."""
    deprecated_api: Patterns = ""
    """Those that the SDK has deprecated."""
    entry_points: Sequence[EntryPoint] = ()
    feature_rarities: Mapping[Rarity, Patterns] = field(default_factory=dict)
    """The program features whose rarity in this SDK differs from the default."""
    common_options: Patterns = ""
    """The step options and keyword arguments to which users routinely give any value."""
    uncommon_properties: Patterns = ""
    """The API properties that concern a method which few users call, even on a common class."""
    minor_properties: Patterns = ""
    """The API properties that concern conveniences, such as `repr` or `==`, and not computed results."""
    validation_error_pattern: str = ""
    """A regular expression for errors that a step raises when it validates a result that the SDK has returned."""

    def get_api_rarity(self, name: str) -> Rarity:
        if matches_name(self.rare_api, name):
            return Rarity.RARE
        return Rarity.COMMON if matches_name(self.common_api, name) else Rarity.UNCOMMON

    def is_validation_error(self, message: str) -> bool:
        return bool(self.validation_error_pattern and re.search(self.validation_error_pattern, message))

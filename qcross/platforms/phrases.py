"""The phrases with which titles describe QCross's features and options in an SDK's own terms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class InputPhrase(NamedTuple):
    """A feature of an API script's input, which a title names if the failure depends on it."""

    pattern: str
    """A regular expression for the script's source. One that matches the check's name needs no passing script."""
    noun: str
    """A noun phrase with its article."""
    title_pattern: str = "(?!)"
    """Matches a title that already states the feature."""


@dataclass(frozen=True, kw_only=True)
class Phrases:
    """A platform's phrases, which take precedence over those of `qcross.triage.default_phrases`."""

    features: Mapping[str, str] = field(default_factory=dict)
    """By feature, a singular noun without an article, or a template that qualifies the noun of the same node.

    In a template, "{}" is that noun and "{a}" is the noun with its article. An empty phrase omits the feature.
    """
    keywords: Mapping[str, str] = field(default_factory=dict)
    """By "option" or "component.option", the SDK's keyword that receives the option's value unchanged."""
    options: Mapping[str, str] = field(default_factory=dict)
    """By "option" or "component.option", what follows "with" if the option is not at its default, or "" to omit it."""
    components: Mapping[str, str] = field(default_factory=dict)
    """The subject of a title, for each component that is not the name of an SDK call."""
    violations: Mapping[str, str] = field(default_factory=dict)
    """By postcondition, the predicate of a title that states its violation."""
    requirements: Mapping[str, str] = field(default_factory=dict)
    """By postcondition, what follows "should" in a draft."""
    effects: Mapping[str, str] = field(default_factory=dict)
    """By component, what follows "should" in a draft, for a step whose output is meant to differ from its input,
    or whose result the script builds a circuit from.
    """
    rewrites: Sequence[tuple[str, str]] = ()
    """Regular expressions with their replacements, which turn an API check's "component: description" into a title."""
    promises: Sequence[tuple[str, str]] = ()
    """Regular expressions for "component: description", each with a sentence that replaces its property's promise."""
    inputs: Sequence[InputPhrase] = ()
    """The most specific first."""


def name_gates(nouns: Mapping[str, str]) -> dict[str, str]:
    return {f"gate:{name}": noun for name, noun in nouns.items()}


def name_styles(phrases: Mapping[str, str]) -> dict[str, str]:
    return {f"style:{name}": phrase for name, phrase in phrases.items()}


def keep_keywords(names: str) -> dict[str, str]:
    """Return the entries of `Phrases.keywords` for space-separated options that have the name of their keyword."""
    return {name: name.rpartition(".")[2] for name in names.split()}

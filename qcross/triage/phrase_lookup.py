"""The phrases for components, features, options and operations, in the terms of a platform's SDK."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from qcross.cases import plugins
from qcross.platforms import Platform, Step, Writer
from qcross.platforms.phrases import Phrases
from qcross.program import Instruction, Operation, Program, walk
from qcross.program.features import GATE_PREFIX, STYLE_PREFIX, get_node_features
from qcross.triage.default_phrases import DEFAULT_PHRASES, IMPLIED_FEATURES, SYNTAX_PHRASES
from qcross.triage.trigger_conditions import INCIDENTAL_FEATURES

_VOWEL_SOUND_PATTERN = re.compile(
    r"(?!SWAP|FORKED|FENCE|RESET|MEASURE)[AEFHILMNORSX](?![a-z])|R[xyz]\b|Sdg|[AEIOaeio]|un(?!i)"
)


def describe_operations(platform: Platform, nodes: Sequence[Instruction]) -> str:
    """Return `nodes` in order, such as "an H gate followed by a measurement"."""
    phrases = []
    for node in nodes:
        contents = "; ".join(describe_operations(platform, body) for body in node.bodies if body)
        phrases.append(describe_node(platform, node) + (f" (containing {contents})" if contents else ""))
    phrases = [
        text for phrase, run in groupby(phrases) for text in _merge_repetitions(phrase, len(list(run)))
    ]
    return (" followed by " if len(phrases) == 2 else ", then ").join(phrases)


def describe_node(platform: Platform, node: Instruction) -> str:
    """Return a noun phrase for `node` without its body."""
    noun = _describe_node_features(platform, node, set(get_node_features(node)) - INCIDENTAL_FEATURES)
    return _add_article(noun or _get_feature_phrase(platform, node.kind) or "operation")


def qualify_phrase(phrase: str, qualifier: str) -> str:
    return f"{phrase} {'and' if ' with ' in phrase else 'with'} {qualifier}"


def _merge_repetitions(phrase: str, count: int) -> list[str]:
    match = re.fullmatch(r"an? ((?:\S+ )?(?:gate|measurement))", phrase)
    return [f"{count} {match[1]}s"] if match and count > 1 else [phrase] * count


def describe_component(platform: Platform, component: str) -> str:
    """Return the SDK's name for `component`, which may be a writer and a reader, joined by "then"."""
    names = (_get_phrase(platform, "components", name) or name for name in component.split(" then "))
    return " followed by ".join(names)


def describe_feature(platform: Platform, feature: str) -> str | None:
    return _get_phrase(platform, "features", feature)


def describe_violation(platform: Platform, postcondition: str) -> str | None:
    return _get_phrase(platform, "violations", postcondition)


def describe_requirement(platform: Platform, postcondition: str) -> str | None:
    return _get_phrase(platform, "requirements", postcondition)


def describe_effect(platform: Platform, step: Step) -> str | None:
    """Return what follows "should" for `step`, or None if there is no phrase."""
    return platform.phrases.effects.get(step.component or step.name)


def describe_option(platform: Platform, step: Step, option: str) -> str | None:
    """Return the phrase for a non-default value of `option`, or None if there is none."""
    if isinstance(step, Writer) and step.is_builtin:
        return SYNTAX_PHRASES.get(option)
    default, *choices = step.options[option]
    for key in (f"{step.component or step.name}.{option}", option):
        if keyword := option if option in step.keywords else platform.phrases.keywords.get(key):
            values = {repr(choice) for choice in choices if choice != default}
            return f"{keyword}={values.pop()}" if len(values) == 1 else f"a non-default {keyword}"
        if key in platform.phrases.options:
            return platform.phrases.options[key]
    return DEFAULT_PHRASES.options.get(option)


def _get_phrase(platform: Platform, table_name: str, key: str) -> str | None:
    """Search the other platforms last, because in a round trip one of them may have built the circuit."""
    tables: list[Phrases] = [(platform.source or platform).phrases, DEFAULT_PHRASES]
    tables += [other.phrases for other in plugins.load_platforms().values()]
    return next(
        (getattr(table, table_name)[key] for table in tables if key in getattr(table, table_name)), None
    )


def describe_constructs(platform: Platform, program: Program, features: set[str]) -> list[str]:
    """Return a phrase for each node of `program` that has some of `features`, then for each other feature."""
    redundant_features = {implied for feature in features for implied in IMPLIED_FEATURES.get(feature, ())}
    node_phrases, other_features = set(), features - redundant_features
    for node in walk(program.operations):
        node_features = {feature for feature in _list_node_features(node) if feature in features}
        other_features -= node_features
        if phrase := _describe_node_features(platform, node, node_features):
            node_phrases.add(phrase)
    other_phrases = (_qualify_noun("gate", [_get_feature_phrase(platform, name)]) for name in other_features)
    phrases = {*node_phrases, *filter(None, other_phrases)}
    # A phrase is redundant if another one only adds a qualifier to it.
    phrases -= {phrase for phrase in phrases for other in phrases - {phrase} if f" {phrase} " in f" {other} "}
    return sorted(map(_add_article, phrases), key=lambda phrase: (-len(phrase), phrase))


def _list_node_features(node: Instruction) -> Iterator[str]:
    yield from get_node_features(node)
    if isinstance(node, Operation):  # `identifying_features` has a gate's family in place of its inverse.
        yield GATE_PREFIX + node.name.removesuffix("dg")


def _describe_node_features(platform: Platform, node: Instruction, features: set[str]) -> str:
    features = features - {implied for feature in features for implied in IMPLIED_FEATURES.get(feature, ())}
    if isinstance(node, Operation) and len({modifier.kind for modifier in node.modifiers}) > 1:
        features -= {"stacked-modifiers"}
    # The last noun wins, so a style replaces the noun of the gate or the statement that it applies to.
    ordered_features = sorted(features, key=lambda feature: (feature.startswith(STYLE_PREFIX), feature))
    phrases = [_get_feature_phrase(platform, feature) for feature in ordered_features]
    noun = "gate" if isinstance(node, Operation) else _get_feature_phrase(platform, node.kind)
    return _qualify_noun(noun, phrases)


def _get_feature_phrase(platform: Platform, feature: str) -> str:
    phrase = describe_feature(platform, feature)
    return feature.rpartition(":")[2] if phrase is None else phrase


def _qualify_noun(default_noun: str, phrases: Sequence[str]) -> str:
    """Apply the templates in `phrases` to its last noun. Return "" if every phrase is empty."""
    if not any(phrases):
        return ""
    noun = [default_noun, *(phrase for phrase in phrases if phrase and "{" not in phrase)][-1]
    for template in (phrase for phrase in phrases if "{" in phrase):
        if " with " in noun:
            template = template.replace("{} with ", "{} and ")
        # A second relative clause would seem to qualify the last noun of the first.
        if not (" that " in noun and template.startswith("{} that ")):
            noun = template.format(noun, a=_add_article(noun))
    return noun


def _add_article(noun: str) -> str:
    return f"{'an' if _VOWEL_SOUND_PATTERN.match(noun) else 'a'} {noun}"

"""The titles of program findings, in the terms of the SDK at fault. No id depends on them.

A title quotes no sampled value, such as an angle, a qubit index or one of an option's several values.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from qcross.cases import plugins
from qcross.oracles.verdicts import FailureKind
from qcross.platforms import Platform, Reader, Sampler, Simulator, Step, Writer
from qcross.platforms.steps import is_compiler_step
from qcross.program import Measure, Operation, Program, walk
from qcross.program.features import GATE_PREFIX, get_node_features
from qcross.program.validation import is_unitary
from qcross.triage.error_phrases import describe_error, list_public_functions, summarize_message
from qcross.triage.localization import FaultLocation
from qcross.triage.naming import is_missing_feature
from qcross.triage.phrase_lookup import (
    describe_component,
    describe_constructs,
    describe_operations,
    describe_option,
    describe_violation,
)
from qcross.triage.trigger_conditions import TriggerConditions

MAX_CONSTRUCTS = 3
MAX_LISTED_OPERATIONS = 5
EMPTY_OUTPUT_DEFECT = "drops every operation"
_PREDICATES = {
    FailureKind.WRONG_RESULT: "gives a wrong result",
    FailureKind.WRONG_SAMPLES: "gives a wrong result",  # Both kinds have one id.
    FailureKind.INVALID_OUTPUT: "produces invalid output",
    FailureKind.PHASE: "gives a wrong global phase",
    FailureKind.HANG: "hangs",
}


def format_title(
    location: FaultLocation,
    conditions: TriggerConditions,
    program: Program,
    defect: str = "",
    input_phrases: Sequence[str] = (),
) -> str:
    """Return the title of a failure on `program`, which is the reduced input that has `conditions`.

    `defect` and `input_phrases` are as in `Finding`. The latter replace the phrases of syntax options.
    """
    platform, failure = plugins.load_platforms()[location.platform], location.failure
    constructs = describe_constructs(platform, program, set(conditions.identifying_features))
    settings: list[str] = []
    syntax: list[str] = []
    # For a bug in an inner pass, the pipeline's options only determine whether it runs.
    for call_name, option in () if location.is_in_pass else sorted(conditions.options):
        platform_name, _, step_name = call_name.partition("/")
        option_platform = plugins.load_platforms()[platform_name]
        step = option_platform.get_step(step_name)
        phrase = describe_option(option_platform, step, option)
        phrase = f"a non-default {option}" if phrase is None else phrase
        (syntax if isinstance(step, Writer) and step.is_builtin else settings).append(phrase)
    if input_phrases:
        constructs = _merge_input_phrases(constructs, input_phrases)
        syntax, constructs = (constructs, []) if syntax else ([], constructs)
    # Most programs need a measurement only to make the failure observable.
    if len(constructs + syntax) > 1 or (
        failure.error is None and _is_simulator(platform, location.component)
    ):
        syntax, constructs = (
            [item for item in items if item != "a measurement"] for items in (syntax, constructs)
        )
    subject = describe_component(platform, location.component)
    if settings := list(filter(None, settings)):
        subject += f" with {_join_phrases(settings)}"
    if defect or failure.kind is FailureKind.POSTCONDITION:
        predicate = defect or _describe_failure(platform, location)
        context = [
            phrase
            for phrase in constructs
            if phrase != "a measurement" and not _is_covered(phrase, predicate)
        ]
        suffix = f" in a circuit with {_join_phrases(context[:MAX_CONSTRUCTS])}" if context else ""
        return f"{subject} {predicate}{suffix}"
    inputs, error = _join_phrases([*syntax, *constructs][:MAX_CONSTRUCTS]), failure.error
    if len(syntax + constructs) > 1 or inputs.startswith(("an unused ", "an idle ")):
        inputs = f"{'a program' if syntax else 'a circuit'} with {inputs}"
    if error and not error.is_timeout:
        if not inputs:
            return f"{subject} {describe_error(error)}{summarize_message(error)}"
        is_unsupported = is_missing_feature(error)
        return f"{subject} {'does not support' if is_unsupported else describe_error(error) + ' on'} {inputs}"
    predicate = _describe_failure(platform, location)
    if predicate.endswith("circuit"):
        inputs = inputs.replace("a circuit with", "an input with")
    preposition = "on" if failure.kind is FailureKind.HANG else "for"
    return f"{subject} {predicate}" + (f" {preposition} {inputs}" if inputs else "")


def _is_covered(phrase: str, text: str) -> bool:
    """Return whether `text` has every word of the noun phrase `phrase`."""
    return set(phrase.split()) <= {*text.split(), "a", "an", "with"}


def _merge_input_phrases(constructs: Sequence[str], input_phrases: Sequence[str]) -> list[str]:
    """Return `input_phrases`, then each of `constructs` that has a word that none of them has."""
    is_named = any(" named " in phrase for phrase in input_phrases)
    return [
        *input_phrases,
        *(
            phrase
            for phrase in constructs
            if not any(_is_covered(phrase, input_phrase) for input_phrase in input_phrases)
            and not (is_named and re.search(r"\bname\b", phrase))
        ),
    ]


def _select_reproducer_conditions(
    location: FaultLocation, conditions: TriggerConditions, program: Program
) -> TriggerConditions:
    """Name each essential gate itself instead of its family, and omit what is not known to matter."""
    features = conditions.features | {GATE_PREFIX + name for name in conditions.essential_gates}
    if (
        location.failure.kind is FailureKind.HANG
    ):  # Its reduction may end before it has simplified the registers.
        node_features = {feature for node in walk(program.operations) for feature in get_node_features(node)}
        features = (features | {"nested"}) & node_features
    elif location.failure.error:  # A sampler needs a measurement, and the error's message says more.
        features -= {"measure"}
        if any(
            child.kind == node.kind
            for node in walk(program.operations)
            for body in node.bodies
            for child in body
        ):
            features |= {"nested"}
    elif len(features - {"measure"}) > 1:  # A variable is often only where a condition's bit is stored.
        features -= {"variable"}
    return replace(conditions, features=features, essential_gates=frozenset())


def locate_raising_call(location: FaultLocation) -> FaultLocation:
    """Return `location` with the call that raised as its component, if its step makes several SDK calls."""
    platform, error = plugins.load_platforms()[location.platform], location.failure.error
    if error is None:
        return location
    functions = list_public_functions(error)
    class_name, _, method_name = location.component.partition(".")
    if functions and location.component == (platform.build.component or platform.build.name):
        return replace(location, component=functions[0])
    if (
        class_name[:1].isupper()
        and method_name.isidentifier()
        and _is_simulator(platform, location.component)
        and not any(frame.function.endswith(method_name) for frame in error.frames)
    ):
        return replace(location, component=class_name)
    return location


def format_reproducer_title(
    location: FaultLocation,
    conditions: TriggerConditions,
    program: Program,
    defect: str = "",
    producer: str = "",
    input_phrases: Sequence[str] = (),
) -> str:
    """Like `format_title`, but name the call that raised, and the operations if `conditions` say too little.

    `producer` is the component of a call that the failure needs between the build and the faulty call.
    """
    platform, error = plugins.load_platforms()[location.platform], location.failure.error
    conditions = _select_reproducer_conditions(location, conditions, program)
    if any(" a condition that is " in phrase for phrase in input_phrases):
        conditions = replace(conditions, features=conditions.features - {"expression"})
    if " the condition of " in defect:
        conditions = replace(conditions, features=conditions.features - {"if"})
    if defect or location.failure.kind is FailureKind.POSTCONDITION:
        title = format_title(location, conditions, program, defect, input_phrases)
        if title.endswith(EMPTY_OUTPUT_DEFECT):  # Alone, it would claim this of every input.
            title += f" of a circuit that applies {describe_operations(platform, program.operations)}"
        return title
    if error:
        return format_title(locate_raising_call(location), conditions, program, input_phrases=input_phrases)
    title, nodes = (
        format_title(location, conditions, program, input_phrases=input_phrases),
        program.operations,
    )
    if location.component == (platform.build.component or platform.build.name) and is_unitary(nodes):
        # The function that builds the circuit is rarely the one that computes its matrix.
        title = re.sub(r".* gives a wrong result for ", "The matrix is wrong for ", title, count=1)
    if producer and not re.search(" (for|on) ", title):
        return f"{title} for the output of {producer}"
    if (
        not producer
        and 1 < len(nodes) <= MAX_LISTED_OPERATIONS
        and all(isinstance(node, Measure | Operation) for node in nodes)
    ):
        vague_input = r" for (a measurement|an? (input|circuit) with an? [\w-]+ gate and an? [\w-]+ gate)$"
        summary = re.sub(vague_input, "", title)
        if summary != title or not re.search(" (for|on) ", title):
            return f"{summary} for {describe_operations(platform, nodes)}"
    return title


def _list_steps(platform: Platform, component: str) -> list[Step]:
    return [step for step in platform.steps if component == (step.component or step.name)]


def _is_simulator(platform: Platform, component: str) -> bool:
    return any(isinstance(step, Sampler | Simulator) for step in _list_steps(platform, component))


def _describe_failure(platform: Platform, location: FaultLocation) -> str:
    """Return the predicate for a failure without an exception."""
    kind, message = location.failure.kind, location.failure.message
    if kind is FailureKind.POSTCONDITION:
        return describe_violation(platform, message) or f'violates "{message.removesuffix(".")}"'
    if kind is FailureKind.WRONG_RESULT:
        steps = _list_steps(platform, location.component)
        if location.is_in_pass or any(map(is_compiler_step, steps)):
            return "returns a non-equivalent circuit"
        if steps and all(isinstance(step, Reader | Writer) for step in steps):
            return "builds a wrong circuit" if isinstance(steps[0], Reader) else "exports a wrong program"
    return _PREDICATES[kind]


def _join_phrases(phrases: Iterable[str]) -> str:
    *leading_phrases, last_phrase = list(dict.fromkeys(phrases)) or [""]
    return " and ".join(filter(None, [", ".join(leading_phrases), last_phrase]))

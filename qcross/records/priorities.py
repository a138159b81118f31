"""The rule that gives a finding its priority and the reason for it. docs/ranking.md describes it."""

import re
from dataclasses import dataclass, replace

from qcross.cases import Call, TestInput, plugins
from qcross.oracles.verdicts import FailureKind
from qcross.platforms import Writer
from qcross.platforms.usage import Rarity, Usage, matches_name
from qcross.records.findings import Finding, Priority
from qcross.records.input_prerequisites import (
    REDUCTION_ARTIFACTS,
    Prerequisite,
    get_call_label,
    get_tested_calls,
    list_input_prerequisites,
    sum_rarities,
)
from qcross.records.script_prerequisites import list_script_prerequisites

MAX_HIGH_RARITY = 1
MAX_MEDIUM_RARITY = 2
"""One more for a silent wrong result, and one less for a minor failure."""
MAX_LISTED_PREREQUISITES = 3

_API_PHRASES = {Rarity.COMMON: "commonly used", Rarity.UNCOMMON: "specialized", Rarity.RARE: "rarely used"}
_SILENT_PHRASE = "silently gives a wrong result"
_FAILURE_PHRASES = {
    FailureKind.WRONG_RESULT: _SILENT_PHRASE,
    FailureKind.WRONG_SAMPLES: _SILENT_PHRASE,
    FailureKind.INVALID_OUTPUT: "produces invalid output",
    FailureKind.POSTCONDITION: "breaks a documented guarantee",
    FailureKind.PHASE: "changes only the global phase",
    FailureKind.CRASH: "crashes",
    FailureKind.HANG: "hangs",
}


@dataclass(frozen=True, kw_only=True)
class Exposure:
    """What a user must call and pass to meet a bug, and what the retries showed."""

    api_label: str
    api_name: str
    """The name of the step or API entry, which the patterns of `Usage` match."""
    api_rarity: Rarity
    prerequisites: list[Prerequisite]
    property_name: str = ""
    """For an API case, the property that failed."""
    is_documented_example: bool = False
    is_retried: bool = False
    unaffected_api_label: str = ""
    """A top-level call that passed on the reproducer's circuit."""
    silent_variant: str = ""
    """For a crash, a phrase for the change of the input after which the call returns a wrong result."""

    @property
    def function_name(self) -> str:
        return self.api_label.partition("(")[0].strip()

    @property
    def rarity(self) -> int:
        return self.api_rarity + sum_rarities(self.prerequisites)


def compute_input_exposure(test_input: TestInput, platform_name: str, *, is_writer_faulty: bool) -> Exposure:
    """`platform_name` owns the bug. In a round trip, only the faulty call's rarity counts."""
    calls = get_tested_calls(test_input)
    call = calls[0] if is_writer_faulty or calls[-1].platform_name != platform_name else calls[-1]
    return Exposure(
        api_label=get_call_label(call),
        api_name=call.step_name,
        api_rarity=_get_call_rarity(call),
        prerequisites=list_input_prerequisites(test_input),
    )


def _get_call_rarity(call: Call) -> Rarity:
    platform = call.platform
    is_default = call.step_name in (platform.build.name, platform.sampler, *platform.default_steps)
    return Rarity.COMMON if is_default else platform.usage.get_api_rarity(call.step_name)


def is_writer_finding(finding: Finding) -> bool:
    call = get_tested_calls(finding.test_input)[0]
    return isinstance(call.step, Writer) and finding.component == get_call_label(call)


def compute_script_exposure(
    source: str, entry_name: str, property_name: str, usage: Usage, baseline_source: str | None = None
) -> Exposure:
    """See `list_script_prerequisites` for `baseline_source`."""
    *owners, short_name = entry_name.split(".")
    label = f"{owners[-1]}.{short_name}" if owners and owners[-1][:1].isupper() else short_name
    rarity = usage.get_api_rarity(entry_name)
    if matches_name(usage.uncommon_properties, property_name):
        label, rarity = f"{label} ({property_name})", Rarity(min(rarity + 1, Rarity.RARE))
    return Exposure(
        api_label=label,
        api_name=entry_name,
        api_rarity=rarity,
        prerequisites=list_script_prerequisites(source, entry_name, usage, baseline_source),
        property_name=property_name,
    )


def has_existing_steps(test_input: TestInput) -> bool:
    """Return whether every call of the stored `test_input` has a step in this release of QCross."""
    platforms = plugins.load_platforms()
    return all(
        call.platform_name in platforms and call.platform.has_step(call.step_name)
        for call in test_input.calls
    )


def estimate_priority(finding: Finding) -> Finding:
    """Return `finding` with the priority that its stored reproducer suggests. Nothing is executed."""
    if not finding.test_input.calls:
        match = re.search(r" fails the (.+) check", finding.title)
        # A title ends with the entry's name unless the component contains it.
        entry_match = re.search(r" \(([\w.]+)\)$", finding.title)
        entry_name = entry_match[1] if entry_match else finding.component
        usage = plugins.load_platforms()[finding.platform].usage
        exposure = compute_script_exposure(finding.script, entry_name, match[1] if match else "", usage)
        return assign_priority(finding, exposure)
    if not has_existing_steps(finding.test_input):
        return replace(
            finding, priority_reason="Not ranked: the reproducer uses a step that no longer exists."
        )
    exposure = compute_input_exposure(
        finding.test_input, finding.platform, is_writer_faulty=is_writer_finding(finding)
    )
    prerequisites = [item for item in exposure.prerequisites if item not in REDUCTION_ARTIFACTS]
    return assign_priority(finding, replace(exposure, prerequisites=prerequisites))


def assign_priority(finding: Finding, exposure: Exposure) -> Finding:
    """Return `finding` with the priority and the reason that follow from `exposure`."""
    usage = plugins.load_platforms()[finding.platform].usage
    is_deprecated = _is_api_deprecated(finding, exposure, usage)
    if not is_deprecated and any(_is_undeclared(text, usage) for text in finding.deprecation_warnings):
        prerequisite = Prerequisite("a call that the SDK warns is deprecated", Rarity.UNCOMMON)
        exposure = replace(exposure, prerequisites=[*exposure.prerequisites, prerequisite])
    phrase, is_minor = _describe_failure(finding, exposure, usage)
    is_silent = phrase == _SILENT_PHRASE or bool(exposure.silent_variant)
    is_minor = is_minor and not is_silent
    if is_deprecated or exposure.rarity > MAX_MEDIUM_RARITY + is_silent - is_minor:
        priority = Priority.LOW
    else:
        is_high = not is_minor and exposure.rarity <= _get_max_high_rarity(finding, exposure)
        priority = Priority.HIGH if is_high else Priority.MEDIUM
    omits_component = is_minor or finding.failure_kind is FailureKind.CRASH
    if not (omits_component or " " in finding.component or exposure.function_name in finding.component):
        phrase += f" in {finding.component}"
    api_phrase = "deprecated" if is_deprecated else _API_PHRASES[exposure.api_rarity]
    clauses = [f"{exposure.api_label}, which is {api_phrase}, {phrase} {_describe_input(finding, exposure)}"]
    if exposure.silent_variant:
        clauses.append(f"{exposure.silent_variant}, it {_SILENT_PHRASE} instead")
    if exposure.unaffected_api_label:
        clauses.append(f"{exposure.unaffected_api_label} passed on the same circuit")
    suffix = "" if exposure.is_retried else " (estimated from the reproducer, without retries)"
    return replace(finding, priority=priority, priority_reason=f"{'; '.join(clauses)}{suffix}.")


def _get_max_high_rarity(finding: Finding, exposure: Exposure) -> int:
    # API cases combine every class with every generic operation, and most such pairs have no users.
    is_api_crash = not finding.test_input.calls and finding.failure_kind is FailureKind.CRASH
    is_speculative = is_api_crash and exposure.api_rarity and not exposure.is_documented_example
    return 0 if is_speculative or finding.failure_kind is FailureKind.POSTCONDITION else MAX_HIGH_RARITY


def _is_api_deprecated(finding: Finding, exposure: Exposure, usage: Usage) -> bool:
    if any(matches_name(usage.deprecated_api, name) for name in (exposure.api_name, finding.component)):
        return True
    # "Class.method" is deprecated if its class is, but a warning about another method also names the class.
    owner, _, name = exposure.function_name.rpartition(".")
    pattern = rf"\b({re.escape(name)}|{re.escape(owner or name)})\b(?!\.\w)"
    subjects = (re.split("(?i) is (?:pending )?deprecat", text)[0] for text in finding.deprecation_warnings)
    return any(re.search(pattern, subject) and "argument" not in subject for subject in subjects)


def _is_undeclared(warning: str, usage: Usage) -> bool:
    """Return whether `warning` names no declared API. A reproducer may use that only to compute a result."""
    return not any(matches_name(usage.deprecated_api, name) for name in re.findall(r"\w[\w.]*", warning))


def _describe_failure(finding: Finding, exposure: Exposure, usage: Usage) -> tuple[str, bool]:
    """Return a verb phrase for the failure, and whether it is minor: no measurement outcome or matrix is affected."""
    if finding.missing_feature:
        return "reports a missing feature", True
    if exposure.property_name and matches_name(usage.minor_properties, exposure.property_name):
        return f"has a minor defect ({exposure.property_name})", True
    if usage.is_validation_error(finding.message):
        return _SILENT_PHRASE, False
    kind = finding.failure_kind
    # Every mismatch of an API case is stored as a wrong result, and its component gives the detail.
    if kind is FailureKind.WRONG_RESULT and "global phase" in finding.component:
        kind = FailureKind.PHASE
    elif kind is FailureKind.WRONG_RESULT and "parse error" in finding.component:
        kind = FailureKind.INVALID_OUTPUT
    return _FAILURE_PHRASES[kind], kind is FailureKind.PHASE


def _describe_input(finding: Finding, exposure: Exposure) -> str:
    if not exposure.prerequisites and finding.test_input.calls:
        return "on common gates with ordinary options"
    if not exposure.prerequisites:
        return (
            "with its documentation's example"
            if exposure.is_documented_example
            else "with ordinary arguments"
        )
    *others, last = [item.description for item in exposure.prerequisites[:MAX_LISTED_PREREQUISITES]]
    needs = f"{', '.join(others)} and {last}" if others else last
    return f"with {needs}" + (" (no more ordinary input failed)" if exposure.is_retried else "")

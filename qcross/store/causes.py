"""The evidence that two findings have one cause, or belong in one tracking issue. See docs/grouping.md."""

import builtins
import re
import types
from collections.abc import Hashable

from qcross.platforms.steps import is_compiler_step
from qcross.program.features import DYNAMIC_FEATURES, GATE_PREFIX
from qcross.records.findings import Finding, SourceLocation

MAX_LINE_DISTANCE = 10
LEADING_LOCATION_COUNT = 3

_UNSPECIFIC_FEATURES = frozenset(
    {"measure", "mid-measure", "partial-measure", "unwritten-bit", "key", "wide-gate"}
)
"""Reduction keeps these to make a failure observable, so sharing one is no evidence."""
_OPERAND_TYPE_PATTERN = re.compile(r"^\w+: (?:'([\w.]+)' object |.*\btype:? '([\w.]+)')")
"""Matches the type in Python's messages for an unsupported attribute or operation."""
_METHOD_MISMATCH_PATTERN = re.compile(r"[A-Z]\w*(\.\w+: .*)")
"""Matches an API check's message after the class name, which `XPowGate.controlled` shares with other overrides."""
_CHAIN_SEPARATOR_PATTERN = re.compile(r"^(?:During handling of|The above exception was) .*", re.MULTILINE)
_FRAME_PATTERN = re.compile(
    r'^  File (?P<position>".*", line \d+), in .*\n *(?P<statement>.*)(?:\n    .*)*', re.MULTILINE
)
_PYTHON_TYPE_NAMES = frozenset(dir(builtins)) | {
    value.__name__ for value in vars(types).values() if isinstance(value, type)
}


def get_cause_keys(finding: Finding) -> set[Hashable]:
    """Two findings can have the same cause only if they share one of these keys."""
    keys: set[Hashable] = {finding.parent_id, *_get_leading_functions(finding)}
    return keys | {root_error} if (root_error := _parse_root_error(finding.traceback)) else keys


def get_sibling_keys(finding: Finding) -> set[Hashable]:
    """Findings that share one of these keys are related."""
    keys: set[Hashable] = {
        finding.parent_id,
        *((finding.platform, name) for name in _get_pass_names(finding)),
    }
    if location := _get_top_location(finding):
        keys.add((*_get_function(location), finding.component))
    if match := _OPERAND_TYPE_PATTERN.match(finding.message):
        type_name = match[1] or match[2]
        if type_name not in _PYTHON_TYPE_NAMES and not type_name.startswith("numpy."):
            keys.add((finding.platform, finding.exit_reason, type_name))
    if match := _METHOD_MISMATCH_PATTERN.match(finding.message):
        keys.add((finding.platform, match[1]))
    return keys


def has_same_cause(first: Finding, second: Finding) -> bool:
    if first.parent_id == second.parent_id:
        return not _are_distinct_variants(first, second)
    match first.kind == "crash", second.kind == "crash":
        case True, True:
            return _is_same_crash(first, second) or _is_translated_crash(first, second)
        case True, False:
            return _crashes_at_location_of(first, second)
        case False, True:
            return _crashes_at_location_of(second, first)
    if _is_same_pass_fault(first, second):
        return True
    if _calls_faulty_method_of(first, second) or _calls_faulty_method_of(second, first):
        return True
    return _are_close(_get_top_location(first), _get_top_location(second)) and (
        all(finding.locations[0].is_faulty_decomposition for finding in (first, second))
        or _has_shared_trigger(first, second)
    )


def _get_top_location(finding: Finding) -> SourceLocation | None:
    """Return None for native code, where one entry point leads to many bugs."""
    return finding.locations[0] if finding.locations and finding.locations[0].line else None


def _get_function(location: SourceLocation) -> tuple[str, str]:
    return location.file, location.function


def _get_leading_functions(finding: Finding) -> set[tuple[str, str]]:
    return {
        _get_function(location) for location in finding.locations[:LEADING_LOCATION_COUNT] if location.line
    }


def _are_close(first: SourceLocation | None, second: SourceLocation | None) -> bool:
    return (
        first is not None
        and second is not None
        and _get_function(first) == _get_function(second)
        and abs(first.line - second.line) <= MAX_LINE_DISTANCE
    )


def _get_specific_features(finding: Finding) -> frozenset[str]:
    return finding.identifying_input.program.features - _UNSPECIFIC_FEATURES


def _mask_numbers(message: str) -> str:
    return re.sub(r"\d+", "", message)


def _is_same_crash(first: Finding, second: Finding) -> bool:
    """A validator rejects the values of many callers with one statement, so the callers must agree too."""
    first_functions, second_functions = (
        list(map(_get_function, item.locations[:2])) for item in (first, second)
    )
    return (
        _are_close(_get_top_location(first), _get_top_location(second))
        and first_functions == second_functions
        and _mask_numbers(first.message) == _mask_numbers(second.message)
    )


def _parse_root_error(traceback: str) -> tuple[str, ...] | None:
    """Return the last two positions and the message of the first exception in `traceback`.

    Return None if a `raise` statement raised it, because one validator rejects the values of many bugs.
    """
    root_traceback = _CHAIN_SEPARATOR_PATTERN.split(traceback)[0]
    frames = list(_FRAME_PATTERN.finditer(root_traceback))[-2:]
    if len(frames) < 2 or frames[-1]["statement"].startswith("raise"):
        return None
    message = root_traceback[frames[-1].end() :].strip()
    return (*(frame["position"] for frame in frames), _mask_numbers(message)) if message else None


def _is_translated_crash(first: Finding, second: Finding) -> bool:
    """Return whether a handler replaced one root error, in at least one finding, with another exception."""
    root_error = _parse_root_error(first.traceback)
    return (
        root_error is not None
        and root_error == _parse_root_error(second.traceback)
        and any(_CHAIN_SEPARATOR_PATTERN.search(finding.traceback) for finding in (first, second))
    )


def _calls_faulty_method_of(finding: Finding, api_finding: Finding) -> bool:
    """Return whether `finding` constructs a class and is located in its method that an API check found faulty."""
    location = _get_top_location(api_finding)
    if api_finding.test_input.calls or location is None:
        return False
    class_name, separator, _ = location.function.partition(".")
    return (
        bool(separator)
        and location.function in api_finding.component.split()
        and bool(re.search(rf"\b{re.escape(class_name)}\(", finding.script))
        # A check of another method of the class may have found a second bug.
        and class_name not in re.findall(r"\w+", finding.component)
        and any(_are_close(location, other) for other in finding.locations[:LEADING_LOCATION_COUNT])
    )


def _crashes_at_location_of(crash: Finding, other: Finding) -> bool:
    top_location, other_locations = _get_top_location(crash), other.locations[:LEADING_LOCATION_COUNT]
    return (
        bool(_get_pass_names(crash) & _get_pass_names(other))
        and _has_nested_features(crash, other)
        and any(_are_close(top_location, location) for location in other_locations)
    )


def _get_pass_names(finding: Finding) -> set[str]:
    """Return the nested pass that was seen to change the unitary, or else the names of the pass under test."""
    if names := {location.function for location in finding.locations if location.is_faulty_pass}:
        return names
    if not finding.test_input.calls:
        return {finding.component} if finding.kind != "crash" else set()
    step = finding.identifying_input.calls[-1].step
    if not is_compiler_step(step):
        return set()  # A parser, a writer or a simulator has code for every gate, and so has many bugs.
    return {step.component or step.name} if finding.kind == "crash" else {finding.component}


def _is_same_pass_fault(first: Finding, second: Finding) -> bool:
    if not (pass_names := _get_pass_names(first) & _get_pass_names(second)):
        return False
    top_locations = _get_top_location(first), _get_top_location(second)
    top_files = {location.file for location in top_locations if location}
    shared_files = {
        file
        for file, function in _get_leading_functions(first) & _get_leading_functions(second)
        if not _is_entry_point(function, pass_names)
    }
    if any(location.is_faulty_pass for location in (*first.locations, *second.locations)):
        return _are_close(*top_locations) or bool(top_files & shared_files)
    # A pass often has one bug for each kind of classical dependency that it ignores.
    return len(top_files) == 1 and top_files <= shared_files and _has_same_classical_structure(first, second)


def _has_same_classical_structure(first: Finding, second: Finding) -> bool:
    """Return whether both programs are static, or differ only in gates and unspecific features."""
    first_features, second_features = (item.test_input.program.features for item in (first, second))
    if not (first_features | second_features) & DYNAMIC_FEATURES:
        return True
    different_features = (first_features ^ second_features) - (_UNSPECIFIC_FEATURES - DYNAMIC_FEATURES)
    return all(feature.startswith(GATE_PREFIX) for feature in different_features)


def _is_entry_point(function: str, pass_names: set[str]) -> bool:
    return function.removesuffix(".run").removesuffix(".__call__") in pass_names


def _has_shared_trigger(first: Finding, second: Finding) -> bool:
    """An API finding has no program. Its check must instead have named the class of the first location."""
    if api_findings := [finding for finding in (first, second) if not finding.test_input.calls]:
        class_name, separator, _ = first.locations[0].function.partition(".")
        return bool(separator) and any(item.component.startswith(f"{class_name}.") for item in api_findings)
    return _has_nested_features(first, second)


def _has_nested_features(first: Finding, second: Finding) -> bool:
    smaller, larger = sorted(map(_get_specific_features, (first, second)), key=len)
    return bool(smaller) and smaller <= larger


def _are_distinct_variants(first: Finding, second: Finding) -> bool:
    if not (first.variant and second.variant):
        return False
    if not (first.variant.crash_site and second.variant.crash_site):
        is_separate = _is_located_elsewhere(first, second) and _is_located_elsewhere(second, first)
        return is_separate and not _is_same_pass_fault(first, second)
    if first.variant.crash_site != second.variant.crash_site:
        if _is_same_crash(first, second):  # Neighbouring branches make one mistake.
            return False
        package = first.upstream_project.package
        return first.versions.get(package) == second.versions.get(package)  # Lines move between releases.
    # One statement rejects the inputs, so they must be unrelated, and rejected for different reasons.
    first_features, second_features = set(first.variant.features), set(second.variant.features)
    is_unrelated = bool(first_features and second_features) and not (
        first_features & second_features - _UNSPECIFIC_FEATURES
    )
    return is_unrelated and _mask_numbers(first.message) != _mask_numbers(second.message)


def _is_located_elsewhere(finding: Finding, other: Finding) -> bool:
    location = _get_top_location(finding)
    return location is not None and _get_function(location) not in _get_leading_functions(other)

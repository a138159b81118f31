"""Finding ids and components. Ids are stable across campaigns, so all text that they hash is frozen."""

import re
from dataclasses import replace

from qcross.oracles.verdicts import FailureKind
from qcross.platforms.known_bugs import compute_id
from qcross.program.features import NAME_FEATURES
from qcross.runtime.protocol import Frame, SdkError
from qcross.triage.localization import FaultLocation
from qcross.triage.signatures import (
    find_sdk_frame,
    format_crash_site,
    get_module_owners,
    is_native_error,
    list_responsible_frames,
    normalize_message,
)
from qcross.triage.trigger_conditions import TriggerConditions

NATIVE_CODE_COMPONENT = "Native code"
PRIVATE_FUNCTION_PATTERN = re.compile(r"(^|\.)(_(?!_)|<|__call__)|Meta\.")
"""Also matches decorators and dispatchers, which are local functions or `__call__` methods."""
CONSTRUCTOR_PATTERN = re.compile(r"\.(__init__|__post_init__|__new__)$")
_BUG_TYPES = {"AttributeError", "IndexError", "KeyError", "TypeError", "AssertionError", "ZeroDivisionError"}
"""Exception types that an SDK does not raise deliberately."""
_MISSING_FEATURE_PATTERN = re.compile(
    r"not (yet |currently )?(supported(?! between| for the input)|implemented)|unsupported (?!operand)"
    r"|does not support(?! argument)",
    re.I,
)
"""Matches an SDK's message for a missing feature, but not Python's or NumPy's TypeError messages."""
_COMPUTED_NUMBER_PATTERN = re.compile(r"\.\d{9}\S* (is )?not supported")
"""Matches the rejection of a number that the SDK computed itself, which is a bug and not a missing feature."""


def is_deliberate_error(error: SdkError) -> bool:
    return error.type not in _BUG_TYPES


def compute_crash_id(location: FaultLocation) -> str | None:
    """Return an id from the exception type and SDK frame, or None if those do not identify the failure."""
    if (error := location.failure.error) is None or error.is_timeout:
        return None
    # A parser raises all syntax errors from one frame, so only the trigger conditions distinguish its bugs.
    if location.is_text_correct and is_deliberate_error(error):
        return None
    component = location.component if _is_shared_site(location, error) else ""
    return compute_id(location.platform, format_crash_site(error), component)


def compute_location_id(location: FaultLocation) -> str | None:
    """Return the id if `location` alone determines it, or None if it depends on the trigger conditions."""
    platform, component, kind = location.platform, location.component, location.failure.kind
    if kind is FailureKind.POSTCONDITION:
        return compute_id(platform, component, kind, normalize_message(location.failure.message))
    return compute_crash_id(location)


def compute_finding_id(location: FaultLocation, conditions: TriggerConditions) -> str:
    platform, component, kind = location.platform, location.component, location.failure.kind
    if kind is FailureKind.INVALID_OUTPUT:
        name_features = sorted(
            conditions.features & NAME_FEATURES
        )  # With these, the message quotes the name.
        return compute_id(
            platform, component, kind, *name_features or [normalize_message(location.failure.message)]
        )
    # A simulator bug gets the same id whether it is detected in samples or in states.
    kind = FailureKind.WRONG_RESULT if kind is FailureKind.WRONG_SAMPLES else kind
    features = [feature for feature in conditions.identifying_features if feature != "measure"]
    options = _get_required_options(location, conditions)
    return compute_location_id(location) or compute_id(platform, component, kind, *features, *options)


def select_hashed_parts(
    location: FaultLocation, conditions: TriggerConditions
) -> tuple[FaultLocation, TriggerConditions]:
    """Remove what `compute_finding_id` does not hash, so that every campaign gives an id one component and title.

    The exception is the component of a rejection, which remains the call under test.
    """
    kind, error = location.failure.kind, location.failure.error
    no_conditions = TriggerConditions(frozenset(), (), frozenset(), ())
    if error and compute_crash_id(location):
        keeps_call = _is_shared_site(location, error) or is_rejection(error)
        component = location.component if keeps_call else name_raising_function(error)
        failure = replace(location.failure, error=select_hashed_message(error))
        return replace(location, component=component, failure=failure), no_conditions
    if kind is FailureKind.INVALID_OUTPUT:
        return location, replace(no_conditions, features=conditions.features & NAME_FEATURES)
    if kind is FailureKind.POSTCONDITION:
        return location, no_conditions
    return location, replace(conditions, features=conditions.features - {"measure"})


def select_hashed_message(error: SdkError) -> SdkError:
    """Return `error` with only the words of its message that `format_crash_site` includes."""
    return replace(error, message=normalize_message(error.message) if is_native_error(error) else "")


def name_raising_function(error: SdkError) -> str:
    """Several steps and API entries can reach one function, and the seed decides which of them does so first."""
    if (frame := find_sdk_frame(error)) is None:
        return NATIVE_CODE_COMPONENT
    return _name_function(frame)


def is_rejection(error: SdkError) -> bool:
    """Return whether an SDK function raised `error` explicitly. The fault may then be that of any of its callers."""
    return error.is_explicit and error.frames[-1].package in get_module_owners()


def name_api_caller(error: SdkError, entry_name: str) -> str:
    """Return the function of the entry `entry_name` on the stack, or else the outermost public SDK function."""
    frames, entry_names = list_responsible_frames(error), entry_name.split(".")
    # The entry of a method or an option is named after its class.
    short_name = next((name for name in entry_names if name[:1].isupper()), entry_names[-1])
    for frame in frames:
        # Another function, such as a deserializer, chose the arguments of a constructor below it.
        is_nested_constructor = frame is not frames[0] and CONSTRUCTOR_PATTERN.search(frame.function)
        if frame.function.partition(".")[0] == short_name and not is_nested_constructor:
            return short_name if PRIVATE_FUNCTION_PATTERN.search(frame.function) else _name_function(frame)
    public_frames = [frame for frame in frames if not PRIVATE_FUNCTION_PATTERN.search(frame.function)]
    return _name_function((public_frames or frames)[0]) if frames else short_name


def _name_function(frame: Frame) -> str:
    function, module_name = frame.function.partition(".<locals>")[0], frame.module.rpartition(".")[2]
    # A function's name alone, such as `load`, is often ambiguous.
    return function if "." in function or function == module_name else f"{module_name}.{function}"


def _is_shared_site(location: FaultLocation, error: SdkError) -> bool:
    """A deliberate exception often comes from a shared validator, so the key must also name the pass."""
    return find_sdk_frame(error) is None or (location.is_in_pass and is_deliberate_error(error))


def is_missing_feature(error: SdkError | None) -> bool:
    if error is None or _COMPUTED_NUMBER_PATTERN.search(error.message):
        return False
    return error.type == "NotImplementedError" or bool(_MISSING_FEATURE_PATTERN.search(error.message))


def _get_required_options(location: FaultLocation, conditions: TriggerConditions) -> list[str]:
    """Return no options for a bug in an inner pass: the pipeline's options only determine whether it runs."""
    return [] if location.is_in_pass else sorted(option for _, option in conditions.options)

"""Failure signatures, which reduction preserves, and the removal of machine-specific text from messages."""

import re

from qcross.cases import plugins
from qcross.execution.call_results import Execution
from qcross.oracles.verdicts import FailureKind
from qcross.runtime.protocol import Frame, SdkError


def compute_signature(execution: Execution) -> str | None:
    """Return the failing step's name with the kind of failure, or None if `execution` did not fail."""
    if (failure := execution.failure) is None:
        return None
    description = failure.kind.value
    if failure.kind is FailureKind.CRASH and failure.error:
        description = format_crash_site(failure.error)
    elif failure.kind in (FailureKind.POSTCONDITION, FailureKind.INVALID_OUTPUT):
        description += f": {normalize_message(failure.message)}"
    return f"{execution.call_results[-1].call.name}: {description}"


def get_compatible_signatures(execution: Execution) -> list[str]:
    """Return the signatures of possible causes. On some inputs, a wrong result differs only in global phase."""
    signature = compute_signature(execution) or ""
    return list(dict.fromkeys([signature, signature.replace(FailureKind.PHASE, FailureKind.WRONG_RESULT)]))


def format_crash_site(error: SdkError) -> str:
    """Format the exception type and SDK frame. Native code has no frames, so its message is included instead."""
    frame = find_sdk_frame(error)
    location = f"{error.type} in {frame}" if frame else error.type
    return f"{location}: {normalize_message(error.message)}" if is_native_error(error) else location


def is_native_error(error: SdkError) -> bool:
    return find_sdk_frame(error) is None or error.type == "PanicException"


def get_module_owners() -> dict[str, tuple[str, str]]:
    """Map each top-level SDK module to the names of the first platform and project that declare it, converters last."""
    platforms = sorted(plugins.load_platforms().values(), key=lambda platform: bool(platform.target))
    return {
        module: (platform.name, project_name)
        for platform in reversed(platforms)
        for project_name, project in reversed(list(platform.projects.items()))
        for module in project.modules
    }


def find_sdk_frame(error: SdkError) -> Frame | None:
    """Return the innermost frame that belongs to an SDK."""
    module_owners = get_module_owners()
    frame = next((frame for frame in reversed(error.frames) if frame.package in module_owners), None)
    # Whether a comprehension has its own frame depends on the Python version.
    return frame and frame._replace(function=re.sub(r"(\.<locals>)?\.<\w+(comp|expr)>", "", frame.function))


def is_reporting_frame(frame: Frame) -> bool:
    """Return whether an exception in `frame` only reports that an earlier call failed."""
    platforms = plugins.load_platforms().values()
    return any(
        frame.module in project.reporting_modules
        for platform in platforms
        for project in platform.projects.values()
    )


def list_responsible_frames(error: SdkError) -> list[Frame]:
    """Return the SDK frames of `error` that do not only report a failure, outermost first."""
    module_owners = get_module_owners()
    return [
        frame for frame in error.frames if frame.package in module_owners and not is_reporting_frame(frame)
    ]


def normalize_message(message: str) -> str:
    """Return the first six words of `message`, without input-specific names and numbers."""
    first_line = message.strip("'\"").partition("\n")[0]
    words = re.split(r"[\s:,.]+", re.sub(r"'[^']*'|\"[^\"]*\"|`[^`]*`|\(.*\)|\[.*\]", " ", first_line))
    return " ".join([word for word in words if word.isalpha() and (word.istitle() or word.islower())][:6])


def sanitize_message(text: str) -> str:
    """Remove absolute paths, memory addresses and process-specific counters from `text`."""
    text = re.sub(r"(?<![\w:/<.)])/(?:[\w.@+-]+/)*?(?:site|dist)-packages/", "", text)
    text = re.sub(r"(?<![\w:/<.)])/(?:[\w.@+-]+/){2,}", ".../", text)
    return re.sub(r"\bcircuit-\d+", "circuit", re.sub(r" at 0x[0-9a-f]+", "", text))

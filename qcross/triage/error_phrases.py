"""The parts of a title that describe an exception: its type, its message and the functions on its stack."""

import re

from qcross.runtime.protocol import SdkError
from qcross.triage.default_phrases import NATIVE_MESSAGES
from qcross.triage.naming import (
    CONSTRUCTOR_PATTERN,
    PRIVATE_FUNCTION_PATTERN,
    is_rejection,
    name_raising_function,
)
from qcross.triage.signatures import find_sdk_frame, list_responsible_frames, sanitize_message

MAX_MESSAGE_LENGTH = 90
_SAMPLED_VALUE_PATTERN = re.compile(r"\.(\s|$)|[:;]\s|,\s|\s\(|\S*[(\[{<]\S*\d|(?<![\w.])-?\d")
"""Matches the end of an error message's first clause, or the start of a value that depends on the input."""
_DANGLING_WORDS_PATTERN = re.compile(r"(\s+(an?|and|at|for|from|got|in|is|of|on|than|the|to|with))*[\s=]*$")


def add_crash_site(title: str, component: str, error: SdkError | None) -> str:
    """Add the module of `component` if it raised `error`, or else the function that rejected its call."""
    frame = error and find_sdk_frame(error)
    if not (error and frame):
        return title
    site = name_raising_function(error)
    if component == site:
        site = frame.module.removesuffix("." + component.partition(".")[0])
    elif not is_rejection(error) or component in site.split("."):
        return title
    summary, separator, message = title.partition(": ")
    return f"{summary} in {site}{separator}{message}"


def describe_error(error: SdkError) -> str:
    if error.type == "PanicException":
        return "panics"
    if error.type.startswith(("SIG", "exit")):
        return f"crashes the interpreter ({error.type})"
    return f"raises {error.type}"


def summarize_message(error: SdkError) -> str:
    """Return the first clause of the error's message after a colon, or "" if too little of it is constant."""
    if error.message in NATIVE_MESSAGES:
        return f": {NATIVE_MESSAGES[error.message]}"
    line = sanitize_message(error.message).strip().partition("\n")[0]
    line = re.sub(r"""^(['"])((?:(?!\1).)*)\1$""", r"\2", line)
    clause = _DANGLING_WORDS_PATTERN.sub("", _SAMPLED_VALUE_PATTERN.split(line)[0])
    is_informative = len(clause.split()) > 2 and len(clause) <= MAX_MESSAGE_LENGTH
    return f": {clause}" if is_informative and not error.type.startswith(("SIG", "exit")) else ""


def list_public_functions(error: SdkError) -> list[str]:
    """Return the public SDK functions on the stack, outermost first. A constructor has its class's name."""
    names = (
        CONSTRUCTOR_PATTERN.sub("", frame.function).removesuffix(".run")
        for frame in list_responsible_frames(error)
    )
    return [name for name in names if not PRIVATE_FUNCTION_PATTERN.search(name)]

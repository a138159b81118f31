"""Classification of the exception that a transform raised: a refusal of its input, or a fault."""

import dis
import re
import sys
import traceback
from pathlib import PurePath
from types import FrameType
from typing import NamedTuple

from qcross.errors import BadInput
from qcross.runtime.errors import MAX_MESSAGE_LENGTH, get_error_type, get_module_name, is_harness_module
from qcross.runtime.transforms.sdk_index import SdkIndex

MAX_TRACEBACK_FRAMES = 3

_UNSUPPORTED_PATTERN = re.compile(
    r"unsupported|support(s|ed)?\b|NotSupported|not (yet )?implemented", re.IGNORECASE
)
_RESTRICTION_PATTERN = re.compile(
    r"\b(can ?not|can't|could(n't| not)|unable|only|must|requir|expect|needs?\b|unexpected|unknown|unhandled"
    r"|unrecogni[sz]ed|refus|reject|declin|incompatible|unbound|non-?unitary|undefined|^no\b"
    r"|too (many|wide|large)|exceeds|greater than|ambiguous|control.flow"
    r"|(not|n't) (be |an? )?(allow|accept|handl|permit|appl|defin|unitary|satisf|compatible|know|work|provide))",
    re.IGNORECASE,
)
_FEATURE_PATTERN = re.compile(
    r"measur|reset|condition|classical|symbol|paramet|noise|channel|dynamic", re.IGNORECASE
)
"""In the transform's own message, naming a feature is enough, as in "found a mid-circuit measurement"."""
_FAULT_TYPES = (ArithmeticError, AssertionError, AttributeError, LookupError, NameError, RecursionError)


class Decline(Exception):
    """A transform raises this, or NotImplementedError, for an unsupported input."""


class RaisedError(NamedTuple):
    type_name: str
    message: str
    stack: str
    location: tuple[str, int]
    """The file and line of the innermost frame outside QCross."""
    is_declined: bool
    """The type is `Decline` or NotImplementedError."""
    is_refusal: bool
    """The exception is deliberate, and its message says that the input is not supported."""
    sdk_names: tuple[str, ...]
    """The SDK's classes and functions on the stack. It is empty if the transform itself is part of the SDK."""

    def __str__(self) -> str:
        return f"{self.type_name}: {self.message}".removesuffix(": ")


def is_transform_error(error: BaseException) -> bool:
    """Return whether the transform caused `error`, as opposed to a signal handler or a test runner."""
    return isinstance(error, Exception | SystemExit) or type(error).__name__ == "PanicException"


def describe_exception(error: BaseException, index: SdkIndex) -> RaisedError:
    entries = traceback.walk_tb(error.__traceback__)
    user_entries = [entry for entry in entries if not is_harness_module(get_module_name(entry[0]))]
    frames = traceback.StackSummary.extract(user_entries[-MAX_TRACEBACK_FRAMES:])
    modules = [get_module_name(frame) for frame, _ in user_entries]
    # An installed package counts as the user's code only if it holds the transform, which is the outermost frame.
    user_modules = [
        module
        for (frame, _), module in zip(user_entries, modules, strict=True)
        if not index.find_module_platform(module) and (module == modules[0] or not _is_library_frame(frame))
    ]
    sdk_frames = (frame for frame, _ in user_entries if index.find_module_platform(get_module_name(frame)))
    sdk_names = {name for frame in sdk_frames for name in frame.f_code.co_qualname.split(".")}
    return RaisedError(
        get_error_type(error),
        str(error)[:MAX_MESSAGE_LENGTH],
        "".join(traceback.format_list(frames)).rstrip(),
        (frames[-1].filename, frames[-1].lineno or 0) if frames else ("", 0),
        isinstance(error, Decline | NotImplementedError),
        _is_refusal(error, next(iter(user_modules or modules), "").partition(".")[0], index),
        tuple(sorted(sdk_names)) if user_modules else (),
    )


def _is_refusal(error: BaseException, transform_package: str, index: SdkIndex) -> bool:
    entry = error.__traceback__
    if entry is None or not isinstance(error, Exception) or isinstance(error, BadInput):
        return False
    while entry.tb_next:
        entry = entry.tb_next
    frame, module = entry.tb_frame, get_module_name(entry.tb_frame)
    is_raise_statement = dis.opname[frame.f_code.co_code[entry.tb_lasti]] == "RAISE_VARARGS"
    is_sdk_type = index.find_type_platform(type(error)) is not None
    # The interpreter's own messages, such as "unsupported operand type", have no `raise` statement. An SDK's native
    # code has none either, and raises its own types or RuntimeError.
    if not (is_raise_statement or is_sdk_type or type(error) is RuntimeError):
        return False
    is_own_code = module.partition(".")[0] == transform_package
    is_sdk_code = index.find_module_platform(module) is not None
    if is_raise_statement and not (is_own_code or is_sdk_code) and _is_library_frame(frame):
        return False  # NumPy or SymPy rejected an argument, as in `float(symbol)`.
    if _UNSUPPORTED_PATTERN.search(f"{type(error).__name__} {error}"):
        return True
    if type(error) is TypeError and is_sdk_code and not is_own_code:
        return False  # The transform passed the SDK a wrong argument.
    names_feature = (
        is_raise_statement and is_own_code and not is_sdk_code and _FEATURE_PATTERN.search(str(error))
    )
    return not isinstance(error, _FAULT_TYPES) and bool(
        names_feature or _RESTRICTION_PATTERN.search(str(error))
    )


def _is_library_frame(frame: FrameType) -> bool:
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(PurePath(frame.f_code.co_filename).parts)
    return is_installed or get_module_name(frame).partition(".")[0] in sys.stdlib_module_names

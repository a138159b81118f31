"""The error that importers raise, and the serialization of any exception that an SDK or a script raised."""

import dis
import re
import traceback
from pathlib import PurePath
from types import FrameType, TracebackType

from qcross.errors import BadInput
from qcross.runtime.protocol import Frame, SdkError

SCRIPT_NAME = "<script>"
"""The file name under which QCross's scripts are compiled."""
MAX_MESSAGE_LENGTH = 2000
_RAISE_OPCODE = bytes([dis.opmap["RAISE_VARARGS"]])


class InvalidCircuitError(BadInput):
    """A circuit violates an invariant of its SDK. Finding ids hash the first words of the message."""


def describe_type(value: object) -> str:
    package = type(value).__module__.partition(".")[0]
    prefix = "" if package == "builtins" else f"{package}."
    return "None" if value is None else f"a {prefix}{type(value).__name__}"


def get_relative_file(module: str, path: str) -> str:
    """Return `path` relative to the directory that holds the top-level package of `module`."""
    path_components = PurePath(path).parts
    return "/".join(path_components[-module.count(".") - 1 - path.endswith("__init__.py") :])


def is_harness_module(module: str, runtime_package: str = "qcross") -> bool:
    return re.match(rf"(qcross|{re.escape(runtime_package)})(\.|$)", module) is not None


def get_error_type(error: BaseException) -> str:
    """Return the name that a traceback prints, which for some of NumPy's errors is not their `__name__`."""
    return "MemoryError" if isinstance(error, MemoryError) else type(error).__qualname__.rpartition(".")[2]


def describe_error(error: BaseException, runtime_package: str = "qcross", log: str = "") -> SdkError:
    """Return `error` without the frames of the script, of QCross and of `runtime_package`."""
    frames = tuple(
        Frame(module, frame.f_code.co_qualname, get_relative_file(module, frame.f_code.co_filename), line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not is_harness_module(module := get_module_name(frame), runtime_package)
        and frame.f_code.co_filename != SCRIPT_NAME
    )
    failed_import = find_failed_import(error, runtime_package)
    entry = get_innermost_entry(error)
    # A failed `assert` statement compiles to the same instruction.
    is_explicit = (
        entry is not None
        and [frame.module for frame in frames[-1:]] == [get_module_name(entry.tb_frame)]
        and entry.tb_frame.f_code.co_code.startswith(_RAISE_OPCODE, entry.tb_lasti)
        and not isinstance(error, AssertionError)
    )
    message = str(error)[:MAX_MESSAGE_LENGTH]
    return SdkError(get_error_type(error), message, frames, failed_import, log, is_explicit)


def get_innermost_entry(error: BaseException) -> TracebackType | None:
    entry = error.__traceback__
    while entry and entry.tb_next:
        entry = entry.tb_next
    return entry


def find_failed_import(error: BaseException | None, runtime_package: str = "qcross") -> str | None:
    """Return the module whose import caused `error`: "" if it is not named, and None if no import did."""
    checked_ids = set()
    while error is not None and id(error) not in checked_ids:
        checked_ids.add(id(error))
        if isinstance(error, ImportError):
            return error.name or ""
        # A module's top level raises other types too, as when its shared library is missing.
        for frame, _ in traceback.walk_tb(error.__traceback__):
            code, module = frame.f_code, get_module_name(frame)
            is_import = code.co_name == "<module>" and code.co_filename == frame.f_globals.get("__file__")
            if is_import and module != "__main__" and not is_harness_module(module, runtime_package):
                return module
        error = error.__cause__
    return None


def get_module_name(frame: FrameType) -> str:
    return frame.f_globals.get("__name__") or ""

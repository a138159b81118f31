"""The fork server's handler for reproducers: each child runs one script, as `python script.py` would, or one trace."""

import contextlib
import faulthandler
import importlib
import inspect
import linecache
import mmap
import os
import re
import sys
import traceback
import warnings
from collections.abc import Iterable
from itertools import compress
from types import FrameType

from qcross.runtime.channel import Channel
from qcross.runtime.errors import SCRIPT_NAME, describe_error
from qcross.runtime.fork_server import Handler
from qcross.runtime.protocol import ScriptError
from qcross.runtime.tracing.messages import TraceRequest

DEPRECATIONS_FILENAME = "deprecations"
"""The file in the working directory that lists deprecation warnings. It outlives a fatal signal."""


def serve_request(channel: Channel) -> int:
    """Receive a script or a TraceRequest, and a working directory, which holds the files for the output."""
    request, directory = channel.receive()
    os.chdir(directory)
    for descriptor, name in ((1, "stdout"), (2, "stderr")):
        os.dup2(os.open(name, os.O_WRONLY), descriptor)
    if isinstance(request, TraceRequest):
        from qcross.runtime.tracing.runner import trace_runs  # It needs NumPy, which a script may not.

        channel.send(trace_runs(request))
        return 0
    return run_script(request, channel)


def run_script(script: str, channel: Channel) -> int:
    """Return the exit status of `script`. Reply with its uncaught exception, if any."""
    faulthandler.enable()
    linecache.cache[SCRIPT_NAME] = len(script), None, script.splitlines(keepends=True), SCRIPT_NAME
    warnings.simplefilter("default")
    warnings.showwarning = WarningWriter().write_warning
    try:
        exec(compile(script, SCRIPT_NAME, "exec"), {"__name__": "__main__"})
    except SystemExit as system_exit:
        return system_exit.code if isinstance(system_exit.code, int) else int(system_exit.code is not None)
    except BaseException as error:
        summary = next(line for line in traceback.format_exception_only(error) if not line[0].isspace())
        channel.send(ScriptError(describe_error(error), summary.partition("\n")[0], _format_traceback(error)))
        return 1
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
    return 0


class WarningWriter:
    """Lists the deprecations of what the script itself uses, and prints warnings of other kinds to stderr."""

    def __init__(self) -> None:
        self._descriptor = os.open(DEPRECATIONS_FILENAME, os.O_WRONLY)

    def write_warning(
        self,
        message: Warning | str,
        category: type[Warning],
        filename: str,
        lineno: int,
        file: object = None,
        line: object = None,
    ) -> None:
        # An SDK's class for deprecations may derive from UserWarning, so that Python shows it by default.
        if not any("Deprecat" in base.__name__ for base in category.__mro__):
            sys.stderr.write(_strip_search_paths(warnings.formatwarning(message, category, filename, lineno)))
        elif filename == SCRIPT_NAME or _is_issued_by_callee(sys._getframe(1), filename, lineno):
            os.write(self._descriptor, f"{category.__name__}: {' '.join(str(message).split())}\n".encode())


def _is_issued_by_callee(frame: FrameType | None, filename: str, line: int) -> bool:
    """Return whether a function that the script called issued the warning without a `stacklevel`."""
    while frame and frame.f_globals["__name__"] in ("warnings", "_py_warnings"):
        frame = frame.f_back
    if frame is None or (frame.f_code.co_filename, frame.f_lineno) != (filename, line):
        return False
    frame = frame.f_back
    while (
        frame
        and frame.f_code.co_flags & inspect.CO_VARKEYWORDS
        and frame.f_code.co_flags & inspect.CO_VARARGS
    ):
        frame = frame.f_back  # A decorator or a metaclass.
    return frame is not None and frame.f_code.co_filename == SCRIPT_NAME


def _format_traceback(error: BaseException) -> str:
    script_entry = error.__traceback__ and error.__traceback__.tb_next
    return _strip_search_paths("".join(traceback.format_exception(type(error), error, script_entry)))


def _strip_search_paths(text: str) -> str:
    directories = sorted(filter(os.path.isabs, sys.path), key=len, reverse=True)
    return re.sub("|".join(re.escape(directory + os.sep) for directory in directories), "", text)


def _preload_modules(modules: Iterable[str]) -> None:
    for module in modules:
        with contextlib.suppress(Exception):  # The script will raise the same error, and report it.
            importlib.import_module(module)


def create_handler(modules: list[str], lazy_modules: list[str]) -> Handler:
    """Import `modules` now, and each of `lazy_modules` before the next fork once a child has imported it.

    An import costs ten times as much as a typical reproducer.
    """
    warnings.simplefilter("ignore")
    _preload_modules(modules)
    lazy_modules = [*lazy_modules, f"{__package__}.tracing.runner"]
    usage_flags = mmap.mmap(-1, len(lazy_modules))  # Shared with the children.
    os.register_at_fork(before=lambda: _preload_modules(compress(lazy_modules, usage_flags[:])))

    def serve_and_record_imports(channel: Channel) -> int:
        status = serve_request(channel)
        usage_flags[:] = bytes(module in sys.modules for module in lazy_modules)
        return status

    return serve_and_record_imports

"""Line coverage of an SDK's Python source, on `sys.monitoring`. See docs/coverage.md.

A set of lines is an integer bitmap in which bit n stands for line n. A file is named by its path relative to the
directory that holds its top-level package.
"""

import ctypes
import dis
import inspect
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from pathlib import Path, PurePath
from types import CodeType, FrameType
from typing import Any

TOOL_ID = 4
"""CPython reserves 0, 1, 2 and 5 for debuggers, coverage.py, profilers and optimizers."""
TEST_FILE_PATTERNS = ("*_test.py", "test_*.py", "conftest.py")
HAS_MONITORING = sys.version_info >= (3, 12)


def find_package_directories(modules: Iterable[str]) -> list[str]:
    directories: list[str] = []
    for module in modules:
        with suppress(ImportError):  # The steps that need a missing package are skipped.
            if spec := find_spec(module):
                directories += spec.submodule_search_locations or ()
    return directories


def list_executable_lines(modules: list[str]) -> dict[str, int]:
    """Return the lines in function bodies of each source file of `modules`, except tests. Imports nothing."""
    lines_by_file = {}
    for directory in map(Path, find_package_directories(modules) if HAS_MONITORING else ()):
        for path in directory.rglob("*.py"):
            if any(map(path.match, TEST_FILE_PATTERNS)):
                continue
            with suppress(SyntaxError, OSError):  # No call can run such a file.
                code = SourceFileLoader(path.stem, str(path)).get_code(path.stem)
                if code and (lines := sum(1 << line for line in set(_iter_function_lines(code)))):
                    lines_by_file[path.relative_to(directory.parent).as_posix()] = lines
    return lines_by_file


def _iter_function_lines(code: CodeType) -> Iterator[int]:
    """Yield the lines that can fire a LINE event in the functions that `code` defines."""
    if code.co_flags & inspect.CO_OPTIMIZED and code.co_name != "__annotate__":
        # The instructions up to RESUME belong to the `def` line, and fire no event.
        body_offset = 2 * code.co_code[::2].index(dis.opmap["RESUME"]) + 2
        lines = {line for _, end, line in code.co_lines() if line and end > body_offset}
        # A generator's exception handler is attributed to the `def` line too.
        yield from lines - {code.co_firstlineno} or lines
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _iter_function_lines(constant)


def _is_importing(frame: FrameType | None) -> bool:
    while frame and frame.f_code.co_filename != "<frozen importlib._bootstrap>":
        frame = frame.f_back
    return frame is not None


class LineMonitor:
    """Records the first execution of each line of `modules` inside `run_monitored`, in the current process."""

    def __init__(self, modules: Iterable[str], watched_lines: Mapping[str, int] | None = None) -> None:
        """Every execution of `watched_lines`, a bitmap for each file, is recorded."""
        self._prefixes = tuple(directory + os.sep for directory in find_package_directories(modules))
        self._pending_lines = deque[tuple[str, int]]()  # Thread-safe, for the SDK's own threads.
        self._watched_lines = {
            str(PurePath(prefix).parent / file): lines
            for prefix in self._prefixes
            for file, lines in (watched_lines or {}).items()
        }
        self._pending_watched_lines = set[tuple[str, int]]()

    def start(self) -> None:
        if sys.version_info >= (3, 12):
            # A line that QCross's importer runs first must stay enabled for a later call under test. Toggling the
            # events would instrument all code again, so they are suspended in this thread, as in a trace function.
            ctypes.pythonapi.PyThreadState_Get.restype = ctypes.c_void_p
            ctypes.pythonapi.PyThreadState_EnterTracing(ctypes.c_void_p(ctypes.pythonapi.PyThreadState_Get()))
            sys.monitoring.use_tool_id(TOOL_ID, "qcross")
            sys.monitoring.register_callback(TOOL_ID, sys.monitoring.events.LINE, self._record_line)
            sys.monitoring.set_events(TOOL_ID, sys.monitoring.events.LINE)

    def run_monitored(self, function: Callable[[], Any]) -> None:
        sys.call_tracing(function, ())

    def pop_new_lines(self) -> dict[str, int]:
        """Return the lines that were first reached since the previous call, by file."""
        lines_by_path: dict[str, int] = {}
        self._pending_watched_lines.clear()
        while self._pending_lines:
            path, line = self._pending_lines.popleft()
            lines_by_path[path] = lines_by_path.get(path, 0) | 1 << line
        return {self._get_relative_path(path): lines for path, lines in lines_by_path.items()}

    def _get_relative_path(self, path: str) -> str:
        directory = PurePath(next(filter(path.startswith, self._prefixes)))
        return PurePath(path).relative_to(directory.parent).as_posix()

    def _record_line(self, code: CodeType, line: int) -> object:
        if code.co_filename.startswith(self._prefixes):
            if (position := (code.co_filename, line)) in self._pending_watched_lines:
                return None
            if _is_importing(sys._getframe(1)):
                return None  # A lazy import does not count, and leaves the line enabled.
            self._pending_lines.append(position)
            if self._watched_lines.get(code.co_filename, 0) >> line & 1:
                self._pending_watched_lines.add(position)
                return None
        return sys.monitoring.DISABLE

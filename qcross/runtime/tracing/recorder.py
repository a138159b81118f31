"""Records the SDK's functions, lines and native calls that one run executes."""

import inspect
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from types import CodeType, FrameType, FunctionType, MethodType
from typing import Any

from qcross.runtime.errors import SCRIPT_NAME
from qcross.runtime.line_coverage import find_package_directories
from qcross.runtime.tracing.messages import NATIVE_CALL_FILENAME, FunctionKey, FunctionTrace, RunTrace
from qcross.runtime.tracing.native_calls import NativeNames

TOOL_ID = 3
MAX_CALL_COUNT = 24
"""Further calls of a code object are not recorded, so that a hot function runs at full speed. Its lines still are."""
MAX_SAMPLE_COUNT = 6

_ANONYMOUS_SCOPE_PATTERN = re.compile(r"(\.<locals>)?\.<(lambda|genexpr|\w+comp)>")
_VARIADIC_FLAGS = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS


@dataclass
class CallSample:
    arguments: list[Any]
    outputs: list[Any] = field(default_factory=list)
    """The return value, the values that a generator yielded, or the object that `__init__` initialized."""
    is_initializer: bool = False
    is_complete: bool = False


@dataclass
class Recording:
    trace: RunTrace = field(default_factory=dict)
    samples: dict[FunctionKey, list[CallSample]] = field(default_factory=dict)
    """The first calls of each function in `RunSource.call`."""
    native_calls: dict[tuple[FrameType, int], FunctionKey] = field(default_factory=dict)
    """The last native function that each line of each frame called."""


def get_function_name(qualified_name: str) -> str:
    """Return the name of the innermost named function in `qualified_name`."""
    return _ANONYMOUS_SCOPE_PATTERN.sub("", qualified_name)


class Recorder:
    """Python 3.11 has no `sys.monitoring`, so there a call counts as an execution of the function's first line."""

    def __init__(self, packages: Collection[str]) -> None:
        self._prefixes = tuple(directory + os.sep for directory in find_package_directories(packages))
        self._native_names = NativeNames(packages)
        self._native_call_descriptor = os.open(NATIVE_CALL_FILENAME, os.O_WRONLY | os.O_CREAT)
        self._keys: dict[int, FunctionKey | None] = {}
        self._codes: list[CodeType] = []
        """Keeps the ids in `_keys` unique. Hashing a code object would hash all its constants."""
        self._recording, self._is_setup = Recording(), False
        self._call_counts = Counter[object]()
        self._call_index = 0
        self._open_samples: dict[FrameType, CallSample] = {}
        self._disable: object = None
        if sys.version_info >= (3, 12):
            monitoring, events = sys.monitoring, sys.monitoring.events
            self._disable = monitoring.DISABLE
            monitoring.use_tool_id(TOOL_ID, "qcross")
            callbacks: dict[int, Callable[..., object]] = {
                events.PY_START: lambda code, _: self._record_call(sys._getframe(1)),
                events.PY_RETURN: lambda code, _, value: self._record_output(sys._getframe(1), value, True),
                events.PY_YIELD: lambda code, _, value: self._record_output(sys._getframe(1), value, False),
                events.LINE: self._record_line,
                events.CALL: lambda code, _, *call: self._record_native_call(sys._getframe(1), *call),
            }
            for event, callback in callbacks.items():
                monitoring.register_callback(TOOL_ID, event, callback)
            # `_get_key` enables the other events for the SDK's code only, so other libraries run at full speed.
            self._local_events = sum(callbacks) - events.PY_START

    @contextmanager
    def record_calls(self, recording: Recording, *, is_setup: bool) -> Iterator[None]:
        self._recording, self._is_setup = recording, is_setup
        self._call_counts.clear()
        self._open_samples.clear()
        if sys.version_info >= (3, 12):
            sys.monitoring.restart_events()
            sys.monitoring.set_events(TOOL_ID, sys.monitoring.events.PY_START)
        else:
            sys.setprofile(self._record_profile_event)
        try:
            yield
        finally:
            if sys.version_info >= (3, 12):
                sys.monitoring.set_events(TOOL_ID, 0)
            else:
                sys.setprofile(None)
            self._recording = Recording()  # Local events stay enabled.

    def _get_key(self, code: CodeType) -> FunctionKey | None:
        if id(code) not in self._keys:
            prefix = next(filter(code.co_filename.startswith, self._prefixes), None)
            key = None
            if prefix and code.co_flags & inspect.CO_OPTIMIZED:  # Not the body of a module or a class.
                file = code.co_filename[prefix.rindex(os.sep, 0, -1) + 1 :]
                key = FunctionKey(file, get_function_name(code.co_qualname))
            self._keys[id(code)] = key
            self._codes.append(code)
            if sys.version_info >= (3, 12) and (key or code.co_filename == SCRIPT_NAME):
                events = self._local_events if key else sys.monitoring.events.CALL
                sys.monitoring.set_local_events(TOOL_ID, code, events)
        return self._keys[id(code)]

    def _get_function(self, key: FunctionKey, code: CodeType) -> FunctionTrace:
        if key not in self._recording.trace:
            is_wrapper = code.co_flags & _VARIADIC_FLAGS == _VARIADIC_FLAGS and code.co_argcount <= 1
            self._recording.trace[key] = FunctionTrace(code.co_filename, code.co_firstlineno, is_wrapper)
        return self._recording.trace[key]

    def _record_call(self, frame: FrameType) -> object:
        code = frame.f_code
        if (key := self._get_key(code)) is None or self._is_setup:
            return self._disable
        self._call_counts[id(code)] += 1
        if self._call_counts[id(code)] > MAX_CALL_COUNT:
            return self._disable
        if code.co_name.startswith("<") and "." in code.co_qualname:
            return None
        self._add_call(key, self._get_function(key, code), frame.f_back)
        if len(samples := self._recording.samples.setdefault(key, [])) < MAX_SAMPLE_COUNT:
            variadic_count = (code.co_flags & _VARIADIC_FLAGS).bit_count()
            names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + variadic_count]
            samples.append(CallSample(list(map(_copy_list, map(frame.f_locals.get, names)))))
            self._open_samples[frame] = samples[-1]
        return None

    def _add_call(self, key: FunctionKey, function: FunctionTrace, caller_frame: FrameType | None) -> None:
        self._call_index += 1
        function.call_count, function.last_call_index = function.call_count + 1, self._call_index
        caller = None
        while caller_frame and not (caller := self._keys.get(id(caller_frame.f_code))):
            caller_frame = caller_frame.f_back
        if caller is None:
            function.is_entry_point = True
        elif caller != key and caller not in function.callers:
            function.callers.append(caller)

    def _record_output(self, frame: FrameType, value: Any, is_final: bool) -> object:
        if (sample := self._open_samples.get(frame)) is None:
            # An outer call of a recursive function may still be open.
            is_open = any(other.f_code is frame.f_code for other in self._open_samples)
            is_sampled = self._is_setup or self._call_counts[id(frame.f_code)] > MAX_SAMPLE_COUNT
            return self._disable if is_sampled and not is_open else None
        if frame.f_code.co_name == "__init__" and sample.arguments:
            sample.outputs.append(sample.arguments.pop(0))
            sample.is_initializer = True
        elif value is not None:
            sample.outputs.append(_copy_list(value))
        if is_final:
            sample.is_complete = True
            del self._open_samples[frame]
        return None

    def _record_line(self, code: CodeType, line: int) -> object:
        if key := self._get_key(code):
            function = self._get_function(key, code)
            (function.setup_lines if self._is_setup else function.lines).append(line)
        return self._disable

    def _record_native_call(self, frame: FrameType, callee: Any, first_argument: Any = None) -> object:
        if type(callee) in (FunctionType, MethodType) and hasattr(callee, "__code__"):
            return self._disable
        key = None
        with suppress(Exception):  # An object's `__getattr__` may raise anything.
            key = self._native_names.find_key(callee, first_argument)
        if key is None:
            return self._disable
        function = self._recording.trace.setdefault(key, FunctionTrace())
        if self._is_setup:
            function.setup_lines = [0]
        else:
            function.lines = [0]
            self._add_call(key, function, frame)
        self._recording.native_calls[frame, frame.f_lineno] = key
        os.pwrite(self._native_call_descriptor, f"{key.file} {key.name}\n".encode(), 0)
        return self._disable if function.call_count >= MAX_CALL_COUNT else None

    def _record_profile_event(self, frame: FrameType, event: str, argument: Any) -> None:
        if event == "call" and (key := self._get_key(frame.f_code)):
            function = self._get_function(key, frame.f_code)
            (function.setup_lines if self._is_setup else function.lines)[:] = [function.first_line]
            self._record_call(frame)
        elif event == "return" and not frame.f_code.co_flags & inspect.CO_GENERATOR:
            self._record_output(frame, argument, True)
        elif event == "c_call" and (self._get_key(frame.f_code) or frame.f_code.co_filename == SCRIPT_NAME):
            self._record_native_call(frame, argument)


def _copy_list(value: Any) -> Any:
    """Samples are examined after the run, when a list may have been consumed or extended."""
    return list(value) if type(value) is list else value

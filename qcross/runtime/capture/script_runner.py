"""Execution of a user's script with its SDK calls intercepted.

The script runs in a separate thread, which is blocked permanently after its last circuit execution. No exception
is raised in it, so no `except` or `finally` block in the script can submit a job.
"""

import ast
import fnmatch
import functools
import os
import sys
import threading
import traceback
import types
from collections.abc import Iterable
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from qcross.runtime.capture.calls import MAX_RUNS, InterceptedCall
from qcross.runtime.capture.hooks import import_hooks
from qcross.runtime.capture.interception import Interceptor
from qcross.runtime.capture.messages import CallKind
from qcross.runtime.capture.recording import Recording
from qcross.runtime.capture.run_sites import find_called_names, find_run_calls, find_run_lines
from qcross.runtime.capture.write_protection import is_change_by_user_code, redirect_writes
from qcross.runtime.errors import InvalidCircuitError

NETWORK_EVENT_PREFIXES = ("socket.connect", "socket.send", "socket.getaddrinfo", "socket.gethostby")


class BloqsFinder:
    """A meta path finder that exposes only the `bloqs` package in `root`."""

    def __init__(self, root: str) -> None:
        self._root_directory = root

    def find_spec(self, name: str, _path: Any = None, _target: Any = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self._root_directory]) if name == "bloqs" else None


class ScriptRunner:
    def __init__(self, recording: Recording, path: str, notebook_script: str | None = None) -> None:
        self._recording, self._path, self._notebook_script = recording, path, notebook_script
        self._module = types.ModuleType("__main__")
        if notebook_script is not None:
            vars(self._module)["display"] = lambda *_args, **_kwargs: (
                None
            )  # IPython adds it to the built-ins.
        self._call_variables: dict[str, Any] = {}
        self._error_message = ""
        self._tree = ast.Module([], [])
        self._is_in_call = False
        self._stop_event = threading.Event()

    def run(self, bloqs_root: str) -> None:
        """Run the script and populate the recording. The process is unusable for other scripts afterwards."""
        sys.argv = [self._path]
        sys.path.insert(0, str(Path(self._path).resolve().parent))
        sys.meta_path.insert(0, Interceptor(self._recording.sdks, self._handle_call))
        sys.meta_path.append(BloqsFinder(bloqs_root))
        redirect_writes(self._is_write_protected)
        sys.addaudithook(self._handle_audit_event)
        os.environ["MPLBACKEND"] = "agg"  # A non-interactive backend never blocks.
        thread = threading.Thread(target=self._execute_script, daemon=True)
        thread.start()
        try:
            self._stop_event.wait()
        except BaseException:
            stack = traceback.walk_stack(sys._current_frames()[thread.ident or 0])
            self._error_message = f"{self._format_line_prefix(stack)}it timed out (see --timeout)"
            self._stop_event.set()
        calls = self._recording.get_calls()
        if self._error_message and not calls:
            raise InvalidCircuitError(self._error_message)
        if self._error_message and (self._recording.executions or self._has_execution_after(calls[0].line)):
            reason = f"because the script did not finish ({self._error_message})"
            self._recording.untranslatable.append(f"what follows {calls[0].location}, {reason}")
        capture_point = f"as it is passed to {calls[0].location}" if calls else "at the end of the script"
        if self._recording.executions and self._recording.passes:
            capture_point += f", with {self._recording.passes[0].location} and any later pass skipped"
        self._recording.notes.append(f"The circuit is captured {capture_point}.")
        self._recording.variables = vars(self._module) | self._call_variables

    def _get_call_names(self, *kinds: CallKind) -> set[str]:
        sdks = self._recording.sdks
        call_names = (call_name for sdk in sdks for call_name, kind in sdk.calls.items() if kind in kinds)
        return {call_name.replace(":", ".").rpartition(".")[2] for call_name in call_names}

    def _has_execution_after(self, line: int) -> bool:
        patterns = self._get_call_names("binding", "evaluation", "execution", "inner execution")
        called_names = find_called_names(self._tree, line)
        return any(fnmatch.filter(called_names, pattern) for pattern in patterns)

    def _execute_script(self) -> None:
        sys.modules["__main__"], self._module.__file__ = self._module, self._path
        try:
            self._tree = ast.parse(self._notebook_script or Path(self._path).read_bytes(), self._path)
            exec(compile(self._tree, self._path, "exec"), vars(self._module))
        except BaseException as error:
            line_prefix = self._format_line_prefix(reversed(list(traceback.walk_tb(error.__traceback__))))
            if isinstance(error, SyntaxError) and not line_prefix:
                self._error_message = f"line {error.lineno or 1}: {error.msg}"
            elif isinstance(error, EOFError):
                self._error_message = f"{line_prefix}it reads standard input, which is empty during capture"
            elif not isinstance(error, SystemExit):
                self._error_message = f"{line_prefix}it raised {type(error).__name__}: {error}"
            elif error.code:
                self._error_message = f"{line_prefix}it called sys.exit({error.code!r})"
        self._stop_event.set()

    def _handle_call(
        self, runtime_package: str, kind: CallKind, name: str, function: Any, args: Any, kwargs: Any
    ) -> Any:
        """Return the call's result for the script, or NotImplemented to let the call proceed."""
        if self._is_in_call or self._stop_event.is_set():
            return NotImplemented
        call = InterceptedCall(name, function, args, kwargs)
        call.circuits = self._recording.find_circuits([args, kwargs])
        if call.circuits:
            hooks = self._recording.get_hooks(call.circuits[0])
        elif kind in ("pass", "evaluation"):
            hooks = import_hooks(runtime_package)
        else:
            return NotImplemented
        stack = [frame for frame in traceback.walk_stack(sys._getframe()) if self._is_script_frame(frame[0])]
        call.line = stack[0][1] if stack else 0
        call.location = f"{name} on line {call.line}" if stack else name
        self._is_in_call = True
        try:
            if kind == "binding":
                return self._recording.record_binding(call, hooks)
            if call.circuits and kind != "evaluation" and not self._recording.executions:
                for frame, _ in reversed(stack):
                    self._call_variables |= frame.f_locals
            if kind == "pass" or (call.is_stub and name in hooks.stub_passes):
                return self._recording.skip_pass(call, hooks)
            self._recording.record_execution(call, hooks, is_evaluation=kind == "evaluation")
            if kind == "evaluation":
                return NotImplemented
            # Later runs are recorded too, and the script may need this call's result to execute them.
            executions = self._recording.executions
            has_later_runs = executions[1:] or self._stop_after_last_run(stack, name)
            if not has_later_runs or call.untranslatable or len(executions) > MAX_RUNS:
                self._block_thread()
            return NotImplemented if call.is_stub else function(*args, **kwargs)
        finally:
            self._is_in_call = False

    def _stop_after_last_run(self, stack: list[tuple[types.FrameType, int]], call_name: str) -> bool:
        """Return whether a frame of `stack` can run another circuit, and block the thread once it cannot."""
        patterns = self._get_call_names("execution", "inner execution") | {call_name}
        calls = find_run_calls(self._tree, patterns, {line for _, line in stack})
        find_lines = functools.partial(find_run_lines, self._tree, calls)
        spans = ((frame, find_lines(frame.f_code, line)) for frame, line in reversed(stack))
        traced_frame, lines = next(((frame, lines) for frame, lines in spans if lines), (None, range(0)))
        if traced_frame is None:
            return False

        def trace_line(frame: types.FrameType, event: str, argument: Any) -> Any:
            if event == "exception" and argument[0] is not StopIteration:
                error_type, error, _ = argument
                self._error_message = f"line {frame.f_lineno}: it raised {error_type.__name__}: {error}"
                self._block_thread()
            if event == "return" or frame.f_lineno not in lines:
                self._block_thread()
            return trace_line

        traced_frame.f_trace = trace_line
        sys.settrace(lambda *_: None)
        return True

    def _is_write_protected(self) -> bool:
        has_results = self._recording.passes or self._recording.executions
        return bool(has_results) and not self._is_in_call and not self._stop_event.is_set()

    def _handle_audit_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event.startswith(NETWORK_EVENT_PREFIXES) and not self._stop_event.is_set():
            action = "use the network"
        elif self._is_write_protected() and is_change_by_user_code(event, arguments):
            action = "change a file or run a program"
        else:
            return
        line_prefix = self._format_line_prefix(traceback.walk_stack(sys._getframe()))
        self._error_message = f"{line_prefix}it tries to {action} (blocked audit event: {event})"
        self._block_thread()

    def _block_thread(self) -> None:
        self._stop_event.set()
        threading.Event().wait()

    def _format_line_prefix(self, stack: Iterable[tuple[types.FrameType, int]]) -> str:
        lines = (line for frame, line in stack if self._is_script_frame(frame))
        return next((f"line {line}: " for line in lines), "")

    def _is_script_frame(self, frame: types.FrameType) -> bool:
        return frame.f_code.co_filename == self._path

import re
import signal
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from qcross.cases import plugins
from qcross.errors import BadInput, HarnessError
from qcross.execution.executor import HARNESS_EXCEPTION_TYPES
from qcross.execution.fork_server import CHANNEL_ERRORS, ForkServer, StartError
from qcross.execution.processes import DeadlockDetector, wait_for_message
from qcross.execution.stacks import parse_fault_dump
from qcross.platforms.services import ServiceUrls, get_service_variables, redact_urls
from qcross.records.findings import Finding
from qcross.records.reproducers import find_imported_modules, split_script
from qcross.runtime.protocol import ScriptError, SdkError
from qcross.runtime.scripts import DEPRECATIONS_FILENAME
from qcross.runtime.tracing.messages import (
    NATIVE_CALL_FILENAME,
    FunctionKey,
    FunctionTrace,
    TraceReply,
    TraceRequest,
)
from qcross.triage.signatures import sanitize_message

TIMEOUT_SECONDS = 180
TRACE_TIMEOUT_SECONDS = 30
"""The tracing process limits its own CPU time, so this applies only if it is blocked or the machine is overloaded."""
MAX_OUTPUT_LENGTH = 4000
MAX_TRACEBACK_LINES = 80
HASH_SEEDS = (1, 1, 0, 2, 3)
"""PYTHONHASHSEED for successive runs of a script. SDK processes use 0."""

type _Callback = Callable[[], None]
type _ServerKey = tuple[str, int, tuple[str, ...]]
"""A fork server's interpreter, hash seed and preloaded modules: an SDK, and then its lazy imports."""
_FAULT_DUMP_PATTERN = re.compile(r"^(Fatal Python error: |Timeout \()", re.MULTILINE)
"""The start of the stacks that faulthandler prints after a fatal signal or a timeout."""


class _ChildResult(NamedTuple):
    status: int | None
    """None after a timeout."""
    reply: Any
    files: dict[str, str]
    """The text of each file that receives the child's output."""


@dataclass(frozen=True)
class ScriptRun:
    exit_reason: str
    """The exception type, the signal name or "Timeout". Empty for exit status 0."""
    output: str
    is_unrunnable: bool = False
    """The script failed before it reached the bug, for example on an API that the release lacks."""
    traceback: str = field(default="", compare=False)
    """The traceback of the uncaught exception, or the stack at a fatal signal or a timeout."""
    stderr: str = field(default="", compare=False)
    deprecation_warnings: tuple[str, ...] = field(default=(), compare=False)

    @property
    def last_line(self) -> str:
        return self.output.rpartition("\n")[2]

    def reproduces_failure(self, expected_exit_reason: str | None) -> bool:
        has_failed = bool(self.exit_reason) and not self.is_unrunnable
        return has_failed and expected_exit_reason in (None, self.exit_reason)


class ScriptRunner:
    """Runs each script in a newly forked process. Not thread-safe."""

    def __init__(self, services: ServiceUrls | None = None) -> None:
        self._services = services or {}
        self.cpu_seconds = 0.0
        self._servers: dict[_ServerKey, ForkServer] = {}
        self._last_use_times: dict[_ServerKey, float] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop_idle_servers()

    def run(
        self, script: str, interpreter: str, hash_seed: int = 1, raise_if_cancelled: _Callback = lambda: None
    ) -> ScriptRun:
        """Run `script`. `raise_if_cancelled` is polled meanwhile, and may raise to abort it."""
        status, error, files = self._send_request(script, script, interpreter, hash_seed, raise_if_cancelled)
        files = {name: redact_urls(text, self._services) for name, text in files.items()}
        if error:
            summary, traceback = (redact_urls(text, self._services) for text in error[1:])
            error = ScriptError(error.error, summary, traceback)
        return _add_diagnostics(_classify_run(status, error, files["stdout"], files["stderr"]), error, files)

    def trace(self, request: TraceRequest, interpreter: str, raise_if_cancelled: _Callback) -> TraceReply:
        """Trace the runs of `request`. If the process dies, the reply has only its stack and last native call."""
        script = "\n".join(request.failing_run)
        status, reply, files = self._send_request(
            request, script, interpreter, HASH_SEEDS[0], raise_if_cancelled
        )
        if isinstance(reply, TraceReply):
            return reply
        if status is not None and status >= 0:
            raise HarnessError(f"The tracing process exited with status {status}: {files['stderr'][-500:]}")
        signal_name = signal.Signals(-status).name if status else "Timeout"
        return _recover_trace(signal_name, files, request.packages)

    def run_until_decided(
        self,
        script: str,
        interpreters: Mapping[str, str],
        exit_reason: str | None,
        raise_if_cancelled: _Callback,
    ) -> list[ScriptRun]:
        """Run `script` until enough runs agree on whether it fails with `exit_reason`, or for all HASH_SEEDS."""
        runs: list[ScriptRun] = []
        script, interpreter = split_script(script, interpreters)
        for hash_seed in HASH_SEEDS:
            runs.append(self.run(script, interpreter, hash_seed, raise_if_cancelled))
            outcomes = {run.reproduces_failure(exit_reason) for run in runs}
            # Each run of a hang takes the full timeout, so one failure confirms it.
            required_run_count = (1 if exit_reason == "Timeout" else 2) if True in outcomes else 3
            if len(outcomes) == 1 and len(runs) >= required_run_count:
                break
        return runs

    def rerun_finding(self, finding: Finding, interpreters: Mapping[str, str]) -> ScriptRun:
        """Run the script of `finding` repeatedly, since bugs can be flaky. Return the first failing or the last run."""
        script, interpreter = split_script(finding.script, interpreters)
        is_flaky = finding.failed_runs < finding.total_runs
        for hash_seed in (1, 0, 2, 3) * 3 if is_flaky else (1, 1, 1):
            if (run := self.run(script, interpreter, hash_seed)).exit_reason:
                break
        return run

    def stop_idle_servers(self, idle_timeout_factor: float = 0.0) -> None:
        """Stop each fork server that has been idle for `idle_timeout_factor` times the CPU seconds of its start."""
        for key, server in list(self._servers.items()):
            if time.monotonic() - self._last_use_times[key] >= idle_timeout_factor * server.cpu_seconds:
                self._servers.pop(key).stop()

    def _start_server(self, key: _ServerKey, raise_if_cancelled: _Callback) -> None:
        interpreter, hash_seed, modules = key
        options: dict[str, Any] = {"modules": modules[:1], "lazy_modules": modules[1:]}
        runtime_modules = [platform.runtime_package for platform in plugins.load_platforms().values()]
        variables = {"PYTHONHASHSEED": str(hash_seed), "PYTHON_COLORS": "0"}
        variables |= get_service_variables(self._services)
        try:
            self._servers[key] = ForkServer(
                interpreter,
                "scripts",
                options,
                variables=variables,
                runtime_modules=runtime_modules,
                raise_if_cancelled=raise_if_cancelled,
            )
        except StartError as error:
            raise BadInput(f"Cannot run scripts in the interpreter {interpreter}: {error}") from None
        self._last_use_times[key] = time.monotonic()
        self.cpu_seconds += self._servers[key].cpu_seconds

    def _send_request(
        self,
        request: str | TraceRequest,
        script: str,
        interpreter: str,
        hash_seed: int,
        raise_if_cancelled: _Callback,
    ) -> _ChildResult:
        """Send `request` to a new child of the fork server for the SDKs that `script` imports."""
        keys = {(interpreter, hash_seed, modules) for modules in _list_preloaded_modules(script)}
        for key in keys - self._servers.keys():
            self._start_server(key, raise_if_cancelled)
        # Few scripts share a pair of SDKs, so a server preloads only one. The child imports the faster-loading ones.
        key = max(keys, key=lambda key: self._servers[key].cpu_seconds)
        with tempfile.TemporaryDirectory() as directory:
            names = "stdout", "stderr", DEPRECATIONS_FILENAME, NATIVE_CALL_FILENAME
            paths = [Path(directory, name) for name in names]
            for path in paths:
                path.touch()
            try:
                status, reply = self._run_child(self._servers[key], request, directory, raise_if_cancelled)
            except BaseException:
                self._servers.pop(key).stop()
                raise
            self._last_use_times[key] = time.monotonic()
            return _ChildResult(
                status, reply, {path.name: path.read_text("utf-8", "replace") for path in paths}
            )

    def _run_child(
        self, server: ForkServer, request: str | TraceRequest, directory: str, raise_if_cancelled: _Callback
    ) -> tuple[int | None, Any]:
        """Return the exit status (None after a timeout), and the child's reply if any."""
        reply, is_trace = None, isinstance(request, TraceRequest)
        try:
            child = server.fork()
            with child.channel:
                child.channel.send((request, directory))
                detector = DeadlockDetector(child.pid)
                if has_exited := wait_for_message(
                    child.channel,
                    TRACE_TIMEOUT_SECONDS if is_trace else TIMEOUT_SECONDS,
                    raise_if_cancelled,
                    lambda: is_trace and detector.is_deadlocked(),
                ):
                    with suppress(EOFError, ConnectionError):
                        reply = child.channel.receive()
            # On SIGABRT, faulthandler prints the stack.
            kill_signal = signal.SIGABRT if is_trace else signal.SIGKILL
            status, cpu_seconds, _ = server.reap(child, None if has_exited else kill_signal)
        except (StartError, *CHANNEL_ERRORS) as failure:
            raise HarnessError(f"The fork server that runs reproducers failed: {failure!r}.") from None
        self.cpu_seconds += cpu_seconds
        return status if has_exited else None, reply


def _recover_trace(signal_name: str, files: Mapping[str, str], packages: list[str]) -> TraceReply:
    """Return the functions on the stack of a tracing process that died, and its last native call."""
    frames = parse_fault_dump(files["stderr"])
    reply = TraceReply(error=SdkError(signal_name, "", frames))
    paths = re.findall(r'File "(.+)", line', files["stderr"])
    for frame in (frame for frame in frames if frame.package in packages):
        path = next(path for path in paths if path.endswith(frame.file))
        reply.failing_run[FunctionKey(frame.file, frame.function)] = FunctionTrace(path, lines=[frame.line])
    if native_call := files[NATIVE_CALL_FILENAME].partition("\n")[0]:
        reply.native_call = FunctionKey(*native_call.split(" ", 1))
    return reply


def _list_preloaded_modules(script: str) -> list[tuple[str, ...]]:
    """Return the modules to preload for each SDK that `script` imports. It must not depend on other SDKs."""
    imported_modules = find_imported_modules(script)
    projects = (platform.main_project for platform in plugins.load_platforms().values())
    module_groups = ((project.modules[0], *project.lazy_imports) for project in projects)
    return [modules for modules in module_groups if modules[0] in imported_modules] or [()]


def _classify_run(status: int | None, error: ScriptError | None, stdout: str, stderr: str) -> ScriptRun:
    output = sanitize_message(stdout).strip()[:MAX_OUTPUT_LENGTH]
    if status is None:
        return ScriptRun("Timeout", f"Timed out after {TIMEOUT_SECONDS} seconds.", is_unrunnable=True)
    if status < 0:
        name = signal.Signals(-status).name
        return ScriptRun(name, f"{output}\nactual:   the process was terminated by {name}")
    if not status:
        return ScriptRun("", output)
    if re.search(r"^Timeout \(", stderr, re.MULTILINE):  # From faulthandler.dump_traceback_later.
        return ScriptRun("Timeout", output)
    if error is None:
        return ScriptRun(f"exit status {status}", output)
    exception = error.error
    if exception.type == "CalledProcessError":  # A subprocess failed before the bug was reached.
        last_line = stderr.strip().rpartition("\n")[2]
        return ScriptRun(exception.type, sanitize_message(last_line), is_unrunnable=True)
    steps = (step for sdk in plugins.load_platforms().values() for step in (sdk.build, *sdk.steps))
    native_patterns = filter(None, (step.native_error_pattern for step in steps))
    is_native = any(re.search(pattern, exception.message) for pattern in native_patterns)
    is_script_error = not is_native and not exception.frames and exception.type in HARNESS_EXCEPTION_TYPES
    if is_script_error or exception.failed_import is not None:
        return ScriptRun(exception.type, sanitize_message(error.summary), is_unrunnable=True)
    return ScriptRun(exception.type, output if "actual:" in output else sanitize_message(error.summary))


def _add_diagnostics(run: ScriptRun, error: ScriptError | None, files: Mapping[str, str]) -> ScriptRun:
    stderr, traceback = files["stderr"], error.traceback if error else ""
    if match := _FAULT_DUMP_PATTERN.search(stderr):
        # Only the Python stacks are kept: addresses and the list of extension modules depend on the machine.
        dump = re.split(
            r"^(?:Current thread's C stack|Extension modules)", stderr[match.start() :], flags=re.M
        )[0]
        traceback = re.sub(
            r' 0x[0-9a-f]+( \[.*\])?|(?s:  File "[^"]*/qcross/runtime/scripts\.py".*)', "", dump
        )
        stderr = stderr[: match.start()]
    lines = sanitize_message(traceback).strip().split("\n")
    if (omitted_count := len(lines) - MAX_TRACEBACK_LINES) > 0:
        start = MAX_TRACEBACK_LINES // 4
        lines[start : start + omitted_count] = [f"  [{omitted_count} lines omitted]"]
    return replace(
        run,
        traceback="\n".join(line[:MAX_OUTPUT_LENGTH] for line in lines),
        stderr=sanitize_message(stderr).strip()[-MAX_OUTPUT_LENGTH:],
        deprecation_warnings=tuple(
            dict.fromkeys(sanitize_message(files[DEPRECATIONS_FILENAME]).splitlines())
        ),
    )

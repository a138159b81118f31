"""The client of an SDK process: it starts the process, enforces timeouts, and replaces it after it exits."""

import signal
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Self

from qcross.cases import plugins
from qcross.errors import BadInput, CampaignCancelledError, HarnessError
from qcross.execution.environments.interpreters import get_interpreter
from qcross.execution.fork_server import CHANNEL_ERRORS, ChildProcess, ExitInfo, ForkServer, StartError
from qcross.execution.processes import DeadlockDetector, wait_for_message
from qcross.execution.stacks import parse_fault_dump
from qcross.platforms import Platform
from qcross.platforms.environment import Requirement
from qcross.platforms.services import ServiceUrls, get_service_variables
from qcross.runtime import line_coverage
from qcross.runtime.protocol import CallTimeoutError, Invocation, Reply, Request, SdkError

NATIVE_GRACE_SECONDS = 1.0
"""A signal interrupts Python code at the timeout. A process in native code is killed after this additional delay."""
MAX_MEMORY_GROWTH_BYTES = 225 << 20
"""A process is replaced once its peak resident memory, shared libraries included, has grown by this byte count."""
MAX_REQUESTS_PER_PROCESS = 200_000
IMPORT_TIMEOUT_SECONDS = 120
API_RUNNER_MODULE = "qcross.runtime.api.runner"


class SdkProcess:
    """A persistent process for one platform. It starts on first use, and again after every exit."""

    def __init__(
        self,
        platform: Platform,
        interpreter_override: str | None,
        memory_limit_bytes: int,
        raise_if_cancelled: Callable[[], None] = lambda: None,
        services: ServiceUrls | None = None,
        *,
        is_for_api: bool = False,
    ) -> None:
        """API scripts may change an SDK's global state and must not see its patches, so they have their own process."""
        self.platform, self._is_for_api = platform, is_for_api
        self.cpu_seconds = 0.0
        self.sdk_seconds = 0.0
        self._reached_lines: dict[str, int] = {}
        """Kept here, because a replaced process reports the same lines again."""
        self._unreported_lines: dict[str, int] = {}
        self.watched_lines: dict[str, int] = {}
        """By file, the lines that every reply reports. It must be set before the process starts."""
        self.reached_watched_lines: dict[str, int] = {}
        self._interpreter_override = interpreter_override
        self._memory_limit_bytes, self.raise_if_cancelled = memory_limit_bytes, raise_if_cancelled
        # A fixed hash seed makes set iteration order deterministic.
        self._variables = {"PYTHONHASHSEED": "0", **get_service_variables(services or {})}
        self._fork_server: ForkServer | None = None
        self._child: ChildProcess | None = None
        self._needs_restart = False
        self._request_count = 0
        self._child_cpu_seconds = 0.0

    @cached_property
    def interpreter(self) -> str:
        return self._interpreter_override or get_interpreter(self.platform)

    @cached_property
    def versions(self) -> dict[str, str]:
        return self._get_fork_server().versions

    @cached_property
    def release(self) -> str:
        """The names and versions of the platform's installed packages."""
        packages = (project.package for project in self.platform.projects.values())
        return ", ".join(f"{name} {self.versions[name]}" for name in packages if name in self.versions)

    def list_executable_lines(self) -> dict[str, int]:
        """Return a bitmap of executable lines for each of the SDK's source files. It is empty on Python 3.11."""
        return dict(self.inspect_source(line_coverage.list_executable_lines))

    def inspect_source(self, function: Callable[[list[str]], Any]) -> Any:
        """Call a function of `qcross.runtime` with the SDK's top-level modules, in the SDK's interpreter."""
        arguments = {"modules": sorted(self.platform.modules)}
        invocation = Invocation(function.__module__, function.__name__, arguments, ("text",))
        reply = self.run(Request(invocation, "text", reset_namespace=True), IMPORT_TIMEOUT_SECONDS)
        if error := reply.error or reply.harness_error:
            raise HarnessError(f"Cannot read the source of {self.release}: {error.type}: {error.message}")
        return reply.value

    def pop_new_lines(self) -> dict[str, int]:
        """Return the lines that calls first reached since the previous call of this method, by source file."""
        lines, self._unreported_lines = self._unreported_lines, {}
        return lines

    def reset_line_coverage(self) -> None:
        """Report every line again when a call next reaches it. Requires Python 3.12 in the SDK's interpreter."""
        self.run(
            Request("import sys; sys.monitoring.restart_events()", records_lines=False),
            IMPORT_TIMEOUT_SECONDS,
        )
        self._reached_lines.clear()

    @cached_property
    def missing_requirements(self) -> list[Requirement]:
        """The platform's requirements that cannot be imported. The check replaces the current process."""
        environment = self.platform.environment
        requirements = [
            requirement
            for requirement in (environment.requirements if environment else ())
            if self.run(
                Request(f"import {requirement.module}", reset_namespace=True), IMPORT_TIMEOUT_SECONDS
            ).error
        ]
        self._needs_restart = True
        return requirements

    def request_restart(self) -> None:
        """Replace the process before its next stateless request, which discards the SDK's global state."""
        self._needs_restart = True

    def run(self, request: Request, timeout_seconds: float) -> Reply:
        return self.run_batch([request], timeout_seconds)[0]

    def run_batch(self, requests: Sequence[Request], timeout_seconds: float) -> list[Reply]:
        """Return one reply for each request, up to and including the one during which the process exits."""
        is_stateless = all(request.reset_namespace or request.build_source for request in requests)
        if self._needs_restart and self._child and is_stateless:
            self._reap_child(signal.SIGKILL)
        child = self._child or self._start_child()
        replies = []
        try:
            child.channel.send((list(requests), timeout_seconds))
            for request in requests:
                replies.append(self._receive_reply(child, request, timeout_seconds))
            return replies
        except CampaignCancelledError:
            self._reap_child(signal.SIGKILL)
            raise
        except TimeoutError:
            name, message = CallTimeoutError.__name__, ""
            exit_info = self._reap_child(signal.SIGABRT)  # faulthandler prints the stack.
        except (EOFError, ConnectionError):
            exit_info = self._reap_child()
            status = exit_info.status
            name = signal.Signals(-status).name if status < 0 else f"exit status {status}"
            message = f"The process died ({name})."
        error = SdkError(name, message, parse_fault_dump(exit_info.stderr_tail))
        cpu_seconds = max(0.0, exit_info.cpu_seconds - self._child_cpu_seconds)
        return [*replies, Reply(error=error, cpu_seconds=cpu_seconds)]

    def stop(self) -> None:
        if self._child:
            self._reap_child(signal.SIGKILL)
        if fork_server := self._fork_server:
            self._fork_server = None
            fork_server.stop()

    def _get_fork_server(self) -> ForkServer:
        if not self._fork_server:
            platforms = self.platform.process_platforms
            modules = [*self.platform.call_modules, *(platform.importer_module for platform in platforms)]
            importer_module = self.platform.importer_module
            if self._is_for_api:
                importer_module, modules = API_RUNNER_MODULE, [self.platform.api_module]
            with self._report_start_errors():
                self._fork_server = ForkServer(
                    self.interpreter,
                    "sdk_calls",
                    {
                        "runtime_package": self.platform.runtime_package,
                        "importer_module": importer_module,
                        "call_modules": modules,
                        "sdk_modules": sorted(self.platform.modules),
                        "memory_limit_bytes": self._memory_limit_bytes,
                        "watched_lines": self.watched_lines,
                    },
                    runtime_modules=[self.platform.runtime_package, *modules],
                    variables=self._variables,
                    packages=[
                        project.package for platform in platforms for project in platform.projects.values()
                    ],
                    raise_if_cancelled=self.raise_if_cancelled,
                )
            self.cpu_seconds += self._fork_server.cpu_seconds
        return self._fork_server

    def _start_child(self) -> ChildProcess:
        with self._report_start_errors():
            try:
                self._child = self._get_fork_server().fork()
            except CHANNEL_ERRORS:  # The fork server was killed or stopped while it was idle.
                self.stop()
                self._child = self._get_fork_server().fork()
        self._needs_restart, self._request_count, self._child_cpu_seconds = False, 0, 0.0
        return self._child

    @contextmanager
    def _report_start_errors(self) -> Iterator[None]:
        try:
            yield
        except CampaignCancelledError:
            self.stop()
            raise
        except (StartError, *CHANNEL_ERRORS) as error:
            self.stop()
            reason = str(error) or "its fork server exited"
            message = f"{self.platform.display_name} failed to start in {self.interpreter}: {reason}"
            raise BadInput(message) from None

    def _receive_reply(self, child: ChildProcess, request: Request, timeout_seconds: float) -> Reply:
        detector = DeadlockDetector(child.pid)
        if not wait_for_message(
            child.channel,
            timeout_seconds + min(timeout_seconds, NATIVE_GRACE_SECONDS),
            self.raise_if_cancelled,
            lambda: request.is_cpu_bound and detector.is_deadlocked(),
        ):
            raise TimeoutError
        reply: Reply = child.channel.receive()
        self.cpu_seconds += reply.cpu_seconds
        self.sdk_seconds += reply.sdk_seconds
        self._child_cpu_seconds += reply.cpu_seconds
        self._request_count += 1
        for path, lines in reply.new_lines.items():
            if watched_lines := lines & self.watched_lines.get(path, 0):
                self.reached_watched_lines[path] = self.reached_watched_lines.get(path, 0) | watched_lines
            if new_lines := lines & ~self._reached_lines.setdefault(path, 0):
                self._reached_lines[path] |= new_lines
                self._unreported_lines[path] = self._unreported_lines.get(path, 0) | new_lines
        self._needs_restart |= reply.memory_growth_bytes > MAX_MEMORY_GROWTH_BYTES
        self._needs_restart |= self._request_count >= MAX_REQUESTS_PER_PROCESS
        return reply

    def _reap_child(self, signal_number: signal.Signals | None = None) -> ExitInfo:
        child, self._child = self._child, None
        assert child
        try:
            exit_info = self._get_fork_server().reap(child, signal_number)
        except CHANNEL_ERRORS:  # The fork server was killed too.
            self.stop()
            return ExitInfo(-signal.SIGKILL, 0.0, "")
        self.cpu_seconds += max(0.0, exit_info.cpu_seconds - self._child_cpu_seconds)
        return exit_info


class SdkProcessPool:
    """One SDK process for each platform."""

    def __init__(
        self,
        interpreters: Mapping[str, str] | None = None,
        *,
        timeout_seconds: float = 20.0,
        memory_mb: int = 4096,
        services: ServiceUrls | None = None,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> None:
        self.timeout_seconds, self.should_stop = timeout_seconds, should_stop
        self.services = services or {}
        paths, memory_limit_bytes = interpreters or {}, memory_mb << 20
        self._processes = {
            name: SdkProcess(platform, paths.get(name), memory_limit_bytes, self.raise_if_cancelled, services)
            for name, platform in plugins.load_platforms().items()
        }
        for name, platform in plugins.load_platforms().items():
            self._processes[platform.api_pipeline_name] = SdkProcess(
                platform, paths.get(name), memory_limit_bytes, self.raise_if_cancelled, is_for_api=True
            )

    def __getitem__(self, platform: str) -> SdkProcess:
        return self._processes[platform]

    def get_api_process(self, platform: str) -> SdkProcess:
        return self[self[platform].platform.api_pipeline_name]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def get_versions(self, platforms: Iterable[str]) -> dict[str, str]:
        return {package: release for name in platforms for package, release in self[name].versions.items()}

    def get_interpreters(self, platforms: Iterable[str]) -> dict[str, str]:
        return {name: self[name].interpreter for name in platforms}

    def pop_new_lines(self) -> dict[tuple[str, str, str], int]:
        """Return the newly reached lines of every process, by platform, release and path."""
        new_lines: dict[tuple[str, str, str], int] = {}
        for process in self._processes.values():
            for path, lines in process.pop_new_lines().items():
                file = process.platform.name, process.release, path
                new_lines[file] = new_lines.get(file, 0) | lines
        return new_lines

    def watch_lines(self, platform: str, lines: dict[str, int]) -> None:
        self[platform].watched_lines = self.get_api_process(platform).watched_lines = lines

    def pop_watched_lines(self) -> dict[str, dict[str, int]]:
        """Return the watched lines that ran since the previous call of this method, by platform and file."""
        lines: dict[str, dict[str, int]] = {}
        for process in self._processes.values():
            while process.reached_watched_lines:
                path, bitmap = process.reached_watched_lines.popitem()
                platform_lines = lines.setdefault(process.platform.name, {})
                platform_lines[path] = platform_lines.get(path, 0) | bitmap
        return lines

    def raise_if_cancelled(self) -> None:
        if self.should_stop():
            raise CampaignCancelledError

    def stop(self) -> None:
        for process in self._processes.values():
            process.stop()

    @property
    def cpu_seconds(self) -> float:
        return sum(process.cpu_seconds for process in self._processes.values())

    @property
    def sdk_seconds(self) -> float:
        return sum(process.sdk_seconds for process in self._processes.values())

"""The fork server's handler for SDK calls.

A platform's `runtime/importer.py` defines `import_circuit(namespace)`, and may define `import_layout(namespace)`,
`trace_passes(namespace)`, `copy_circuit(circuit)` and `prepare_process()`. See docs/writing-a-platform.md.
"""

import contextlib
import faulthandler
import gc
import logging
import resource
import signal
import sys
import warnings
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from qcross.runtime.channel import Channel, encode_message
from qcross.runtime.errors import MAX_MESSAGE_LENGTH, InvalidCircuitError, describe_error
from qcross.runtime.fork_server import Handler, get_cpu_seconds
from qcross.runtime.invocation import bind_code, create_namespace
from qcross.runtime.line_coverage import LineMonitor
from qcross.runtime.protocol import CallTimeoutError, Namespace, ProgramData, Reply, Request


class LastMessageHandler(logging.Handler):
    """Stores the last warning. An SDK may log the cause of a failure, and raise only when its result is read."""

    message = ""

    def emit(self, record: logging.LogRecord) -> None:
        self.message = record.getMessage()[:MAX_MESSAGE_LENGTH]


LOG_HANDLER = LastMessageHandler(logging.WARNING)


def raise_timeout(*_: object) -> None:
    raise CallTimeoutError


@contextlib.contextmanager
def measure_call(reply: Reply, timeout_seconds: float) -> Iterator[None]:
    start_seconds = get_cpu_seconds()
    signal.setitimer(signal.ITIMER_REAL, timeout_seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        reply.sdk_seconds = get_cpu_seconds() - start_seconds


def to_builtin(result: Any) -> Any:
    """Convert counts or an array to built-in types, because the parent's NumPy may be another release."""
    if isinstance(result, dict):
        return {str(outcome): int(shot_count) for outcome, shot_count in result.items()}
    array = np.asarray(result, dtype=complex)
    return array.shape, array.tobytes()


def get_peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


class RequestHandler:
    def __init__(self, runtime_package: str, importer: ModuleType, line_monitor: LineMonitor) -> None:
        self._runtime_package, self._importer = runtime_package, importer
        self._line_monitor = line_monitor
        self._namespaces: dict[int, Namespace] = {0: create_namespace()}
        self._last_imports: dict[int, ProgramData | None] = {}
        self._last_build: tuple[object, ProgramData | None] = None, None
        """The code of the last fresh request, and the circuit that was imported after it."""
        self._shared_build: tuple[str, Namespace] = "", {}

    def serve_requests(self, channel: Channel) -> int:
        signal.signal(signal.SIGALRM, raise_timeout)
        self._line_monitor.start()
        initial_peak_bytes, reported_seconds = get_peak_bytes(), 0.0
        with contextlib.suppress(EOFError, ConnectionError):
            while True:
                requests, timeout_seconds = channel.receive()
                for request in requests:
                    reply = self._run_request(request, timeout_seconds)
                    reply.new_lines = self._line_monitor.pop_new_lines()
                    reply.cpu_seconds = get_cpu_seconds() - reported_seconds
                    reply.memory_growth_bytes = get_peak_bytes() - initial_peak_bytes
                    reported_seconds += reply.cpu_seconds
                    try:
                        payload = encode_message(reply)
                    except (RecursionError, TypeError) as error:  # Exiting would be reported as an SDK crash.
                        reply = replace(reply, value=None, passes=[], harness_error=describe_error(error))
                        payload = encode_message(reply)
                    channel.send_encoded(payload)
        return 0

    def _run_request(self, request: Request, timeout_seconds: float) -> Reply:
        reply, LOG_HANDLER.message = Reply(), ""
        try:
            importer = import_module(request.importer) if request.importer else self._importer
            namespace = self._prepare_namespace(request)
            is_traced = request.trace and hasattr(importer, "trace_passes")
            tracer = importer.trace_passes(namespace) if is_traced else contextlib.nullcontext([])
            try:
                run_code = bind_code(request.code, namespace)
                with measure_call(reply, timeout_seconds), tracer as reply.passes:
                    if request.records_lines:
                        self._line_monitor.run_monitored(run_code)
                    else:
                        run_code()
            except BaseException as error:  # A Rust panic is not an Exception.
                reply.error = describe_error(error, self._runtime_package, LOG_HANDLER.message)
            else:
                self._collect_output(request, namespace, importer, reply)
        except InvalidCircuitError as error:
            reply.invalid_circuit_message = str(error)[:MAX_MESSAGE_LENGTH]
        except BaseException as error:
            reply.harness_error = describe_error(error, self._runtime_package)
        return reply

    def _prepare_namespace(self, request: Request) -> Namespace:
        if source := request.build_source:
            self._namespaces[request.namespace_id] = self._copy_build(source)
            last_code, last_import = self._last_build
            self._last_imports[request.namespace_id] = last_import if last_code == source else None
        elif request.reset_namespace:
            self._namespaces[request.namespace_id] = create_namespace()
            self._last_imports[request.namespace_id] = None
        self._namespaces[request.namespace_id].update(request.variables)
        return self._namespaces[request.namespace_id]

    def _copy_build(self, source: str) -> Namespace:
        """Return the variables that `source` defines. Without `copy_circuit`, they are built again."""
        shared_source, namespace = self._shared_build
        if shared_source != source:
            bind_code(source, namespace := create_namespace())()
        if not hasattr(self._importer, "copy_circuit"):
            return namespace
        self._shared_build = source, namespace
        return namespace | {"circuit": self._importer.copy_circuit(namespace["circuit"])}

    def _collect_output(
        self, request: Request, namespace: Namespace, importer: ModuleType, reply: Reply
    ) -> None:
        reply.violated_postconditions = [
            description
            for description, predicate in request.postconditions.items()
            if not bind_code(predicate, namespace)()
        ]
        if request.output_variable == "circuit":
            circuit_data = importer.import_circuit(namespace)
            reply.layout = importer.import_layout(namespace) if request.has_layout else None
            reply.is_unchanged = circuit_data == self._last_imports.get(request.namespace_id)
            reply.value = None if reply.is_unchanged else circuit_data
            self._last_imports[request.namespace_id] = circuit_data
            if request.reset_namespace:
                self._last_build = request.code, circuit_data
        elif request.output_variable:
            value = namespace[request.output_variable]
            reply.value = value if request.output_variable == "text" else to_builtin(value)


def create_handler(
    runtime_package: str,
    importer_module: str,
    call_modules: list[str],
    sdk_modules: list[str],
    memory_limit_bytes: int,
    watched_lines: dict[str, int],
) -> Handler:
    faulthandler.enable()
    with contextlib.suppress(ValueError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_DATA, (memory_limit_bytes, memory_limit_bytes))
    importer = import_module(importer_module)
    warnings.simplefilter("ignore")
    logging.getLogger().addHandler(LOG_HANDLER)
    if hasattr(importer, "prepare_process"):
        importer.prepare_process()
    for module in call_modules:
        with contextlib.suppress(Exception):  # A call will raise the same error, and report it.
            import_module(module)
    gc.set_threshold(20_000)
    return RequestHandler(runtime_package, importer, LineMonitor(sdk_modules, watched_lines)).serve_requests

"""Calling a transform in another interpreter, which needs only its SDK. See `qcross.runtime.transforms.server`."""

import re
import signal
import sys
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import psutil

from qcross.errors import BadInput
from qcross.execution.fork_server import CHANNEL_ERRORS, ChildProcess, ForkServer, StartError
from qcross.execution.processes import POLL_SECONDS
from qcross.platforms import Platform
from qcross.program import InvalidProgram, Program
from qcross.program.codec import from_data
from qcross.reference import Layout
from qcross.runtime.errors import InvalidCircuitError
from qcross.runtime.transforms.exceptions import RaisedError
from qcross.testing import sdks
from qcross.testing.calls import AbortedCall, InputBuildError, TransformCall, get_symbol_values
from qcross.testing.circuit_import import ImportedCircuit, import_circuit, resolve_wires
from qcross.testing.watchdog import CallState, TimeoutDetector, Watchdog, describe_exit_status

__tracebackhide__ = True

REQUEST_TIMEOUT_SECONDS = 600.0
"""The timeout of a request that does not call the transform, such as the import of its module."""


class _ProcessEndedError(Exception):
    def __init__(self, call: AbortedCall) -> None:
        super().__init__(call.summary)
        self.call = call


class _QubitLabel(str):
    """The text of an SDK's qubit. It sorts as the SDKs sort qubits, with "q(0, 10)" after "q(0, 9)"."""

    __slots__ = ()

    def __lt__(self, other: str) -> bool:
        left, right = (re.sub(r"\d+", lambda match: match[0].zfill(20), text) for text in (self, other))
        return str(left) < str(right)


class RemoteCaller:
    """The process is forked again after a crash or a hang, so reduction does not import the SDK each time."""

    def __init__(self, target: str, platform_name: str | None, interpreter: str, watchdog: Watchdog) -> None:
        self._target, self._interpreter, self._watchdog = target, interpreter, watchdog
        self._server: ForkServer | None = None
        self._child: ChildProcess | None = None
        self._has_preloaded_sdk = False
        self.name = target
        self.platform: Platform | None = None if platform_name is None else sdks.find_platform(platform_name)
        if platform_name is not None and not self.platform:
            raise BadInput(
                "--python needs a transform of an SDK's circuits, because a Program requires QCross."
            )
        try:
            self._start_child()
        except BaseException:
            self.close()
            raise

    def call_transform(self, program: Program, called_functions: set[str] | None = None) -> TransformCall:
        assert self.platform
        if not self._child:
            self._start_child()
        try:
            source = sdks.render_circuit(program, self.platform)
            input_circuit = self._decode_circuit(
                self._request("build_input", source, get_symbol_values(program))
            )
        except Exception as error:
            raise InputBuildError(f"The input cannot be built in {self._interpreter}: {error}") from error
        self._watchdog.state.call_number += 2  # A worker that makes no calls is stopped as idle.
        try:
            error_fields, names = self._exchange_messages(
                "call_transform", (called_functions is not None,), self._watchdog.timeout_seconds
            )
        except _ProcessEndedError as error:
            return TransformCall(input_circuit, error.call)
        if called_functions is not None:
            called_functions.update(names)
        return TransformCall(input_circuit, RaisedError(*error_fields) if error_fields else None)

    def import_output(self, output: Any) -> ImportedCircuit:
        return self._decode_circuit(self._request("import_output"))

    def describe_output(self, output: Any) -> str:
        return str(self._request("describe_output"))

    def close(self) -> None:
        if self._child:
            self._child.channel.close()
        if self._server:
            self._server.stop()
        self._server = self._child = None

    def _start_child(self) -> None:
        index = sdks.get_sdk_index()
        if self.platform and not self._has_preloaded_sdk:  # The first child has inferred the platform.
            self.close()
        try:
            if not self._server:
                modules = (
                    [self.platform.adapter_module, self.platform.importer_module] if self.platform else []
                )
                self._has_preloaded_sdk = bool(modules)
                self._server = ForkServer(
                    self._interpreter,
                    "transforms.server",
                    {"index": index, "preloaded_modules": modules},
                    variables={},
                    runtime_modules=list(index.adapter_modules.values()),
                )
            self._child = self._server.fork()
        except (StartError, *CHANNEL_ERRORS) as error:
            subject = self.platform.display_name if self.platform else "QCross's runtime"
            raise BadInput(f"{subject} failed to start in {self._interpreter}: {error}") from None
        platform_name = self.platform.name if self.platform else None
        self.name, platform_name = self._request("load_transform", self._target, platform_name)
        self.platform = sdks.get_platforms()[platform_name]

    def _request(self, method_name: str, *arguments: object) -> Any:
        try:
            return self._exchange_messages(method_name, arguments, REQUEST_TIMEOUT_SECONDS)
        except _ProcessEndedError as error:
            action = method_name.replace("_", " ")
            raise BadInput(f'{self._interpreter} had a {error.call.kind} in the step "{action}".') from None

    def _exchange_messages(
        self, method_name: str, arguments: tuple[object, ...], timeout_seconds: float
    ) -> Any:
        assert self._child
        channel = self._child.channel
        try:
            channel.send((method_name, arguments))
            has_timed_out = self._make_timeout_check(self._child.pid, timeout_seconds)
            while not channel.poll(min(POLL_SECONDS, timeout_seconds / 4)):
                if has_timed_out():
                    self._reap_child(signal.SIGKILL)
                    raise _ProcessEndedError(AbortedCall.from_timeout(timeout_seconds))
            status, value, printed_text = channel.receive()
        except (*CHANNEL_ERRORS, psutil.NoSuchProcess):
            raise _ProcessEndedError(
                AbortedCall.from_exit(describe_exit_status(self._reap_child()))
            ) from None
        sys.stdout.write(printed_text)
        if status != "ok":
            raise InvalidCircuitError(value) if status == "invalid" else BadInput(value)
        return value

    def _make_timeout_check(self, pid: int, timeout_seconds: float) -> Callable[[], bool]:
        detector = TimeoutDetector(CallState(call_number=1), lambda: sum(psutil.Process(pid).cpu_times()[:2]))
        return lambda: detector.has_timed_out(timeout_seconds)

    def _reap_child(self, signal_number: signal.Signals | None = None) -> int:
        """Return the exit status of the child, after sending it `signal_number` if one is given."""
        child, self._child = self._child, None
        assert child and self._server
        with suppress(psutil.Error):
            for descendant in psutil.Process(child.pid).children(recursive=True):
                descendant.kill()
        try:
            return self._server.reap(child, signal_number).status
        except CHANNEL_ERRORS:  # The fork server was killed too.
            self.close()
            return -signal.SIGKILL

    def _decode_circuit(self, data: dict[str, Any]) -> ImportedCircuit:
        def decode_name(name: Hashable) -> Hashable:
            return _QubitLabel(name) if isinstance(name, str) else name

        try:
            program = from_data(data["program"])
        except InvalidProgram as error:
            raise InvalidCircuitError(f"The circuit is not valid: {error}") from None
        except ValueError as error:
            raise BadInput(f"QCross cannot import this circuit: {error!r}.") from None
        layout_maps = [
            {decode_name(key): decode_name(value) for key, value in item.items()}
            if isinstance(item, dict)
            else Layout(*map(tuple, item))
            for item in data["layout_maps"]
        ]
        wires = resolve_wires(program, data["wires"])
        zero_qubits, discarded_qubits = (list(map(decode_name, names)) for names in data["boundary_qubits"])
        return replace(
            import_circuit(program, layout=tuple(layout_maps) or None, allow_unbound=True),
            wires={decode_name(name): wire for name, wire in wires.items()},
            parameters=(),
            unsupported_feature=data["unsupported_feature"],
            zero_qubits=zero_qubits,
            discarded_qubits=discarded_qubits,
        )

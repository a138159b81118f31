"""Executing test inputs, one call at a time.

The circuit is imported after every call, and each call is checked against its own input and contract. So the
first failure identifies the faulty call, and tolerances do not accumulate.
"""

import hashlib
import re
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from itertools import takewhile

import numpy as np
from pydantic import ValidationError

from qcross import reference
from qcross.cases import Call, TestInput
from qcross.errors import HarnessError, TextError
from qcross.execution.call_results import CallResult, Execution
from qcross.execution.installation import find_missing_package
from qcross.execution.sdk_process import SdkProcessPool
from qcross.execution.servers import normalize_server_error
from qcross.formats import InvalidText, UnsupportedText, read_qasm
from qcross.oracles import statistics
from qcross.oracles.exact import check_array, check_circuit, match_bits
from qcross.oracles.samples import Counts, check_samples
from qcross.oracles.verdicts import Failure, FailureKind, Skip
from qcross.platforms import Reader, Sampler, Simulator, Transform, Writer
from qcross.platforms.services import format_enable_hint
from qcross.platforms.steps import SEEDS
from qcross.program import Bit, InvalidProgram, Program
from qcross.program.codec import from_data
from qcross.reference import Intractable, Layout
from qcross.reference.outputs import check_total_probability
from qcross.runtime.protocol import ProgramData, Reply, Request, SdkError

HARNESS_EXCEPTION_TYPES = {
    "AttributeError",
    "ImportError",
    "IndentationError",
    "IndexError",
    "KeyError",
    "ModuleNotFoundError",
    "NameError",
    "SyntaxError",
    "TypeError",
}
"""Without an SDK frame on the stack, these exceptions mean that QCross's call is wrong."""

type _Exchange[T] = Generator[tuple[str, Request], Reply, T]
"""A coroutine that yields requests, each with its platform's name, and receives their replies."""


def execute_input(
    test_input: TestInput,
    sdk_processes: SdkProcessPool,
    *,
    timeout_seconds: float | None = None,
    trace: bool = False,
    ignored_call_index: int | None = None,
    build_result: CallResult | None = None,
) -> Execution:
    """Make and check the calls of `test_input`, until one fails or is skipped.

    With `trace`, the last call also reports each pass inside it. A wrong result at `ignored_call_index` does not
    end the execution. With `build_result`, the first call runs again but is not checked again.
    """
    timeout_seconds = timeout_seconds or sdk_processes.timeout_seconds
    executor = _Executor(test_input, sdk_processes, timeout_seconds, build_result)
    coroutine = executor.run_calls(trace=trace, ignored_call_index=ignored_call_index)
    reply: Reply | None = None
    while message := executor.resume(coroutine, reply):
        platform_name, request = message
        reply = sdk_processes[platform_name].run(request, timeout_seconds)
    return executor.execution


def execute_on_shared_build(
    test_inputs: Sequence[TestInput], sdk_processes: SdkProcessPool, build_result: CallResult
) -> list[Execution]:
    """Execute inputs that all start with `build_result`, each on a copy of one circuit.

    One message contains the next call of every input. An input that fails, or whose process exits during another
    input's call, is executed again alone from a fresh build.
    """
    timeout_seconds = sdk_processes.timeout_seconds
    executors = [
        _Executor(test_input, sdk_processes, timeout_seconds, build_result, namespace_id=index + 1)
        for index, test_input in enumerate(test_inputs)
    ]
    coroutines = {executor: executor.run_calls() for executor in executors}
    replies: dict[_Executor, Reply | None] = dict.fromkeys(executors)
    finished_executors = set()
    while replies:
        batches: dict[str, dict[_Executor, Request]] = {}
        for executor, reply in replies.items():
            with suppress(HarnessError):
                if message := executor.resume(coroutines[executor], reply):
                    batches.setdefault(message[0], {})[executor] = message[1]
                elif not (failure := executor.execution.failure) or failure.kind is FailureKind.HANG:
                    finished_executors.add(executor)  # Triage reruns a hang with a shorter timeout.
        replies = {}
        for platform_name, batch in batches.items():
            results = sdk_processes[platform_name].run_batch(list(batch.values()), timeout_seconds)
            replies |= zip(batch, results, strict=False)
    for executor in executors:
        if executor not in finished_executors:
            rerun = execute_input(executor.execution.test_input, sdk_processes)
            rerun.cpu_seconds += executor.execution.cpu_seconds
            executor.execution = rerun
    return [executor.execution for executor in executors]


def reseed_sampler(call: Call, factor: int = statistics.CONFIRMATION_SHOT_FACTOR) -> Call:
    """Return `call` with `factor` times the shots and a new seed. Adjacent seeds would not be independent."""
    digest = hashlib.sha256(str(call.options["seed"]).encode()).digest()
    seed = int.from_bytes(digest) % len(SEEDS)
    return call.replace_options(seed=seed, shots=call.options["shots"] * factor)


class _Executor:
    def __init__(
        self,
        test_input: TestInput,
        sdk_processes: SdkProcessPool,
        timeout_seconds: float,
        build_result: CallResult | None,
        namespace_id: int = 0,
    ) -> None:
        self.execution = Execution(test_input, [build_result] if build_result else [])
        self.timeout_seconds = timeout_seconds
        self._sdk_processes, self._namespace_id = sdk_processes, namespace_id
        self._program = (build_result and build_result.output_program) or test_input.program
        self._last_imports: dict[str, Program] = {test_input.calls[0].platform_name: self._program}
        """For each platform, the program that a reply with `is_unchanged` refers to."""
        self._build_source = build_result.source if build_result else ""
        self._call_index, self._is_traced = 0, False

    def resume(self, coroutine: _Exchange[None], reply: Reply | None) -> tuple[str, Request] | None:
        """Pass `reply` to `coroutine`, and return its next request, if any."""
        start_seconds = time.process_time()
        try:
            return coroutine.send(reply) if reply else next(coroutine)
        except StopIteration:
            return None
        finally:
            sdk_seconds = reply.cpu_seconds if reply else 0
            self.execution.cpu_seconds += time.process_time() - start_seconds + sdk_seconds

    def run_calls(self, *, trace: bool = False, ignored_call_index: int | None = None) -> _Exchange[None]:
        execution, calls = self.execution, self.execution.test_input.calls
        for index in range(len(execution.call_results), len(calls)):
            call, self._call_index, self._is_traced = calls[index], index, trace and index == len(calls) - 1
            if call.only_if_needed and not self._needs_preparation(calls[index:]):
                continue
            try:
                execution.verdict = self._check_preconditions(call) or (yield from self._run_call(call))
            except Intractable as error:
                execution.verdict = Skip(f"reference: {error}")
            if index == ignored_call_index and execution.failure and not execution.failure.error:
                execution.verdict = None
            if execution.failure and not index and call.platform.source:
                execution.verdict = _make_skip(call, "the source platform cannot build the program")
            if execution.verdict:
                break

    def _get_process_name(self, call: Call) -> str:
        """Return the platform whose process makes `call`. A converter's also makes the calls of its target."""
        build_call = self.execution.test_input.calls[0]
        return build_call.platform_name if build_call.platform.target else call.platform_name

    def _needs_preparation(self, remaining_calls: Sequence[Call]) -> bool:
        target = next((call for call in remaining_calls if not call.only_if_needed), None)
        if target is None:
            return False
        return bool(target.step.get_skip_reason(self._program, target.options, self._get_removed_features()))

    def _get_removed_features(self) -> frozenset[str]:
        """Return the features that the preparations since the last other call have removed."""
        calls = (result.call for result in reversed(self.execution.call_results))
        steps = (call.step for call in takewhile(lambda call: call.only_if_needed, calls))
        return frozenset[str]().union(*(step.removes for step in steps if isinstance(step, Transform)))

    def _check_preconditions(self, call: Call) -> Skip | None:
        step, program = call.step, self._program
        if self._call_index and not program.num_qubits:
            return _make_skip(call, "the output has no qubits")
        if step.service and step.service not in self._sdk_processes.services:
            return _make_skip(call, format_enable_hint(step.service))
        versions = self._sdk_processes[self._get_process_name(call)].versions
        release = versions[call.platform.main_project.package]
        reason = step.get_release_skip_reason(release, program, call.options)
        reason = reason or step.get_skip_reason(program, call.options, self._get_removed_features())
        return _make_skip(call, reason) if reason else None

    def _run_call(self, call: Call) -> _Exchange[Failure | Skip | None]:
        step, program = call.step, self._program
        if isinstance(step, Sampler):
            return (yield from self._run_sampler(call))
        result, reply = yield from self._send_call(call)
        if reply.error:
            return self._classify_error(call, reply.error)
        if isinstance(step, Writer):
            result.value = reply.value
            return None
        if isinstance(step, Simulator):
            result.value = np.frombuffer(reply.value[1], dtype=complex).reshape(reply.value[0])
            expected = step.compute_expected(program, call.options)
            return check_array(step.output, expected, result.value, self.execution.contract, program)
        return self._check_transform(result, reply)

    def _send_call(self, call: Call) -> _Exchange[tuple[CallResult, Reply]]:
        result, request = self._make_request(call)
        return result, self._record_reply(result, (yield self._get_process_name(call), request))

    def _make_request(self, call: Call) -> tuple[CallResult, Request]:
        step, results, process_name = call.step, self.execution.call_results, self._get_process_name(call)
        request = Request(
            call.make_code(self._program),
            output_variable="text" if isinstance(step, Writer) else "result",
            reset_namespace=all(self._get_process_name(result.call) != process_name for result in results),
            build_source=self._build_source,
            namespace_id=self._namespace_id,
            variables={"text": results[-1].value} if isinstance(step, Reader) else {},
            importer=call.platform.output_platform.importer_module if results else "",
            trace=self._is_traced,
            is_cpu_bound=not step.service,
        )
        if isinstance(step, Transform):
            request.output_variable, request.has_layout = "circuit", step.has_layout
            request.postconditions = {
                description: call.make_code(self._program, predicate)
                for description, predicate in step.postconditions.items()
            }
        self._build_source = ""
        results.append(CallResult(call, self._call_index, self._program, request.code))
        return results[-1], request

    def _record_reply(self, result: CallResult, reply: Reply) -> Reply:
        if error := reply.harness_error:
            error_text = f"{error.type}: {error.message}"
            raise HarnessError(f"Cannot read the output of {result.call.step_name}: {error_text}")
        if result.call.step.service and reply.error:
            reply.error = normalize_server_error(result.call, reply.error, self._sdk_processes)
        self.execution.max_call_seconds = max(self.execution.max_call_seconds, reply.sdk_seconds)
        result.passes = reply.passes
        return reply

    def _classify_error(self, call: Call, error: SdkError) -> Failure | Skip:
        # No error is expected when a reader gets the text that its own SDK wrote.
        first_call = self.execution.checked_results[0].call
        is_sdk_writer = isinstance(first_call.step, Writer) and not first_call.step.is_builtin
        is_round_trip = is_sdk_writer and first_call.platform is call.platform and first_call is not call
        return classify_error(call, error, self._sdk_processes, allow_expected_errors=not is_round_trip)

    def _check_transform(self, result: CallResult, reply: Reply) -> Failure | Skip | None:
        if reply.invalid_circuit_message is not None:
            return Failure(FailureKind.INVALID_OUTPUT, reply.invalid_circuit_message)
        platform_name, checked_results = self._get_process_name(result.call), self.execution.checked_results
        try:
            if reply.is_unchanged:
                actual = self._last_imports[platform_name]
            else:
                actual = decode_program(reply.value, result.input_program)
        except (InvalidProgram, InvalidText) as error:
            return Failure(FailureKind.INVALID_OUTPUT, str(error))
        except TextError as error:
            return _make_skip(result.call, f"QCross cannot parse the output: {error.cause}")
        self._program = self._last_imports[platform_name] = result.output_program = actual
        expected = result.expected_program
        result.layout = parse_layout(reply.layout)
        result.bit_map = match_bits(expected, actual, get_bit_renamers(checked_results))
        failure = check_circuit(expected, actual, self.execution.contract, result.layout, result.bit_map)
        # A writer may replace an invalid name, and bits cannot then be matched in another SDK's circuit.
        is_cross_platform = checked_results[0].call.platform is not result.call.platform.output_platform
        if failure and is_cross_platform and expected.bits and "odd-name" in expected.features:
            return _make_skip(result.call, "the writer may have renamed a register")
        violations = reply.violated_postconditions
        return failure or (Failure(FailureKind.POSTCONDITION, violations[0]) if violations else None)

    def _run_sampler(self, call: Call) -> _Exchange[Failure | Skip | None]:
        program = self._program
        expected = reference.distribution(program, call.platform.get_outcome_columns(program))
        check_total_probability(sum(expected.values()))
        tolerance = call.step.get_contract(program, call.options).compute_tolerance(program)
        first_sample = yield from self._send_call(call)

        def get_counts(_shot_count: int, is_confirmation: bool) -> Counts | Failure | Skip:
            result, reply = first_sample
            if is_confirmation:
                self.execution.flagged_sample_count += 1
                self.execution.call_results.pop()
                result, request = self._make_request(reseed_sampler(call))
                reply = self._sdk_processes[self._get_process_name(call)].run(request, self.timeout_seconds)
                self.execution.cpu_seconds += self._record_reply(result, reply).cpu_seconds
                if reply.error and reply.error.is_timeout:
                    return _make_skip(call, "confirmation exceeds the timeout")
            result.value = reply.value
            return self._classify_error(call, reply.error) if reply.error else reply.value

        tolerance += statistics.ROUNDING_TOLERANCE
        return check_samples(get_counts, expected, call.options["shots"], tolerance)


def classify_error(
    call: Call, error: SdkError, sdk_processes: SdkProcessPool, *, allow_expected_errors: bool = True
) -> Failure | Skip:
    """Return the verdict for `error`. Raises HarnessError if QCross's call is invalid."""
    if error.is_timeout and call.step.service:  # The server may be busy with other clients.
        return _make_skip(call, "the server timed out")
    if error.is_timeout:
        return Failure(FailureKind.HANG, "The call does not return.", error)
    if error.type == "MemoryError":
        return _make_skip(call, "exceeds the memory limit")
    if package := find_missing_package(error, sdk_processes[call.platform_name]):
        return _make_skip(call, f"needs {package}, which cannot be imported")
    expected_errors = *call.step.expected_errors, *call.platform.expected_errors
    for expected_error in expected_errors if allow_expected_errors else ():
        if expected_error.matches(error.type, error.message):
            return _make_skip(call, expected_error.reason)
    pattern = call.step.native_error_pattern
    is_native_error = pattern and re.search(pattern, error.message)
    if not error.frames and error.type in HARNESS_EXCEPTION_TYPES and not is_native_error:
        raise HarnessError(f"QCross's call for {call.step_name} raised {error.type}: {error.message}")
    return Failure(FailureKind.CRASH, f"{error.type}: {error.message}", error)


def decode_program(data: ProgramData | str, input_program: Program | None = None) -> Program:
    """Return the program of an importer's `data`. In OpenQASM text, symbols have their values in `input_program`."""
    if not isinstance(data, str):
        try:
            return from_data(data)
        except ValidationError as error:
            # A pass that merges a long run of symbolic rotations nests one sum for each.
            if any(details["type"] == "recursion_depth_exceeded" for details in error.errors()):
                raise UnsupportedText("an expression is nested too deeply") from None
            raise
    values = {symbol.name: symbol.value for symbol in input_program.symbols} if input_program else {}
    return read_qasm(data, "", values).program


def parse_layout(layout: Sequence[Sequence[int]] | None) -> Layout | None:
    return Layout(tuple(layout[0]), tuple(layout[1])) if layout else None


def get_bit_renamers(results: Sequence[CallResult]) -> list[Callable[[Bit], Bit]]:
    steps = (result.call.step for result in results)
    return [step.rename_bit for step in steps if isinstance(step, Transform | Writer) and step.rename_bit]


def _make_skip(call: Call, reason: str) -> Skip:
    return Skip(f"{call.platform_name} {call.step_name}: {reason}")

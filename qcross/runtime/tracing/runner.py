"""Runs the neighbours and then the failing input under the recorder, in a process that exits afterwards."""

import faulthandler
import signal
import time
import traceback
from contextlib import suppress
from dataclasses import replace
from importlib import import_module

from qcross.runtime.api import runner as api_runner
from qcross.runtime.errors import SCRIPT_NAME, describe_error
from qcross.runtime.invocation import create_namespace
from qcross.runtime.protocol import CallTimeoutError, SdkError
from qcross.runtime.tracing.call_checks import CallChecker
from qcross.runtime.tracing.messages import FunctionKey, RunSource, RunTrace, TraceReply, TraceRequest
from qcross.runtime.tracing.recorder import CallSample, Recorder, Recording

NEIGHBOUR_CPU_BUDGET_SECONDS = 1.0
"""For all neighbours but the first, which pays for the SDK's lazy initialization."""
MAX_PASSING_RUN_COUNT = 6
MAX_ITEM_COUNT = 8
RUN_CPU_LIMIT_SECONDS = 1.5
NATIVE_GRACE_SECONDS = 1.0
"""Native code does not return to the interpreter to raise the timeout, so after this delay the process is killed."""


def trace_runs(request: TraceRequest) -> TraceReply:
    faulthandler.enable()
    faulthandler.register(signal.SIGPROF, all_threads=True, chain=True)
    signal.signal(signal.SIGVTALRM, _raise_timeout)
    recorder = Recorder(request.packages)
    if not request.is_verified:  # An edited script, like a generated one, must not connect or write files.
        api_runner.prepare_process()
        api_runner.run_setup("")
    passing_runs: list[Recording] = []
    other_failing_runs: list[Recording] = []
    # The neighbours run first, so that one-time initialization does not appear specific to the failing run.
    deadline = None
    for source in (*request.passing_runs, *request.other_failing_runs):
        is_passing = source in request.passing_runs
        if (deadline and time.process_time() > deadline) or (
            is_passing and len(passing_runs) >= MAX_PASSING_RUN_COUNT
        ):
            continue
        recording = Recording()
        error = _run_source(
            source,
            recorder,
            recording,
            NEIGHBOUR_CPU_BUDGET_SECONDS if deadline else RUN_CPU_LIMIT_SECONDS,
        )
        deadline = deadline or time.process_time() + NEIGHBOUR_CPU_BUDGET_SECONDS
        if is_passing and error is None:
            passing_runs.append(recording)
        elif not is_passing and not isinstance(error, CallTimeoutError):
            other_failing_runs.append(recording)
    failing_run, reply = Recording(), TraceReply()
    if error := _run_source(request.failing_run, recorder, failing_run, RUN_CPU_LIMIT_SECONDS):
        reply.error, reply.native_call = _describe_error_chain(error, failing_run)
    list_factors = import_module(request.unitary_module).list_factors if request.unitary_module else None
    _set_timers(RUN_CPU_LIMIT_SECONDS)
    with suppress(BaseException):  # A timeout or a Rust panic. The checks that finished remain valid.
        checker = CallChecker(list_factors)
        checker.check_passes(failing_run, request.pass_names)
        checker.check_calls(failing_run, passing_runs)
    _set_timers(0)
    if not isinstance(error, CallTimeoutError):
        _mark_initializers(request.failing_run, recorder, failing_run)
    for key, samples in failing_run.samples.items():
        failing_run.trace[key].argument_types = _list_argument_types(samples)
    reply.failing_run = failing_run.trace
    reply.passing_runs = [_restrict_trace(run.trace, failing_run.trace) for run in passing_runs]
    reply.other_failing_runs = [_restrict_trace(run.trace, failing_run.trace) for run in other_failing_runs]
    return reply


def _run_source(
    source: RunSource, recorder: Recorder, recording: Recording, cpu_limit_seconds: float
) -> BaseException | None:
    namespace = create_namespace() | {"__name__": "__main__"}
    try:
        _set_timers(cpu_limit_seconds)
        for statements, is_setup in ((source.setup, True), (source.call, False)):
            code = compile(statements, SCRIPT_NAME, "exec")
            with recorder.record_calls(recording, is_setup=is_setup):
                exec(code, namespace)
    except BaseException as error:  # A Rust panic is not an Exception.
        return error
    finally:
        _set_timers(0)
    return None


def _mark_initializers(source: RunSource, recorder: Recorder, failing_run: Recording) -> None:
    """Set `runs_once`. Neighbours do not fill the caches that only the failing input needs."""
    second_run = Recording()
    if not isinstance(_run_source(source, recorder, second_run, RUN_CPU_LIMIT_SECONDS), CallTimeoutError):
        for key, function in failing_run.trace.items():
            function.runs_once = key not in second_run.trace


def _list_argument_types(samples: list[CallSample]) -> set[str]:
    return {
        type(item).__name__
        for sample in samples
        for argument in sample.arguments
        for item in (argument[:MAX_ITEM_COUNT] if type(argument) in (list, tuple) else [argument])
    }


def _describe_error_chain(error: BaseException, run: Recording) -> tuple[SdkError, FunctionKey | None]:
    """Return `error` with the frames of its chained exceptions after its own, and the native function that raised."""
    errors = [error]
    while (cause := _get_cause(errors[-1])) and cause.__traceback__ and cause not in errors:
        errors.append(cause)
    frames = tuple(frame for item in errors for frame in describe_error(item).frames)
    *_, (frame, line) = traceback.walk_tb(errors[-1].__traceback__)
    return replace(describe_error(error), frames=frames), run.native_calls.get((frame, line))


def _get_cause(error: BaseException) -> BaseException | None:
    """Return the explicit cause, or else the exception that the handler replaced with a `raise` statement."""
    if error.__suppress_context__ or isinstance(error, CallTimeoutError):
        return error.__cause__
    statement = traceback.extract_tb(error.__traceback__)[-1].line or ""
    return error.__context__ if statement.startswith("raise") else None


def _set_timers(cpu_seconds: float) -> None:
    """The timers count CPU time, so that the machine's load does not change a trace."""
    signal.setitimer(signal.ITIMER_VIRTUAL, cpu_seconds)
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds and RUN_CPU_LIMIT_SECONDS + NATIVE_GRACE_SECONDS)


def _raise_timeout(*_: object) -> None:
    raise CallTimeoutError


def _restrict_trace(trace: RunTrace, failing_trace: RunTrace) -> RunTrace:
    return {key: replace(function, callers=[]) for key, function in trace.items() if key in failing_trace}

"""Adds ranked source locations and the reproducer's diagnostics to a finding. See docs/localization.md."""

import linecache
import logging
from collections.abc import Callable
from dataclasses import replace

from qcross.errors import CampaignCancelledError
from qcross.execution.call_results import Execution
from qcross.execution.sdk_process import SdkProcess, SdkProcessPool
from qcross.oracles.verdicts import FailureKind
from qcross.platforms import Platform
from qcross.records.findings import Finding, SourceLocation
from qcross.records.reproducers import split_script
from qcross.runtime.tracing.messages import RunSource, TraceRequest
from qcross.triage import neighbours
from qcross.triage.confirmation import ScriptRun, ScriptRunner
from qcross.triage.failure_trace import FailureTrace
from qcross.triage.nested_passes import list_pass_names
from qcross.triage.script_variants import generate_script_variants, split_api_script
from qcross.triage.suspiciousness import RankedFunction, rank_functions
from qcross.triage.variant_runner import VariantRunner, truncate_at_failure

MAX_LOCATION_COUNT = 5
CONTEXT_LINE_COUNT = 4

_LOGGER = logging.getLogger(__name__)


def add_diagnostics(finding: Finding, run: ScriptRun) -> Finding:
    """Return `finding` with the traceback, stderr and warnings of `run`, which is a run of its script."""
    has_traceback = finding.failure_kind in (FailureKind.CRASH, FailureKind.HANG)
    return replace(
        finding,
        traceback=run.traceback if has_traceback else "",
        stderr=run.stderr,
        deprecation_warnings=run.deprecation_warnings,
    )


def locate_program_failure(
    execution: Execution, component: str, runner: VariantRunner, script_runner: ScriptRunner
) -> tuple[SourceLocation, ...]:
    """Return the ranked locations for the reduced `execution`, or none if tracing fails."""
    return _locate_failure(lambda: trace_program_failure(execution, component, runner, script_runner))


def locate_script_failure(
    finding: Finding, process: SdkProcess, script_runner: ScriptRunner
) -> tuple[SourceLocation, ...]:
    """Return the ranked locations for the API finding `finding`, or none if tracing fails."""
    return _locate_failure(lambda: trace_script_failure(finding, process, script_runner))


def relocalize_finding(finding: Finding, processes: SdkProcessPool, script_runner: ScriptRunner) -> Finding:
    """Return the stored `finding` with the locations and diagnostics that it has in `processes`.

    What no longer fails there, the test input or the script, leaves its fields unchanged.
    """
    script, interpreter = split_script(finding.script, processes.get_interpreters(finding.script_platforms))
    run = script_runner.run(script, interpreter)
    if has_failed := run.reproduces_failure(finding.exit_reason or None):
        finding = add_diagnostics(finding, run)
    if not (has_failed or finding.test_input.calls):
        return finding
    locations = _locate_failure(lambda: trace_stored_finding(finding, processes, script_runner))
    return replace(finding, locations=locations or finding.locations)


def trace_stored_finding(
    finding: Finding, processes: SdkProcessPool, script_runner: ScriptRunner
) -> FailureTrace | None:
    """Return None if the test input of `finding` passes."""
    if not finding.test_input.calls:
        return trace_script_failure(finding, processes[finding.platform], script_runner)
    runner = VariantRunner(processes, finding.failure_kind)
    execution = runner.run(finding.test_input)
    if not execution.failure:
        return None
    return trace_program_failure(truncate_at_failure(execution), finding.component, runner, script_runner)


def trace_program_failure(
    execution: Execution, component: str, runner: VariantRunner, script_runner: ScriptRunner
) -> FailureTrace:
    assert execution.failure is not None
    faulty_calls = neighbours.select_faulty_calls(execution)
    postcondition = neighbours.get_violated_postcondition(execution)
    result = execution.call_results[faulty_calls][-1]

    def render_runs(executions: list[Execution]) -> list[RunSource]:
        return [neighbours.render_run(item, faulty_calls, postcondition) for item in executions]

    # After a fatal signal only the stack remains, so neighbours would be of no use.
    is_killed = neighbours.is_fatal(execution) and not runner.is_hang
    passing, failing = ([], []) if is_killed else neighbours.find_neighbours(execution, runner)
    build_platform = execution.test_input.calls[0].platform
    platform = build_platform if build_platform.target else result.call.platform
    request = _make_request(platform, render_runs([execution])[0], render_runs(passing))
    request = replace(request, other_failing_runs=render_runs(failing))
    process = runner.processes[platform.name]
    reply = script_runner.trace(request, process.interpreter, process.raise_if_cancelled)
    if not execution.failure.error or faulty_calls.stop:  # Any error is a timeout that tracing caused.
        reply = replace(reply, error=None, native_call=None)
    project = result.call.step.project
    project_modules = result.call.platform.projects[project].modules if project else ()
    # The build step's component is the circuit's class, whichever gate or function is faulty.
    return FailureTrace(request, reply, component if result.call_index else "", project_modules)


def trace_script_failure(finding: Finding, process: SdkProcess, script_runner: ScriptRunner) -> FailureTrace:
    source = split_api_script(finding.script)
    variants = [] if finding.exit_reason.startswith("SIG") else generate_script_variants(source)
    request = replace(_make_request(process.platform, source, variants), is_verified=False)
    reply = script_runner.trace(request, process.interpreter, process.raise_if_cancelled)
    if (
        variants and reply.error and reply.error.type.startswith("SIG")
    ):  # A variant may have killed the process.
        reply = script_runner.trace(
            replace(request, passing_runs=[]), process.interpreter, process.raise_if_cancelled
        )
    if finding.failure_kind is not FailureKind.CRASH:  # The exception is the check's own.
        reply = replace(reply, error=None, native_call=None)
    return FailureTrace(request, reply, finding.component)


def _make_request(platform: Platform, failing_run: RunSource, passing_runs: list[RunSource]) -> TraceRequest:
    packages = sorted({module for member in platform.process_platforms for module in member.modules})
    pass_names = list_pass_names(platform)
    return TraceRequest(packages, platform.unitary_module, failing_run, passing_runs, pass_names=pass_names)


def _locate_failure(trace_failure: Callable[[], FailureTrace | None]) -> tuple[SourceLocation, ...]:
    try:
        trace = trace_failure()
        return _list_locations(trace) if trace else ()
    except CampaignCancelledError:
        return ()  # The finding is complete without locations, and the next call raises this again.
    except Exception as error:
        _LOGGER.warning("Fault localization failed, so a finding has no locations: %r", error)
        return ()


def _list_locations(trace: FailureTrace) -> tuple[SourceLocation, ...]:
    """A faulty pass is always listed, because grouping compares it."""
    functions = rank_functions(trace)
    leading_functions = functions[:MAX_LOCATION_COUNT]
    leading_functions += [item for item in functions[MAX_LOCATION_COUNT:] if item.key in trace.faulty_passes]
    return tuple(
        replace(
            _read_location(item),
            is_faulty_pass=item.key in trace.faulty_passes,
            is_faulty_decomposition=trace.is_faulty_decomposition(item.key),
        )
        for item in leading_functions
    )


def _read_location(function: RankedFunction) -> SourceLocation:
    start_line = max(1, function.line - CONTEXT_LINE_COUNT)
    lines = linecache.getlines(function.path)[start_line - 1 : function.line + CONTEXT_LINE_COUNT]
    source = "".join(lines).rstrip() if function.path else ""
    return SourceLocation(
        function.key.file, function.key.name, function.line, source, start_line if source else 0
    )

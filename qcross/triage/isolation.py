"""Failure isolation: rebuilds the failing call's input program, so that the call runs without its predecessors."""

from collections.abc import Container
from dataclasses import replace
from itertools import takewhile
from random import Random

from qcross.cases import Call, TestInput
from qcross.cases.call_sequence import make_default_call, make_preparation_calls
from qcross.execution.call_results import Execution
from qcross.oracles.verdicts import FailureKind
from qcross.platforms import Reader, Sampler, Writer
from qcross.program import Program, evaluate_angle
from qcross.program.editing import map_angles
from qcross.triage.localization import check_writer_output, find_faulty_pass
from qcross.triage.signatures import format_crash_site, is_reporting_frame
from qcross.triage.variant_runner import VariantRunner, truncate_at_failure

MAX_OPTION_SAMPLES = 6
_WRONG_RESULT_KINDS = (FailureKind.WRONG_RESULT, FailureKind.PHASE, FailureKind.WRONG_SAMPLES)


def isolate_failure(execution: Execution, runner: VariantRunner) -> Execution:
    """Return the failure with the fewest calls that reproduce it, which may be a single inner pass."""
    if execution.checked_results[0].call_index == 0:
        return execution
    execution = isolate_call(execution, runner)
    return _use_native_reader(execution, runner) or _isolate_faulty_pass(execution, runner) or execution


def isolate_call(execution: Execution, runner: VariantRunner) -> Execution:
    """Return the failure without the calls that precede the failing one, if it does not need them."""
    if (result := execution.checked_results[0]).call_index == 0:
        return execution
    calls = execution.test_input.calls[result.call_index :]
    isolated_input = _make_isolated_input(execution, result.input_program, *calls)
    return runner.run_if_same_failure(execution, isolated_input) or execution


def trace_to_base_step(execution: Execution, runner: VariantRunner) -> Execution:
    """Return the failure of the first base step that is also incorrect on the program, or else `execution`."""
    result, failure = execution.checked_results[0], execution.failure
    if not failure or result.call_index == 0:
        return execution
    # Such an error is the same for every fault of a job, so only the step identifies the faulty code.
    is_reported = failure.error and any(map(is_reporting_frame, failure.error.frames[-1:]))
    kinds = (FailureKind.CRASH,) if is_reported else _WRONG_RESULT_KINDS
    if failure.kind not in kinds:
        return execution
    call, platform = result.call, result.call.platform
    for name in (*takewhile(call.step_name.__ne__, platform.base_steps), *call.step.depends_on):
        choices = platform.get_step(name).options
        shared_options = {key: value for key, value in call.options.items() if value in choices.get(key, ())}
        sampler_options = {"shots": 2048, "seed": 1} if isinstance(platform.get_step(name), Sampler) else {}
        base_call = make_default_call(platform, name, sampler_options | shared_options)
        program = result.input_program
        # A step that requires symbols is at fault only if its dependency is correct for their values.
        is_binding = name in call.step.depends_on and "symbol" in call.step.requires - base_call.step.requires
        needs_values = is_binding or "symbol" in base_call.step.rejects
        if needs_values and "for" not in program.features:  # Loop indices vary.
            program = map_angles(program, evaluate_angle)
        rerun = _run_isolated_call(execution, program, base_call, kinds, runner)
        if rerun and _get_crash_site(rerun) == _get_crash_site(execution):
            return rerun
    return execution


def _get_crash_site(execution: Execution) -> str:
    return format_crash_site(error) if execution.failure and (error := execution.failure.error) else ""


def _make_isolated_input(execution: Execution, program: Program, *calls: Call) -> TestInput:
    platform, build_call = calls[0].platform, execution.test_input.calls[0]
    if build_call.platform is not platform:
        build_call = make_default_call(platform, platform.build.name)
    build_call = build_call.replace_options(**calls[0].step.build_options)
    return TestInput(program, (build_call, *make_preparation_calls(calls[0]), *calls))


def _run_isolated_call(
    execution: Execution, program: Program, call: Call, kinds: Container[FailureKind], runner: VariantRunner
) -> Execution | None:
    """Return the execution of `call` on `program` if that call itself fails with one of `kinds`."""
    calls = [call]
    if isinstance(writer := call.step, Writer):  # Its text is checked through a reader.
        readers = (step for step in call.platform.steps if isinstance(step, Reader))
        reader_name = next(reader.name for reader in readers if reader.format == writer.format)
        calls.append(make_default_call(call.platform, reader_name))
    rerun = runner.run(_make_isolated_input(execution, program, *calls))
    has_failed = rerun.failure and rerun.failure.kind in kinds
    is_match = has_failed and rerun.call_results[-1].call.name == calls[-1].name
    return truncate_at_failure(rerun) if is_match else None


def _use_native_reader(execution: Execution, runner: VariantRunner) -> Execution | None:
    """Reproduce a writer's failure with its own SDK's reader, so that the reproducer requires only one SDK."""
    writer, reader = execution.checked_results[0].call, execution.checked_results[-1].call
    is_cross_platform = writer.platform is not reader.platform
    if not (is_cross_platform and isinstance(reader.step, Reader) and check_writer_output(execution)):
        return None
    for step in writer.platform.steps:
        if isinstance(step, Reader) and step.format == reader.step.format:
            calls = (*execution.test_input.calls[:-1], make_default_call(writer.platform, step.name))
            rerun = runner.run(replace(execution.test_input, calls=calls))
            if rerun.failure and len(rerun.checked_results) == 2:
                return truncate_at_failure(rerun)
    return None


def _isolate_faulty_pass(execution: Execution, runner: VariantRunner) -> Execution | None:
    call, failure = execution.call_results[-1].call, execution.failure
    faulty_pass = find_faulty_pass(execution, runner)
    if not (failure and faulty_pass and (program := faulty_pass.input_program)):
        return None
    if faulty_pass.name == call.step_name or not call.platform.has_step(faulty_pass.name):
        return None
    default_call, rng = make_default_call(call.platform, faulty_pass.name), Random(0)
    choices = default_call.step.options.items()
    samples = ({name: rng.choice(values) for name, values in choices} for _ in range(MAX_OPTION_SAMPLES))
    for options in ({}, *samples) if choices else ({},):
        pass_call = default_call.replace_options(**options)
        if rerun := _run_isolated_call(execution, program, pass_call, {failure.kind}, runner):
            return rerun
    return None

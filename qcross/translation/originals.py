"""Checks of a user's untranslated circuit object on each simulator of the SDK that built it."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import Any

import cloudpickle

from qcross.cases import Call, TestInput
from qcross.cases.call_sequence import CallSequenceBuilder, make_default_call
from qcross.errors import HarnessError
from qcross.execution.call_results import CallResult
from qcross.execution.executor import execute_input
from qcross.execution.sdk_process import SdkProcessPool
from qcross.oracles.verdicts import Failure, Skip
from qcross.platforms import Platform, Sampler, Simulator, Step
from qcross.platforms.rendering import render_template
from qcross.program import InvalidProgram, Program
from qcross.program.codec import from_data
from qcross.runtime.capture.snapshot import load_circuit
from qcross.runtime.protocol import Request, SdkError
from qcross.translation.bindings import Binding
from qcross.translation.checks import ORIGINAL_ROW, Check, apply_verdict
from qcross.translation.width import find_active_qubits


def render_setup_template(platform: Platform, name: str, **context: Any) -> str | None:
    """Render one of the platform's optional templates, or return None if it has no such template."""
    has_template = (platform.template_directory / name).exists()
    return render_template(platform, f'{{% include "{name}" %}}', context) if has_template else None


def skip_expected_error(call: Call, verdict: Failure | Skip | None) -> Failure | Skip | None:
    """Return a Skip in place of an error that the SDK documents for input which QCross never generates."""
    if isinstance(verdict, Failure) and (error := verdict.error):
        for expected_error in call.platform.user_input_errors:
            if expected_error.matches(error.type, f"{error.message}\n{error.log}"):
                return Skip(expected_error.reason)
    return verdict


def make_load_script(snapshot: bytes | SdkError) -> str | Skip:
    """Return a call of `load_circuit` as source text, which the executor requires for a build step."""
    if isinstance(snapshot, SdkError):
        return Skip(f"the circuit cannot be copied: {snapshot.type}: {snapshot.message}")
    module, name = load_circuit.__module__, load_circuit.__name__
    return f"from {module} import {name}\ncircuit = {name}({snapshot!r}, {cloudpickle.__file__!r})"


def check_original_circuit(
    platform: Platform,
    load_script: str | Skip,
    binding: Binding,
    processes: SdkProcessPool,
    rng: Random,
    shots: int,
) -> Iterator[Check]:
    """Check the `circuit` that `load_script` defines. Idle qubits are removed only if it exceeds a step's width."""

    def load_original_circuit(kept_qubits: list[int] | None) -> CallResult | Skip:
        if isinstance(load_script, Skip):
            return load_script
        if (script := render_setup_template(platform, "original.py.j2", kept_qubits=kept_qubits)) is None:
            return Skip("the platform has no template original.py.j2")
        values_script = render_setup_template(platform, "values.py.j2") or ""
        code = f"{load_script}\nvalues = {binding.values!r}\n{values_script}\n{script}"
        return _make_build_result(platform, code, processes)

    if isinstance(full_build := load_original_circuit(None), Skip):
        yield Check(ORIGINAL_ROW, platform.name, "skipped", detail=full_build.reason)
        return
    width, active_qubits = full_build.input_program.num_qubits, find_active_qubits(full_build.input_program)
    narrow_build = load_original_circuit(active_qubits) if len(active_qubits) < width else full_build
    for step in platform.steps:
        is_backend = isinstance(step, Sampler) or (isinstance(step, Simulator) and step.relation == "backend")
        if is_backend and not step.service:
            build = full_build if width <= step.max_qubits or isinstance(narrow_build, Skip) else narrow_build
            yield _check_step(step, build, processes, rng, shots)


def _make_build_result(platform: Platform, code: str, processes: SdkProcessPool) -> CallResult | Skip:
    """Return a substitute for the build step's result: `code` loads the object, and its program is the import."""
    reply = processes[platform.name].run(
        Request(code, "circuit", reset_namespace=True), processes.timeout_seconds
    )
    error = reply.error or reply.harness_error
    if read_error := f"{error.type}: {error.message}" if error else reply.invalid_circuit_message:
        return Skip(f"the circuit cannot be copied: {read_error}")
    try:
        program = from_data(reply.value)
    except InvalidProgram as validation_error:
        return Skip(f"the circuit cannot be copied: {validation_error}")
    return CallResult(make_default_call(platform, platform.build.name), 0, program, code, program)


def _check_step(step: Step, build: CallResult, processes: SdkProcessPool, rng: Random, shots: int) -> Check:
    platform, program = build.call.platform, build.input_program
    check = Check(ORIGINAL_ROW, platform.name, step=f"{platform.name}/{step.name}")
    builder = CallSequenceBuilder(platform, program, rng, shots)
    steps = {f"{platform.name}/{candidate.name}": candidate for candidate in platform.steps}
    builder.default_options = {(name, option) for name in steps for option in steps[name].options}
    if not builder.add_step(step.name):
        reason = step.get_skip_reason(program, make_default_call(platform, step.name).options)
        return replace(check, outcome="skipped", detail=reason or "the step rejects this circuit")
    if _depends_on_build_options(step, build.call, program):
        return replace(check, outcome="skipped", detail="the step requires different build options")
    calls = (build.call, *builder.build_input().calls[1:])
    # A library gate is imported as its definition, so only the SDK's error shows that it needs a lowering step.
    for attempt_calls in (calls, tuple(replace(call, only_if_needed=False) for call in calls)):
        try:
            execution = execute_input(TestInput(program, attempt_calls), processes, build_result=build)
        except HarnessError as error:
            return replace(check, outcome="harness error", detail=str(error))
        last_call = execution.call_results[-1].call
        verdict = skip_expected_error(last_call, execution.verdict)
        if verdict is execution.verdict or not step.prepare:
            break
    check = replace(check, step=last_call.name) if execution.failure else check
    return apply_verdict(check, verdict, last_call)


def _depends_on_build_options(step: Step, build_call: Call, program: Program) -> bool:
    """Return whether `step` requires a build option that would change `program`, which the user has already built."""
    if step.build_options and build_call.step.get_skip_reason(program, build_call.options):
        return True
    for name in step.build_options:
        variants = (build_call.replace_options(**{name: choice}) for choice in build_call.step.options[name])
        if len({variant.render_source(program) for variant in variants}) > 1:
            return True
    return False

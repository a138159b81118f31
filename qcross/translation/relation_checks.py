from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from qcross.cases import Relation, TestInput
from qcross.cases.call_sequence import CallSequenceBuilder
from qcross.cases.pipelines import Pipeline, get_platform_constraints, list_pipelines
from qcross.cases.preset import Preset
from qcross.errors import HarnessError
from qcross.execution.executor import execute_input
from qcross.execution.sdk_process import SdkProcessPool
from qcross.platforms import Platform
from qcross.program import Program
from qcross.translation.checks import Check, apply_verdict
from qcross.translation.width import MAX_STEP_QUBITS


def check_relation(
    relation: Relation,
    platform: Platform,
    program: Program,
    preset: Preset,
    sdk_processes: SdkProcessPool,
    rng: Random,
    step_count: int,
) -> Iterator[Check]:
    """Yield the first `step_count` checks that are not skipped, or one skipped check if there are none."""
    skipped_check = Check(relation.name, platform.name, "skipped", detail="no step accepts this circuit")
    if program.num_qubits > MAX_STEP_QUBITS:
        yield replace(skipped_check, detail=f"more than {MAX_STEP_QUBITS} qubits")
        return
    completed_count = 0
    for test_inputs in _generate_inputs(relation, platform, program, preset, rng):
        check = _run_inputs(Check(relation.name, platform.name), test_inputs, sdk_processes)
        if check.outcome == "skipped":
            skipped_check = check
            continue
        yield check
        if (completed_count := completed_count + 1) == step_count:
            return
    if not completed_count:
        yield skipped_check


def _generate_inputs(
    relation: Relation, platform: Platform, program: Program, preset: Preset, rng: Random
) -> Iterator[Sequence[TestInput]]:
    programs = [program]
    if relation.rewrite:
        constraints = replace(get_platform_constraints(platform), max_qubits=MAX_STEP_QUBITS)
        is_supported = relation.required_features <= constraints.features
        subprograms = relation.rewrite(program, rng, constraints) if is_supported else None
        programs = [subprogram.program for subprogram in subprograms or ()]
    candidates = (item for item in list_pipelines(relation, preset.platforms) if item.platform is platform)
    pipelines: list[Pipeline | None] = [item for item in candidates if not item.constraints.is_device_scale]
    if relation.rewrite and not pipelines:  # No step implements the relation, so it is checked by sampling.
        pipelines = [None]
    for pipeline in rng.sample(pipelines, len(pipelines)) if programs else ():
        builders = [CallSequenceBuilder(platform, variant, rng, preset.shots) for variant in programs]
        if all(
            builder.add_pipeline(pipeline) if pipeline else builder.add_step(platform.sampler)
            for builder in builders
        ):
            yield [builder.build_input() for builder in builders]


def _run_inputs(check: Check, test_inputs: Sequence[TestInput], sdk_processes: SdkProcessPool) -> Check:
    for test_input in test_inputs:
        try:
            execution = execute_input(test_input, sdk_processes)
        except HarnessError as error:
            return replace(check, outcome="harness error", detail=str(error))
        if execution.verdict is None or execution.failure:
            check = replace(check, step=" > ".join(result.call.name for result in execution.checked_results))
        if execution.verdict:
            last_call = execution.call_results[-1].call if execution.call_results else test_input.calls[0]
            return apply_verdict(check, execution.verdict, last_call)
    return check

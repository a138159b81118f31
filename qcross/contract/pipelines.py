"""Conformance tests that execute each pipeline of a platform."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from random import Random

import numpy as np

from qcross.cases import Call, TestInput
from qcross.cases.call_sequence import CallSequenceBuilder
from qcross.cases.catalog_avoidance import get_avoided_bug_ids
from qcross.cases.pipelines import Pipeline, StepRef
from qcross.cases.planner import Planner
from qcross.cases.policy import Policy
from qcross.cases.preset import load_preset
from qcross.contract.base import ASYMMETRIC_PROGRAM, BELL_PROGRAM, ContractBase
from qcross.contract.catalog import is_known_failure
from qcross.execution.call_results import Execution
from qcross.execution.executor import execute_input
from qcross.execution.sdk_process import SdkProcessPool
from qcross.platforms.invocations import to_source
from qcross.platforms.known_bugs import load_catalog
from qcross.platforms.scripts import assemble_script
from qcross.program import Program
from qcross.program.editing import measure_all
from qcross.runtime.protocol import Invocation
from qcross.runtime.syntax import find_undefined_names

MAX_CASE_COUNT = 40
CASE_TIMEOUT_SECONDS = 5
"""Short, because a generated case may hang, and one failure does not fail the test."""
PASS_MARGIN = 2
"""The required pass count minus failure count. Only triage distinguishes an SDK bug from a wrong declaration, but a bug
fails few inputs: a step that passes 80% of them reaches the margin with probability 0.999, and one that passes 10%
with probability 0.012."""


class PipelineTests(ContractBase):
    def test_pipeline_passes(self, sdk_processes: SdkProcessPool, pipeline_name: str) -> None:
        planner = _create_planner(self.name)
        # For an expected failure every failure counts, so that the test passes only after the bug is fixed.
        bugs = load_catalog(planner.platforms[0]).bugs
        is_expected_failure = any(pipeline_name in bug.expected_failures for bug in bugs)

        def has_counted_failure(execution: Execution) -> bool:
            return bool(execution.failure) and (
                is_expected_failure or not is_known_failure(execution, sdk_processes)
            )

        for test_input in _generate_fixed_inputs(planner.pipelines[pipeline_name]):
            execution = execute_input(test_input, sdk_processes)
            assert not has_counted_failure(execution), execution.failure
        bug_ids = get_avoided_bug_ids(planner.platforms, sdk_processes[self.name].versions)
        policy, margin, verdicts = Policy({pipeline_name: 1.0}, avoided_bug_ids=bug_ids), 0, []
        for case_number in range(MAX_CASE_COUNT):
            test_input = planner.generate_case(case_number, policy).runs[0].inputs[0]
            execution = execute_input(test_input, sdk_processes, timeout_seconds=CASE_TIMEOUT_SECONDS)
            verdicts.append(execution.verdict)
            if has_counted_failure(execution):
                margin -= 1
            elif execution.verdict is None and test_input.program.size > 2:
                margin += 1
            if margin == PASS_MARGIN:
                break
        assert margin == PASS_MARGIN, f"Passes minus failures is {margin}, with the verdicts {verdicts}"
        _check_inlined_calls(execution, sdk_processes)


class _InlinedCall(Call):
    """A call that executes its reproducer source instead of its function."""

    def make_code(self, program: Program, function: str = "") -> str | Invocation:
        code = super().make_code(program, function)
        return code if function or isinstance(code, str) else assemble_script([to_source(code)])


def _check_inlined_calls(execution: Execution, sdk_processes: SdkProcessPool) -> None:
    """Require the inlined source of the calls to pass, and to give the same output if the SDK is deterministic."""
    build_call, *calls = (test_input := execution.test_input).calls
    inlined_input = replace(test_input, calls=(build_call, *(_InlinedCall(**vars(call)) for call in calls)))
    actual = execute_input(inlined_input, sdk_processes)
    assert actual.verdict is None, actual.call_results[-1].source
    script = assemble_script(result.source for result in actual.call_results)
    assert not (names := find_undefined_names(script)), f"The script reads undefined names {names}:\n{script}"
    if not _has_same_output(execution, actual):
        reruns = (execute_input(test_input, sdk_processes) for _ in range(MAX_CASE_COUNT))
        message = f"The inlined source gives a different output:\n{actual.call_results[-1].source}"
        assert not all(_has_same_output(execution, rerun) for rerun in reruns), message


def _has_same_output(expected: Execution, actual: Execution) -> bool:
    """Compare all outputs except arrays, which the oracle has already compared with the reference."""
    return all(
        (left.output_program, left.layout) == (right.output_program, right.layout)
        and (isinstance(left.value, np.ndarray) or left.value == right.value)
        for left, right in zip(expected.call_results, actual.call_results, strict=False)
    )


def _generate_fixed_inputs(pipeline: Pipeline) -> Iterator[TestInput]:
    """Yield each fixed program that `pipeline` supports, with default options, and measured only if required."""
    step_refs = (StepRef(pipeline.platform, pipeline.platform.build), *pipeline.step_refs)
    for program in (BELL_PROGRAM, ASYMMETRIC_PROGRAM):
        for variant in (program, measure_all(program)):
            builder = CallSequenceBuilder(pipeline.platform, variant, Random(0), shots=2048)
            builder.default_options = {(ref.name, option) for ref in step_refs for option in ref.step.options}
            if builder.add_pipeline(pipeline):
                yield builder.build_input()
                break


@cache
def _create_planner(platform_name: str) -> Planner:
    overrides = {"platforms": [platform_name], "max_relations": 1, "max_qubits": 5}
    return Planner(load_preset("default").model_copy(update=overrides), seed=0)


def list_pipeline_names(platform_name: str) -> list[str]:
    """Return the pipelines of the current release, except the slow ones for device-scale programs."""
    return [
        name
        for name, pipeline in _create_planner(platform_name).pipelines.items()
        if not pipeline.constraints.is_device_scale and not any(ref.step.until for ref in pipeline.step_refs)
    ]

"""Execution of one case: its runs, the comparisons of their samples, and their metrics."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from qcross.campaign.sample_comparison import Samples, get_run_samples, iter_comparable_pairs
from qcross.cases import Case, Run
from qcross.errors import HarnessError
from qcross.execution.call_results import CallResult, Execution
from qcross.execution.executor import execute_input, execute_on_shared_build, reseed_sampler
from qcross.execution.sdk_process import SdkProcessPool
from qcross.oracles.statistics import CONFIRMATION_LEVEL, KS_LEVEL, compute_ks_p_value
from qcross.oracles.verdicts import FailureKind, Skip
from qcross.platforms import Sampler
from qcross.records.metrics import Metric, Metrics


@dataclass
class CaseResult:
    metrics: Metrics = field(default_factory=Metrics)
    failures: list[tuple[Run, Execution]] = field(default_factory=list)
    executions: list[Execution] = field(default_factory=list)
    build_result: CallResult | None = None
    """The build that the case's secondary runs share."""
    cpu_seconds: float = 0.0
    """The CPU time of a secondary run."""


def check_case(case: Case, processes: SdkProcessPool) -> CaseResult:
    case_result = CaseResult()
    samples: list[Samples | None] = []
    for run in case.runs:
        executions, build = [], case_result.build_result
        for test_input in run.inputs:
            # The previous run's build is reused if no relation changed the program or the build call.
            is_same_program = build and build.input_program is test_input.program
            shared_build = build if build and is_same_program and build.call == test_input.calls[0] else None
            executions.append(execute_input(test_input, processes, build_result=shared_build))
        _record_run(run, executions, case_result)
        case_result.build_result = executions[0].build_result
        samples.append(get_run_samples(case.source, run, executions) if len(case.runs) > 1 else None)
    _compare_samples(case, samples, processes, case_result)
    return case_result


def check_secondary_runs(
    runs: Sequence[Run], build_result: CallResult, processes: SdkProcessPool
) -> list[CaseResult]:
    executions = execute_on_shared_build([run.inputs[0] for run in runs], processes, build_result)
    case_results = [CaseResult(cpu_seconds=execution.cpu_seconds) for execution in executions]
    for run, execution, case_result in zip(runs, executions, case_results, strict=True):
        _record_run(run, [execution], case_result)
    return case_results


def _record_run(run: Run, executions: list[Execution], case_result: CaseResult) -> None:
    metrics, platform = case_result.metrics, run.platform
    failures = [execution for execution in executions if execution.failure]
    skips = (execution.verdict for execution in executions if isinstance(execution.verdict, Skip))
    first_skip = None if failures else next(skips, None)
    case_result.executions += executions
    case_result.failures += [(run, execution) for execution in failures]
    if first_skip:
        metrics.increment(Metric.SKIP_REASONS, platform=platform, key=first_skip.reason)
    else:
        metrics.increment(Metric.EXECUTIONS, platform=platform)
    for relation in run.relations:
        metrics.increment(Metric.SKIPS if first_skip else Metric.RUNS, platform=platform, key=relation)
        metrics.increment(Metric.FAILURES, bool(failures), platform=platform, key=relation)
    for execution in executions:
        if sampler_count := sum(isinstance(result.call.step, Sampler) for result in execution.call_results):
            flagged_count = execution.flagged_sample_count
            metrics.increment(Metric.FIT_TESTS, sampler_count)
            metrics.increment(Metric.FIT_FLAGGED, flagged_count)
            metrics.increment(Metric.FIT_CLEARED, max(0, flagged_count - _has_wrong_samples(execution)))


def _has_wrong_samples(execution: Execution) -> bool:
    return execution.failure is not None and execution.failure.kind is FailureKind.WRONG_SAMPLES


def _compare_samples(
    case: Case, samples: list[Samples | None], processes: SdkProcessPool, case_result: CaseResult
) -> None:
    metrics = case_result.metrics

    def has_failed(index: int) -> bool:
        return any(run is case.runs[index] for run, _ in case_result.failures)

    @cache
    def resample_run(index: int) -> Samples | None:
        run, executions = case.runs[index], []
        for test_input in run.inputs:
            calls = test_input.calls
            calls = tuple(reseed_sampler(call) if isinstance(call.step, Sampler) else call for call in calls)
            executions.append(execute_input(replace(test_input, calls=calls), processes))
        # Other failures are ignored: the calls were already checked, and the larger sample may time out.
        case_result.failures += [(run, execution) for execution in filter(_has_wrong_samples, executions)]
        return get_run_samples(case.source, run, executions)

    for pair in iter_comparable_pairs(case.runs):
        left_samples, right_samples = (samples[index] for index in pair)
        if left_samples is None or right_samples is None:
            continue
        metrics.increment(Metric.KS_TESTS)
        if compute_ks_p_value(left_samples, right_samples) >= KS_LEVEL:
            continue
        metrics.increment(Metric.KS_FLAGGED)
        if any(map(has_failed, pair)):
            continue
        left_samples, right_samples = map(resample_run, pair)
        # The KS test cannot identify the wrong side. The stronger goodness-of-fit test in `resample_run` can.
        if any(map(has_failed, pair)):
            continue
        if left_samples is not None and right_samples is not None:
            p_value = compute_ks_p_value(left_samples, right_samples)
            if p_value < CONFIRMATION_LEVEL:
                raise HarnessError(f"Runs {pair} match the reference but differ: a relation is invalid.")
        metrics.increment(Metric.KS_CLEARED)

"""The worker, which generates, executes and triages cases on one core."""

import gc
import math
import time
import traceback
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field

from qcross.campaign.api_cases import API_RELATION, ApiCaseRunner
from qcross.campaign.case_runner import CaseResult, check_case, check_secondary_runs
from qcross.campaign.self_test import run_self_test
from qcross.cases import Case, Run
from qcross.cases.case import EMPTY_INPUT
from qcross.cases.planner import Planner
from qcross.cases.policy import Policy
from qcross.errors import BadInput, CampaignCancelledError
from qcross.execution.call_results import CallResult, Execution
from qcross.execution.installation import Installation, inspect_installation
from qcross.execution.sdk_process import SdkProcessPool
from qcross.records.batches import Batch, BatchResult, CampaignSettings, UntriagedFailure
from qcross.records.findings import Origin
from qcross.records.metrics import Metric, Metrics
from qcross.store.serialization import serialize_record
from qcross.triage.api_triager import ApiTriager
from qcross.triage.confirmation import ScriptRunner
from qcross.triage.signatures import compute_signature, sanitize_message
from qcross.triage.triager import Triager, TriageResult

TRIAGE_GRACE_SECONDS = 10.0
"""The timeout for the triage of the current failure, measured from the campaign's end."""
TRIAGE_CPU_SHARE = 0.12
"""If duplicates take more of the recent CPU time, failures with a frequent signature are stored unreduced."""
MAX_TRIAGE_BUDGET_SECONDS = 20.0
"""The bound on the triage budget's surplus and deficit."""
IDLE_TIMEOUT_FACTOR = 200
"""A fork server for reproducers is stopped once it has been idle for this many times the CPU seconds of its start."""


@dataclass
class CaseState:
    """The current case's results, which are reported only if it completes."""

    case_number: int
    result: BatchResult
    """The batch's result, which receives findings and triage time even if the case is cancelled."""
    recorded_cpu_seconds: float
    """The worker's CPU time up to which usage has been attributed to pipelines."""
    pipeline_name: str = ""
    digest: int = 0
    metrics: Metrics = field(default_factory=Metrics)
    hit_finding_ids: list[str] = field(default_factory=list)
    pending_failures: list[tuple[Run, Execution]] = field(default_factory=list)


class Worker:
    def __init__(self, settings: CampaignSettings, is_stopped: Callable[[], bool] = lambda: False) -> None:
        preset = settings.preset
        self.sdk_processes = SdkProcessPool(
            settings.interpreters,
            timeout_seconds=preset.deadline_seconds,
            memory_mb=preset.memory_mb,
            services=settings.services,
            should_stop=lambda: is_stopped() or time.monotonic() > self._end_time + TRIAGE_GRACE_SECONDS,
        )
        self._planner = Planner(preset, settings.seed, settings.corpus, settings.services)
        self._is_stopped = is_stopped
        self._end_time = math.inf
        self._script_runner = ScriptRunner(settings.services)
        self._triager = Triager(self.sdk_processes, self._script_runner, use_catalog=settings.use_catalog)
        self._api_triager = ApiTriager(self._script_runner, use_catalog=settings.use_catalog)
        self._api_runners = {
            name: ApiCaseRunner(self.sdk_processes, platform.name, preset)
            for name, platform in self._planner.api_platforms.items()
        }
        self._triage_budget_seconds = MAX_TRIAGE_BUDGET_SECONDS
        self._reported_cpu_seconds, self._reported_sdk_seconds = time.process_time(), 0.0

    def warm_up(self) -> Installation:
        """Start the SDK processes, run the self-test on each, and return the installed packages."""
        for platform in self._planner.platforms:
            run_self_test(platform, self.sdk_processes)
        gc.freeze()  # Objects loaded so far are permanent, so the collector can skip them.
        gc.set_threshold(20_000)  # Reference counting frees most of a case's objects.
        return inspect_installation(self.sdk_processes, self._planner.preset.platforms)

    def stop(self) -> None:
        self.sdk_processes.stop()
        self._script_runner.stop_idle_servers()

    def run(self, batch: Batch) -> BatchResult:
        self._end_time = time.monotonic() + batch.remaining_seconds
        self._triager.add_triggers(batch.known_triggers)
        self._api_triager.add_triggers(batch.known_triggers)
        self._script_runner.stop_idle_servers(IDLE_TIMEOUT_FACTOR)
        result = BatchResult(batch.case_numbers[:0])
        report_time = min(time.monotonic() + batch.report_interval_seconds, self._end_time)
        for case_number in batch.case_numbers:
            if self._is_stopped() or not self._run_case(case_number, batch, result):
                break
            result.completed_cases = range(batch.case_numbers.start, case_number + 1)
            if result.findings or time.monotonic() > report_time:
                break
        result.new_lines = self.sdk_processes.pop_new_lines()
        cpu_seconds, sdk_seconds = self.get_cpu_seconds(), self.sdk_processes.sdk_seconds
        result.metrics.increment(Metric.CPU_SECONDS, cpu_seconds - self._reported_cpu_seconds)
        result.metrics.increment(Metric.SDK_SECONDS, sdk_seconds - self._reported_sdk_seconds)
        self._reported_cpu_seconds, self._reported_sdk_seconds = cpu_seconds, sdk_seconds
        return result

    def _run_case(self, case_number: int, batch: Batch, result: BatchResult) -> bool:
        """Return False if the case was cancelled. It is then not counted, so that a resumed campaign repeats it."""
        state = CaseState(case_number, result, self.get_cpu_seconds())
        try:
            self._execute_case(batch.policy, state)
        except CampaignCancelledError:
            result.untriaged += [
                self._make_untriaged_failure(state, *failure) for failure in state.pending_failures
            ]
            return False
        except (BadInput, OSError):  # An OS error, such as a full disk, would also fail every later case.
            raise
        except Exception as error:
            state.metrics.increment(Metric.HARNESS_ERRORS)
            message = sanitize_message(f"{type(error).__name__}: {error}")[:300]
            result.harness_errors.append((case_number, message, traceback.format_exc()))
            self._record_cpu_time(state)
        state.metrics.increment(Metric.CASES)
        result.metrics.merge_from(state.metrics)
        result.hit_finding_ids += state.hit_finding_ids
        result.digest ^= state.digest
        return True

    def _execute_case(self, policy: Policy, state: CaseState) -> None:
        self._process_case(self._planner.generate_case(state.case_number, policy), state)

    def _process_case(self, case: Case, state: CaseState) -> None:
        inputs = [[serialize_record(test_input) for test_input in run.inputs] for run in case.runs]
        state.pipeline_name, state.digest = case.pipeline_name, zlib.crc32(f"{case.number} {inputs}".encode())
        state.metrics.increment(Metric.PIPELINE_CASES, key=case.pipeline_name)
        if api_runner := self._api_runners.get(case.pipeline_name):
            self._process_api_case(api_runner, state)
            return
        case_result = check_case(case, self.sdk_processes)
        is_checked = case_result.metrics.get_total(Metric.EXECUTIONS) > 0
        state.metrics.increment(Metric.PIPELINE_CHECKED_CASES, is_checked, key=case.pipeline_name)
        self._process_result(case_result, state)
        if case_result.build_result:
            self._process_secondary_runs(case, case_result.build_result, state)

    def _process_api_case(self, runner: ApiCaseRunner, state: CaseState) -> None:
        runner.start(state.result.metrics)
        # The start takes seconds. As the cost of one case, it would cut the pipeline's weight a hundredfold.
        state.recorded_cpu_seconds = self.get_cpu_seconds()
        failure = runner.run_case(f"{self._planner.seed}/{state.case_number}", state.metrics)
        state.metrics.increment(Metric.PIPELINE_CHECKED_CASES, key=state.pipeline_name)
        discovery_seconds = 0.0
        if failure:
            start_seconds = self.get_cpu_seconds()
            origin = self._create_api_origin(state)
            triage_result = self._api_triager.triage_failure(runner.executor, *failure, origin)
            seconds = self.get_cpu_seconds() - start_seconds
            state.result.metrics.increment(Metric.TRIAGE_SECONDS, seconds)
            discovery_seconds = seconds if self._record_triage_result(triage_result, state) else 0.0
        self._record_cpu_time(state, discovery_seconds)

    def _create_api_origin(self, state: CaseState) -> Origin:
        return Origin(self._planner.seed, state.case_number, (API_RELATION,), EMPTY_INPUT)

    def _process_secondary_runs(self, case: Case, build_result: CallResult, state: CaseState) -> None:
        for pipeline_name in case.secondary_runs:
            state.metrics.increment(Metric.SECONDARY_RUNS, key=pipeline_name)
        runs = {name: run for name, run in case.secondary_runs.items() if run}
        case_results = check_secondary_runs(list(runs.values()), build_result, self.sdk_processes)
        # The runs are interleaved, so their total CPU time is divided in proportion to each run's measured part.
        total_seconds = self.get_cpu_seconds() - state.recorded_cpu_seconds
        scale = total_seconds / (sum(case_result.cpu_seconds for case_result in case_results) or 1.0)
        state.recorded_cpu_seconds += total_seconds
        for state.pipeline_name, case_result in zip(runs, case_results, strict=True):
            state.recorded_cpu_seconds -= scale * case_result.cpu_seconds
            cpu_seconds = self._process_result(case_result, state)
            state.metrics.increment(Metric.SECONDARY_RUN_SECONDS, cpu_seconds, key=state.pipeline_name)

    def _process_result(self, case_result: CaseResult, state: CaseState) -> float:
        """Merge the metrics of `case_result` and triage its failures. Return the CPU seconds attributed to it."""
        state.metrics.merge_from(case_result.metrics)
        state.pending_failures += case_result.failures
        discovery_seconds = 0.0
        while state.pending_failures:
            discovery_seconds += self._triage_failure(*state.pending_failures[0], state)
            del state.pending_failures[0]
        return self._record_cpu_time(state, discovery_seconds)

    def _record_cpu_time(self, state: CaseState, discovery_seconds: float = 0.0) -> float:
        """Attribute unrecorded CPU time to the current pipeline, except `discovery_seconds` spent on new findings."""
        seconds = self.get_cpu_seconds() - state.recorded_cpu_seconds
        state.recorded_cpu_seconds += seconds
        budget = self._triage_budget_seconds + TRIAGE_CPU_SHARE * seconds
        self._triage_budget_seconds = min(MAX_TRIAGE_BUDGET_SECONDS, max(-MAX_TRIAGE_BUDGET_SECONDS, budget))
        state.metrics.increment(Metric.PIPELINE_SECONDS, seconds - discovery_seconds, key=state.pipeline_name)
        return seconds - discovery_seconds

    def _triage_failure(self, run: Run, execution: Execution, state: CaseState) -> float:
        """Triage one failure. Return the CPU seconds used if it is a new finding, otherwise 0."""
        start_seconds, failure = self.get_cpu_seconds(), self._make_untriaged_failure(state, run, execution)
        result = state.result
        try:
            triage_result = self._triage_execution(execution, failure.origin)
        finally:
            cpu_seconds = self.get_cpu_seconds() - start_seconds
            result.metrics.increment(Metric.TRIAGE_SECONDS, cpu_seconds)
        if triage_result is None:
            result.untriaged.append(failure)
        elif self._record_triage_result(triage_result, state):
            return cpu_seconds
        # Only duplicates use the budget, or a step's second bug would stay untriaged while findings are frequent.
        self._triage_budget_seconds -= cpu_seconds
        return 0.0

    def _triage_execution(self, execution: Execution, origin: Origin) -> TriageResult | None:
        limit = self._get_max_duplicate_count()
        return self._triager.triage_failure(execution, origin, max_duplicate_count=limit)

    def _record_triage_result(self, triage_result: TriageResult, state: CaseState) -> bool:
        """Return whether `triage_result` has a new finding or suspect."""
        result = state.result
        state.hit_finding_ids.append(triage_result.id)
        result.triggers += [triage_result.trigger] if triage_result.trigger else []
        if triage_result.finding is None:
            return False
        result.findings.append(triage_result.finding)
        is_confirmed = not triage_result.finding.unconfirmed_reason
        result.metrics.increment(Metric.PIPELINE_FINDINGS, is_confirmed, key=state.pipeline_name)
        return True

    def _make_untriaged_failure(self, state: CaseState, run: Run, execution: Execution) -> UntriagedFailure:
        origin = Origin(self._planner.seed, state.case_number, run.relations, execution.test_input)
        return UntriagedFailure(compute_signature(execution) or "", origin)

    def _get_max_duplicate_count(self) -> float:
        """Return the duplicate count above which a signature is not reduced: 0 to 1023, rising with the budget."""
        exponent = 5 + 5 * self._triage_budget_seconds / MAX_TRIAGE_BUDGET_SECONDS
        return 2**exponent - 1 if self._planner.preset.adaptive else math.inf

    def get_cpu_seconds(self) -> float:
        return time.process_time() + self.sdk_processes.cpu_seconds + self._script_runner.cpu_seconds

"""The worker of a campaign with `--base`. It aims cases at the change, and triages only new failures."""

import math
from collections.abc import Callable
from functools import cached_property
from random import Random

from qcross.campaign.case_runner import CaseResult
from qcross.campaign.pull_request.api_comparison import AimedApiRunner
from qcross.campaign.pull_request.confirmation import RegressionConfirmer
from qcross.campaign.pull_request.direct_calls import DirectCallRunner
from qcross.campaign.pull_request.fixed_bugs import CataloguedBug, is_bug_fixed, list_catalogued_bugs
from qcross.campaign.pull_request.import_failures import find_import_regression, list_changed_modules
from qcross.campaign.pull_request.lost_features import create_feature_failure
from qcross.campaign.pull_request.planner import AimedPlanner
from qcross.campaign.pull_request.program_comparison import ProgramComparator
from qcross.campaign.pull_request.references import get_distance
from qcross.campaign.pull_request.scheduler import (
    PRIOR_CASE_SECONDS,
    FeatureSelector,
    Target,
    TargetScheduler,
)
from qcross.campaign.pull_request.script_regressions import ScriptConfirmer
from qcross.campaign.pull_request.sites import SiteIndex
from qcross.campaign.pull_request.triagers import RegressionTriager
from qcross.campaign.worker import CaseState, Worker
from qcross.cases import Case, Run
from qcross.cases.policy import SAMPLED, Policy, Trigger
from qcross.errors import BadInput
from qcross.execution.api_executor import ApiExecutor
from qcross.execution.call_results import Execution
from qcross.execution.installation import Installation, get_install_commands
from qcross.execution.sdk_process import IMPORT_TIMEOUT_SECONDS, SdkProcessPool
from qcross.records.batches import Batch, BatchResult, CampaignSettings, UntriagedFailure
from qcross.records.changes import OUTPUT_SITE
from qcross.records.findings import Finding, Origin
from qcross.records.metrics import Metric, Metrics
from qcross.runtime.api.messages import ApiScript, CheckOutcome
from qcross.runtime.protocol import Request
from qcross.triage.signatures import compute_signature, format_crash_site
from qcross.triage.triager import TriageResult

DIRECT_CALL_SHARE = 0.2
"""The CPU time of direct calls, relative to that of the other cases."""
INITIAL_DIRECT_CALL_SECONDS = 1.0
COMPARISON_SHARE = 0.1
UNTRACEABLE_COMPARISON_SHARE = 0.35
"""The CPU share for comparing outputs, where only that can show which cases depend on the change."""
UNPLANNABLE_TARGET_SECONDS = 1.0
"""The charge for a target that no generated program fits."""
MAX_PLANNING_ATTEMPTS = 100
FEATURE_PROBABILITY = 0.5
"""The fraction of programs that must have a feature that a site seems to need."""


def create_worker(settings: CampaignSettings, is_stopped: Callable[[], bool]) -> Worker:
    return (PullRequestWorker if settings.pull_request else Worker)(settings, is_stopped)


class PullRequestWorker(Worker):
    _planner: AimedPlanner

    def __init__(self, settings: CampaignSettings, is_stopped: Callable[[], bool] = lambda: False) -> None:
        super().__init__(settings, is_stopped)
        assert settings.pull_request
        self._settings, self._changes = settings, settings.pull_request.changes
        head, base_interpreters = self.sdk_processes, settings.pull_request.base_interpreters
        self._base_processes = base = SdkProcessPool(
            settings.interpreters | base_interpreters,
            timeout_seconds=head.timeout_seconds,
            memory_mb=settings.preset.memory_mb,
            services=settings.services,
            should_stop=head.should_stop,
        )
        self._site_indexes = {name: SiteIndex(changes) for name, changes in self._changes.items()}
        for name, site_index in self._site_indexes.items():
            head.watch_lines(name, dict(site_index.watched_lines))
        self._planner = AimedPlanner(settings.preset, settings.seed, settings.corpus, settings.services)
        self._comparator, self._feature_selector = ProgramComparator(head, base), FeatureSelector()
        self._confirmer = RegressionConfirmer(self._script_runner, base_interpreters, head.raise_if_cancelled)
        self._regression_triager = RegressionTriager(
            head, base, self._script_runner, self._confirmer, self._site_indexes
        )
        self._script_confirmer = ScriptConfirmer(
            self._script_runner, base_interpreters, head.raise_if_cancelled
        )
        self._direct_runners: dict[str, DirectCallRunner] = {}
        self._direct_budget_seconds = INITIAL_DIRECT_CALL_SECONDS
        self._aimed_runners: dict[str, AimedApiRunner] = {}
        self._scheduler: TargetScheduler | None = None
        self._campaign_metrics = Metrics()
        self._case_start_seconds = 0.0
        self._sites: list[str] = []
        """The sites that the current case has reached."""
        self._is_untraceable = any(changes.has_untraceable_changes for changes in self._changes.values())
        self._comparison_budget_seconds = 1.0

    def warm_up(self) -> Installation:
        installation = super().warm_up()
        for name in self._changes:
            for package, command in get_install_commands(self._base_processes[name]).items():
                if package not in installation.missing_requirements:
                    raise BadInput(
                        f"The --base of {name} lacks {package}, which the head has. Run: {command}"
                    )
        return installation

    def stop(self) -> None:
        super().stop()
        self._base_processes.stop()

    def get_cpu_seconds(self) -> float:
        return super().get_cpu_seconds() + self._base_processes.cpu_seconds

    def run(self, batch: Batch) -> BatchResult:
        self._regression_triager.add_triggers(batch.known_triggers)
        self._campaign_metrics = batch.campaign_metrics or Metrics()
        if self._scheduler:
            self._scheduler.load_metrics(self._campaign_metrics)
        return super().run(batch)

    def _create_scheduler(self, metrics: Metrics) -> TargetScheduler:
        planner, head = self._planner, self.sdk_processes
        labels = {}
        for name, pipeline in planner.pipelines.items() if planner.preset.api_share < 1 else ():
            if any(step_ref.platform.name in self._changes for step_ref in pipeline.step_refs):
                labels[Target(name)] = " ".join(
                    f"{step.name} {step.component}" for _, step in pipeline.step_refs
                )
        for name, platform in planner.api_platforms.items():
            if platform.name in self._changes and platform.supports_api_cases(head[platform.name].versions):
                runner = AimedApiRunner(head, self._base_processes, platform.name, planner.preset)
                runner.start(metrics)
                self._aimed_runners[name] = runner
                # An audit hook blocks Python's connections, but not those of a service's native client.
                if not platform.services:
                    self._direct_runners[name] = DirectCallRunner(
                        runner.executor.process,
                        self._base_processes.get_api_process(platform.name),
                        self._changes[platform.name],
                        self._script_confirmer,
                    )
                for summary in runner.list_properties():
                    labels |= {Target(name, entry, summary.name): entry for entry in summary.entry_names}
        if not labels or planner.preset.sampled_share:
            labels[Target(SAMPLED)] = ""
        distances = {
            target: min(get_distance(label, changes.name_distances) for changes in self._changes.values())
            for target, label in labels.items()
        }
        weights = {
            site: weight for index in self._site_indexes.values() for site, weight in index.weights.items()
        }
        scheduler = TargetScheduler(distances, weights)
        scheduler.load_metrics(self._campaign_metrics)
        return scheduler

    def _execute_case(self, policy: Policy, state: CaseState) -> None:
        if state.case_number == 0:
            self._check_imports(state)
        scheduler = self._scheduler = self._scheduler or self._create_scheduler(state.result.metrics)
        self._check_catalogued_bug(state)
        direct_names = [name for name, runner in self._direct_runners.items() if not runner.is_exhausted]
        if direct_names and self._direct_budget_seconds > 0:
            self._process_direct_call(direct_names[state.case_number % len(direct_names)], state)
            return
        target, case = self._plan_case(scheduler, policy, state)
        self._sites, finding_count = [], len(state.result.findings)
        self.sdk_processes.pop_watched_lines()
        try:
            if case:
                self._process_case(case, state)
                self._feature_selector.record_program(case.source.features, self._sites)
            else:
                self._process_api_target(target, state)
        finally:
            seconds = self.get_cpu_seconds() - self._case_start_seconds
            seconds = PRIOR_CASE_SECONDS if len(state.result.findings) > finding_count else seconds
            scheduler.record_case(target, seconds, self._sites, state.metrics)
            share = UNTRACEABLE_COMPARISON_SHARE if self._is_untraceable else COMPARISON_SHARE
            self._comparison_budget_seconds += share * seconds
            self._direct_budget_seconds += DIRECT_CALL_SHARE * seconds

    def _record_script_finding(self, finding: Finding | None, state: CaseState) -> None:
        if finding is None:
            return
        variant_id = finding.variant.id if finding.variant else ""
        trigger = Trigger(finding.id, state.pipeline_name, "", variant_id=variant_id)
        self._record_triage_result(
            TriageResult(finding.id, finding, None if finding.unconfirmed_reason else trigger), state
        )

    def _check_imports(self, state: CaseState) -> None:
        """Report the changed modules that cannot be imported, although the SDK can."""
        assert self._settings.pull_request
        for name, changes in self._changes.items():
            process = self.sdk_processes[name]
            state.pipeline_name = process.platform.api_pipeline_name
            for module in list_changed_modules(changes):
                request = Request(f"import {module}", reset_namespace=True, records_lines=False)
                if process.run(request, IMPORT_TIMEOUT_SECONDS).error:
                    finding = find_import_regression(
                        process.platform,
                        module,
                        process.interpreter,
                        self._settings.pull_request,
                        self._script_runner,
                        self._create_api_origin(state),
                    )
                    self._record_script_finding(finding, state)
            process.request_restart()  # An import may register gates or passes, which the base would lack.

    def _process_direct_call(self, pipeline_name: str, state: CaseState) -> None:
        state.pipeline_name, start_seconds = pipeline_name, self.get_cpu_seconds()
        try:
            result = self._direct_runners[pipeline_name].run_case(
                f"{self._planner.seed}/{state.case_number}", self._create_api_origin(state)
            )
        finally:
            self._direct_budget_seconds -= self.get_cpu_seconds() - start_seconds
        self._record_script_finding(result.finding, state)
        if result.finding:
            self._record_sites([f"{item.file}:{item.line}" for item in result.finding.locations], state)
        if result.different_name:
            state.metrics.increment(Metric.TARGET_HITS, key=f"{result.different_name}\t{OUTPUT_SITE}")
        self._record_cpu_time(state)

    def _plan_case(
        self, scheduler: TargetScheduler, policy: Policy, state: CaseState
    ) -> tuple[Target, Case | None]:
        """Return no case for an API target, whose script is generated in the SDK's process."""
        rng = Random(f"{self._planner.seed}/{state.case_number}/aim")
        for attempt in range(1, MAX_PLANNING_ATTEMPTS + 1):
            self._case_start_seconds, target = self.get_cpu_seconds(), scheduler.select_target(rng)
            if target.entry_name:
                break
            feature = (
                self._feature_selector.sample_feature(rng) if rng.random() < FEATURE_PROBABILITY else None
            )
            try:
                return target, self._planner.generate_aimed_case(
                    state.case_number, policy, target.key, feature
                )
            except BadInput:
                if attempt == MAX_PLANNING_ATTEMPTS:
                    raise
                scheduler.record_case(target, UNPLANNABLE_TARGET_SECONDS, [], state.metrics)
        return target, None

    @cached_property
    def _catalogued_bugs(self) -> list[CataloguedBug]:
        return list_catalogued_bugs(self._settings)

    def _check_catalogued_bug(self, state: CaseState) -> None:
        """Case n² checks the n-th bug, so that those far from the change do not delay the first cases."""
        index = math.isqrt(state.case_number)
        if index**2 == state.case_number and index < len(self._catalogued_bugs):
            bug = self._catalogued_bugs[index]
            is_fixed = is_bug_fixed(bug, self.sdk_processes, self._base_processes, self._confirmer)
            state.metrics.increment(Metric.CATALOG_CHECKS, platform=bug.platform, key=bug.id)
            state.metrics.increment(Metric.FIXED_BUGS, is_fixed, platform=bug.platform, key=bug.id)

    def _pop_sites(self) -> list[str]:
        lines_by_platform = self.sdk_processes.pop_watched_lines().items()
        return [
            site for name, lines in lines_by_platform for site in self._site_indexes[name].list_sites(lines)
        ]

    def _record_sites(self, sites: list[str], state: CaseState) -> None:
        """Count `sites` as tested. A case that was skipped, or that fails on both sides, tests nothing."""
        self._sites = list(dict.fromkeys(sites))
        for site in self._sites:
            state.metrics.increment(Metric.SITE_CASES, key=site)

    def _process_result(self, case_result: CaseResult, state: CaseState) -> float:
        sites, new_failures = self._pop_sites(), list[tuple[Run, Execution]]()
        may_differ = bool(sites) or self._is_untraceable
        for run, execution in case_result.failures:
            if self._comparator.is_new_failure(execution):
                new_failures.append((run, execution))
                continue
            state.metrics.increment(Metric.OLD_FAILURES, key=compute_signature(execution) or "")
            if may_differ and (
                part := self._run_within_budget(self._comparator.separate_regression, execution)
            ):
                new_failures.append((run, part))
        is_checked = case_result.metrics.get_total(Metric.EXECUTIONS) > 0
        if not (new_failures or (is_checked and not case_result.failures)):
            sites = []
        if may_differ and not case_result.failures:
            has_difference = self._comparator.has_different_output
            sites += (
                [OUTPUT_SITE] if self._run_within_budget(has_difference, case_result.executions[-1]) else []
            )
        self._record_sites(sites, state)
        case_result.failures = new_failures
        return super()._process_result(case_result, state)

    def _run_within_budget[T](self, compare: Callable[[Execution], T], execution: Execution) -> T | None:
        if self._comparison_budget_seconds <= 0:
            return None
        start_seconds, result = self.get_cpu_seconds(), compare(execution)
        self._comparison_budget_seconds -= self.get_cpu_seconds() - start_seconds
        return result

    def _triage_execution(self, execution: Execution, origin: Origin) -> TriageResult | None:
        return self._regression_triager.triage_execution(execution, origin, self._get_max_duplicate_count())

    def _report_lost_feature(
        self, executor: ApiExecutor, script: ApiScript, outcome: CheckOutcome, state: CaseState
    ) -> None:
        process = executor.process
        locations = self._site_indexes[process.platform.name].list_locations(process.reached_watched_lines)
        failure = create_feature_failure(process.platform, script, outcome)._replace(locations=locations)
        finding = self._script_confirmer.confirm_failure(
            failure, process.interpreter, process.versions, self._create_api_origin(state)
        )
        self._record_script_finding(finding, state)

    def _process_api_target(self, target: Target, state: CaseState) -> None:
        runner = self._aimed_runners[target.pipeline_name]
        executor, runner.target = runner.executor, (target.entry_name, target.property_name)
        state.pipeline_name = target.pipeline_name
        executor.last_old_failure = executor.last_lost_feature = None
        failure = runner.run_case(f"{self._planner.seed}/{state.case_number}", state.metrics)
        origin = self._create_api_origin(state)
        if executor.last_lost_feature:
            self._report_lost_feature(executor, *executor.last_lost_feature, state)
        sites, old_outcome = self._pop_sites(), executor.last_old_failure
        if failure and not executor.is_new_failure(*failure):
            old_outcome, failure = failure[1], None
        if old_outcome:
            cause = format_crash_site(old_outcome.error) if old_outcome.error else old_outcome.component
            state.metrics.increment(Metric.OLD_FAILURES, key=f"{target.pipeline_name}: {cause}")
        elif state.metrics.get_total(Metric.EXECUTIONS):
            self._record_sites(sites, state)
        if failure:
            start_seconds = self.get_cpu_seconds()
            if triage_result := self._regression_triager.triage_script(executor, *failure, origin):
                self._record_triage_result(triage_result, state)
            else:
                state.result.untriaged.append(
                    UntriagedFailure(f"{target.pipeline_name}: {target.key}", origin)
                )
            state.result.metrics.increment(Metric.TRIAGE_SECONDS, self.get_cpu_seconds() - start_seconds)
        self._record_cpu_time(state)

"""Triage of the failures that occur only on the head.

Both triagers run without the catalog, whose reproducer of an old bug would replace that of a new bug with its id.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

from qcross.campaign.pull_request.api_comparison import RegressionApiExecutor
from qcross.campaign.pull_request.confirmation import RegressionConfirmer
from qcross.campaign.pull_request.program_comparison import RegressionRunner
from qcross.campaign.pull_request.sites import SiteIndex
from qcross.cases.policy import Trigger
from qcross.execution.call_results import Execution
from qcross.execution.sdk_process import SdkProcessPool
from qcross.oracles.verdicts import FailureKind
from qcross.records.findings import Finding, Origin, SourceLocation
from qcross.runtime.api.messages import ApiScript, CheckOutcome
from qcross.runtime.protocol import Request
from qcross.triage.api_triager import ApiTriager, compute_api_id
from qcross.triage.confirmation import ScriptRunner
from qcross.triage.signatures import compute_signature
from qcross.triage.triager import Triager, TriageResult
from qcross.triage.variant_runner import BASE_TIMEOUT_SECONDS, VariantRunner

MAX_CHANGED_LOCATIONS = 3


class RegressionTriager:
    def __init__(
        self,
        processes: SdkProcessPool,
        base_processes: SdkProcessPool,
        script_runner: ScriptRunner,
        confirmer: RegressionConfirmer,
        site_indexes: dict[str, SiteIndex],
    ) -> None:
        self._processes, self._base_processes, self._script_runner = processes, base_processes, script_runner
        self._confirmer, self._site_indexes = confirmer, site_indexes
        self._triggers: dict[Trigger, None] = {}
        self._refutation_counts, self._deferral_counts = Counter[str](), Counter[str]()
        self._reset_triagers()

    def add_triggers(self, triggers: Iterable[Trigger]) -> None:
        self._triggers |= dict.fromkeys(triggers)
        self._triager.add_triggers(self._triggers)
        self._api_triager.add_triggers(self._triggers)

    def triage_execution(
        self, execution: Execution, origin: Origin, max_duplicate_count: float
    ) -> TriageResult | None:
        """Triage a failure that passed once on the base. Return None if it is left untriaged."""
        return self._triage_with_backoff(
            compute_signature(execution) or "",
            lambda: self._triager.triage_failure(execution, origin, max_duplicate_count=max_duplicate_count),
        )

    def triage_script(
        self, executor: RegressionApiExecutor, script: ApiScript, outcome: CheckOutcome, origin: Origin
    ) -> TriageResult | None:
        def triage_failure() -> TriageResult:
            result = self._api_triager.triage_failure(executor, script, outcome, origin)
            finding = result.finding
            # The base shows that guessed arguments were valid, or that an undocumented property held.
            # It does not show that the head may not start to reject some such arguments.
            is_rejection = outcome.is_deliberate and outcome.error and bool(script.unconfirmed_reason)
            if not (finding and finding.unconfirmed_reason and finding.failed_runs):
                return result
            if (is_rejection and not executor.rejects_all_arguments(script)) or not executor.holds_on_base(
                script
            ):
                return result
            variant_id = finding.variant.id if finding.variant else ""
            trigger = Trigger(result.id, executor.platform.api_pipeline_name, "", variant_id=variant_id)
            return TriageResult(result.id, replace(finding, unconfirmed_reason=""), trigger)

        return self._triage_with_backoff(compute_api_id(executor.platform, script, outcome), triage_failure)

    def _triage_with_backoff(
        self, key: str, triage: Callable[[], TriageResult | None]
    ) -> TriageResult | None:
        """After the n-th failure of `key` that proves not to be a regression, skip the next 2**n - 2."""
        if self._deferral_counts[key]:
            self._deferral_counts[key] -= 1
            return None
        if (result := triage()) is None:
            return None
        if result.finding:
            finding = self._confirmer.confirm_regression(result.finding)
            if finding.failed_runs and not finding.is_regression:
                self._refutation_counts[key] += 1
                self._deferral_counts[key] = 2 ** self._refutation_counts[key] - 2
                self._reset_triagers()  # Its trigger would claim the failures of a new bug.
                return TriageResult(result.id, finding)
            result = replace(result, finding=self._add_changed_locations(finding))
        self.add_triggers([result.trigger] if result.trigger else [])
        return result

    def _reset_triagers(self) -> None:
        def create_runner(processes: SdkProcessPool, kind: FailureKind) -> VariantRunner:
            return RegressionRunner(processes, self._base_processes, kind)

        script_runner = self._script_runner
        self._triager = Triager(
            self._processes, script_runner, use_catalog=False, create_runner=create_runner
        )
        self._api_triager = ApiTriager(script_runner, use_catalog=False)
        self.add_triggers([])

    def _add_changed_locations(self, finding: Finding) -> Finding:
        """Put first the changed statements that the reproducer runs, one for each function."""
        self._processes.pop_watched_lines()
        if finding.test_input.calls:
            runner = VariantRunner(self._processes, finding.failure_kind)
            runner.run(finding.test_input, timeout_seconds=BASE_TIMEOUT_SECONDS)
        else:
            request = Request(finding.script, reset_namespace=True)
            self._processes.get_api_process(finding.platform).run(request, BASE_TIMEOUT_SECONDS)
        locations: dict[tuple[str, str], SourceLocation] = {}
        traced_positions = {(item.file, item.line) for item in finding.locations}
        for name, lines in self._processes.pop_watched_lines().items():
            for function, statement in self._site_indexes[name].iter_statements(lines):
                # The tracer's line is preferred, and then the last one, which needs the most conditions.
                previous = locations.get(key := (function.file, function.name))
                if not (previous and (previous.file, previous.line) in traced_positions):
                    locations[key] = SourceLocation(*key, statement.line, statement.text, statement.line)
        ranked_keys = [(item.file, item.function.partition(".<locals>")[0]) for item in finding.locations]
        # If the reproducer runs much of a large change, only the tracer's ranking tells its functions apart.
        keys = [*ranked_keys, *locations] if len(locations) <= MAX_CHANGED_LOCATIONS else ranked_keys
        first_keys = [key for key in dict.fromkeys(keys) if key in locations][:MAX_CHANGED_LOCATIONS]
        others = (
            item for item, key in zip(finding.locations, ranked_keys, strict=True) if key not in first_keys
        )
        return replace(finding, locations=(*(locations[key] for key in first_keys), *others))

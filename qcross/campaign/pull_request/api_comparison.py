"""Executes API scripts on the head and on the base."""

import re
from collections.abc import Iterator

from qcross.campaign.api_cases import MAX_TIMEOUT_SECONDS, ApiCaseRunner
from qcross.campaign.pull_request.confirmation import MISSING_API_PATTERN
from qcross.campaign.pull_request.lost_features import lacks_feature
from qcross.campaign.pull_request.reruns import SCREENING_TEST
from qcross.cases.preset import Preset
from qcross.errors import HarnessError
from qcross.execution.api_executor import ApiExecutor
from qcross.execution.sdk_process import IMPORT_TIMEOUT_SECONDS, SdkProcessPool
from qcross.records.metrics import Metrics
from qcross.runtime.api.messages import ApiScript, CheckOutcome, PropertySummary
from qcross.runtime.protocol import Request

PROBE_SCRIPT_COUNT = 40
MIN_REJECTED_SCRIPT_COUNT = 10
_FAILURE_STATUSES = ("mismatch", "crash")
_UNINTENDED_ERROR_PATTERN = re.compile(
    r"(Assertion|Attribute|Index|Key|Name|Recursion|UnboundLocal|ZeroDivision)Error|PanicException|SIG\w+"
)
_ENVIRONMENTAL_ERRORS = ("CallTimeoutError", "MemoryError", "BlockedEffectError", "SIGKILL")


class RegressionApiExecutor(ApiExecutor):
    """Skips a script that also fails on the base, and fails a script that only the head rejects."""

    def __init__(self, processes: SdkProcessPool, base_processes: SdkProcessPool, platform_name: str) -> None:
        timeout_seconds = min(processes.timeout_seconds, MAX_TIMEOUT_SECONDS)
        super().__init__(processes.get_api_process(platform_name), timeout_seconds)
        self._base = ApiExecutor(base_processes.get_api_process(platform_name), timeout_seconds)
        self.last_old_failure: CheckOutcome | None = None
        """The head's outcome for the last script, if the base fails too."""
        self.last_lost_feature: tuple[ApiScript, CheckOutcome] | None = None
        """The last script and the head's outcome, if only the head lacks the feature that it checks."""

    def start_base(self) -> None:
        """Start the base's process now, so that no case is charged for the import."""
        self._base.process.run(Request("", reset_namespace=True), IMPORT_TIMEOUT_SECONDS)

    def execute_script(self, script: ApiScript) -> CheckOutcome:
        outcome = super().execute_script(script)
        self.last_old_failure = None
        is_reached = bool(self.process.reached_watched_lines)
        is_lost = is_reached and lacks_feature(script, outcome) and self._run_on_base(script).status == "pass"
        self.last_lost_feature = (script, outcome) if is_lost else None
        if outcome.status in _FAILURE_STATUSES and self._fails_on_base(script, outcome):
            self.last_old_failure = outcome
            return CheckOutcome("skip", "the base fails too")
        # A check itself raises if the head returns a value of another type or shape.
        error = outcome.error if outcome.status in ("skip", "harness error") else None
        is_rejected = error and error.type not in _ENVIRONMENTAL_ERRORS and error.failed_import is None
        if error and is_rejected and self._run_on_base(script).status == "pass":
            is_deliberate = not _UNINTENDED_ERROR_PATTERN.fullmatch(error.type)
            return CheckOutcome("crash", f"{error.type}: {error.message}", "", error, is_deliberate)
        return outcome

    def is_new_failure(self, script: ApiScript, outcome: CheckOutcome) -> bool:
        """Return whether the failure occurs only on the head, in a few reruns."""
        verdict = SCREENING_TEST.compare(
            lambda _: self.execute_script(script).status in _FAILURE_STATUSES,
            lambda _: self._fails_on_base(script, outcome),
        )
        return verdict != "shared"

    def holds_on_base(self, script: ApiScript) -> bool:
        """Return whether the base passes `script`, and has no mismatch in other scripts for its entry and property."""
        return self._run_on_base(script).status == "pass" and not any(
            self._run_on_base(probe).status == "mismatch" for probe in self._generate_probes(script)
        )

    def rejects_all_arguments(self, script: ApiScript) -> bool:
        """Return whether the head raises in every script that the base passes for this entry and property."""
        probes = {(probe.setup, probe.check_call): probe for probe in self._generate_probes(script)}.values()
        valid_probes = [probe for probe in probes if self._run_on_base(probe).status == "pass"]
        return len(valid_probes) >= MIN_REJECTED_SCRIPT_COUNT and all(
            self.execute_script(probe).status == "crash" for probe in valid_probes
        )

    def _generate_probes(self, script: ApiScript) -> Iterator[ApiScript]:
        seeds = (f"probe/{index}" for index in range(PROBE_SCRIPT_COUNT))
        probes = (self.generate_script(script.entry_name, script.property_name, seed, {}) for seed in seeds)
        return (probe for probe in probes if isinstance(probe, ApiScript))

    def _fails_on_base(self, script: ApiScript, outcome: CheckOutcome) -> bool:
        """A wrong result is new even if the base raises, as it does for a new entry."""
        base_outcome = self._run_on_base(script)
        if outcome.status == "mismatch":
            return base_outcome.status == "mismatch"
        base_error, head_type = base_outcome.error, outcome.error and outcome.error.type
        if base_error and MISSING_API_PATTERN.search(base_error.message):
            return base_error.message in outcome.message
        return base_outcome.status in _FAILURE_STATUSES or bool(base_error and base_error.type == head_type)

    def _run_on_base(self, script: ApiScript) -> CheckOutcome:
        try:
            return self._base.execute_script(script)
        except HarnessError as error:  # The check may use API that the base lacks.
            return CheckOutcome("harness error", str(error))


class AimedApiRunner(ApiCaseRunner):
    """Runs the entry and property in `target`, which the worker sets before each case."""

    executor: RegressionApiExecutor

    def __init__(
        self, processes: SdkProcessPool, base_processes: SdkProcessPool, platform_name: str, preset: Preset
    ) -> None:
        super().__init__(processes, platform_name, preset)
        self.executor = RegressionApiExecutor(processes, base_processes, platform_name)
        self.target = "", ""

    def start(self, metrics: Metrics) -> None:
        super().start(metrics)
        self.executor.start_base()

    def list_properties(self) -> list[PropertySummary]:
        return self._list_properties()

    def _select_target(self, seed: str) -> tuple[str, str]:
        return self.target

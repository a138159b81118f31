"""Selects, executes and triages a worker's API cases."""

import math
from collections import defaultdict
from fnmatch import fnmatchcase
from random import Random

from qcross.cases.preset import Preset
from qcross.errors import BadInput, HarnessError
from qcross.execution.api_executor import ApiExecutor
from qcross.execution.sdk_process import SdkProcessPool
from qcross.records.api_coverage import record_inventory
from qcross.records.metrics import Metric, Metrics
from qcross.runtime.api.messages import ApiScript, CheckOutcome, PropertySummary

API_RELATION = "api"
"""The name under which statistics list API cases among the relations."""
MAX_TIMEOUT_SECONDS = 4.0
MIN_CASE_SECONDS = 0.002
"""The least cost that is charged for a case, so that cheap discards cannot take most of the cases."""
FAILURE_COST_FACTOR = 4
"""A failing case is charged this many times its cost, which moves CPU time away from bugs that are already found."""
CANDIDATE_COUNT = 8


class ApiScheduler:
    """Divides CPU time among one platform's properties, and among the entries of each."""

    def __init__(self, properties: list[PropertySummary], *, is_adaptive: bool) -> None:
        self._properties, self._is_adaptive = properties, is_adaptive
        self._weights = [item.weight * math.sqrt(len(item.entry_names)) for item in properties]
        self._property_seconds = defaultdict[str, float](float)
        self._target_seconds = defaultdict[tuple[str, str], float](float)

    def select_target(self, rng: Random) -> tuple[str, str]:
        """Return an entry's name and a property's name. An adaptive choice takes the least used of a few."""
        count = CANDIDATE_COUNT if self._is_adaptive else 1
        if self._is_adaptive:
            pairs = zip(self._properties, self._weights, strict=True)
            selected = min(pairs, key=lambda pair: self._property_seconds[pair[0].name] / pair[1])[0]
        else:
            selected = rng.choices(self._properties, self._weights)[0]
        targets = [(name, selected.name) for name in rng.choices(selected.entry_names, k=count)]
        return min(targets, key=self._target_seconds.__getitem__)

    def record_cost(
        self, target: tuple[str, str], seconds: float, choice_count: int, *, has_failed: bool
    ) -> None:
        """A script with more choices comes from a larger space, so its entry is charged less and selected more."""
        seconds = max(seconds, MIN_CASE_SECONDS)
        self._property_seconds[target[1]] += seconds
        self._target_seconds[target] += (
            seconds * (FAILURE_COST_FACTOR if has_failed else 1) / (1 + choice_count)
        )


class ApiCaseRunner:
    def __init__(self, processes: SdkProcessPool, platform_name: str, preset: Preset) -> None:
        timeout_seconds = min(processes.timeout_seconds, MAX_TIMEOUT_SECONDS)
        self.executor = ApiExecutor(processes.get_api_process(platform_name), timeout_seconds)
        self._preset = preset
        self._scheduler: ApiScheduler | None = None

    def _list_properties(self) -> list[PropertySummary]:
        """Return the properties that apply to the preset's `api_entries`, with only those entries."""
        patterns, properties = self._preset.api_entries or ["*"], []
        for summary in self.executor.inventory.properties:
            names = [
                name for name in summary.entry_names if any(fnmatchcase(name, item) for item in patterns)
            ]
            properties += [summary._replace(entry_names=names)] if names else []
        if not properties:
            platform_name = self.executor.platform.name
            raise BadInput(
                f"api_entries = {patterns} matches nothing in {platform_name} that can be checked."
            )
        return properties

    def start(self, metrics: Metrics) -> None:
        """Start the process and record the inventory, unless that is done."""
        if self._scheduler is None:
            record_inventory(metrics, self.executor.platform.name, self.executor.inventory.entries)
            self._scheduler = ApiScheduler(self._list_properties(), is_adaptive=self._preset.adaptive)

    def _select_target(self, seed: str) -> tuple[str, str]:
        assert self._scheduler is not None
        # The planner drew the pipeline from `seed`. Reusing it would repeat that draw as the first choice here.
        return self._scheduler.select_target(Random(f"{seed}/target"))

    def run_case(self, seed: str, metrics: Metrics) -> tuple[ApiScript, CheckOutcome] | None:
        """Run one script, and return it with its outcome if it failed."""
        platform_name, process = self.executor.platform.name, self.executor.process
        assert self._scheduler is not None
        target, start_seconds = self._select_target(seed), process.cpu_seconds
        script, outcome = None, None
        try:
            script = self.executor.generate_script(*target, f"{seed}/script", {})
            outcome = (
                CheckOutcome("skip", script)
                if isinstance(script, str)
                else self.executor.execute_script(script)
            )
        finally:
            has_failed = outcome is None or outcome.status not in ("pass", "skip")
            choice_count = len(script.choices) if isinstance(script, ApiScript) else 0
            seconds = process.cpu_seconds - start_seconds
            self._scheduler.record_cost(target, seconds, choice_count, has_failed=has_failed)
        if isinstance(script, str) or outcome.status == "skip":
            metrics.increment(Metric.SKIPS, platform=platform_name, key=API_RELATION)
            metrics.increment(Metric.SKIP_REASONS, platform=platform_name, key=f"api: {outcome.message}")
            return None
        if outcome.status == "harness error":
            error = HarnessError(f"The {target[1]} check of {target[0]}: {outcome.message.splitlines()[-1]}")
            error.add_note(f"{script.setup}\n{script.check_call}\n{outcome.message}")
            raise error
        metrics.increment(Metric.EXECUTIONS, platform=platform_name)
        metrics.increment(Metric.RUNS, platform=platform_name, key=API_RELATION)
        metrics.increment(Metric.FAILURES, has_failed, platform=platform_name, key=API_RELATION)
        for entry_name in script.covered_entry_names:
            metrics.increment(Metric.API_CHECKS, platform=platform_name, key=entry_name)
        return (script, outcome) if has_failed else None

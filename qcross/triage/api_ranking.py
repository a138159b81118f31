"""Ranks an API case's finding by retrying it with docstring examples and ordinary choices. See docs/ranking.md."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from qcross.execution.api_executor import ApiExecutor
from qcross.records.findings import Finding
from qcross.records.input_prerequisites import sum_rarities
from qcross.records.priorities import Exposure, assign_priority, compute_script_exposure
from qcross.runtime.api.choices import ChoiceRecord
from qcross.runtime.api.messages import ApiScript, CheckOutcome
from qcross.triage.ranking import estimate_on_error, start_cpu_budget

MAX_EXAMPLES = 3
NEIGHBOR_SEED_COUNT = 4
MAX_NEIGHBORS = 40
"""The number of neighbors that are generated. Only the more ordinary ones are executed."""
MAX_CRASH_NEIGHBORS = 6


@estimate_on_error
def rank_api_finding(
    finding: Finding,
    /,
    executor: ApiExecutor,
    script: ApiScript,
    is_same_failure: Callable[[ApiScript, CheckOutcome], bool],
    confirm_variant: Callable[[ApiScript, CheckOutcome], Finding],
) -> Finding:
    """Return `finding` with its priority, and with the most ordinary reproducer of the reduced `script`."""
    experiment = _Experiment(executor, script)
    exposure = experiment.compute_exposure(script)
    for variant, variant_exposure in experiment.iter_ordinary_variants(exposure):
        if is_same_failure(variant, outcome := executor.execute_script(variant)):
            confirmed = (
                finding if _get_source(variant) == _get_source(script) else confirm_variant(variant, outcome)
            )
            if not confirmed.unconfirmed_reason:
                finding, exposure = confirmed, variant_exposure
                break
    has_silent_variant = finding.kind == "crash" and experiment.has_silent_variant()
    silent_variant = "with one argument changed" if has_silent_variant else ""
    return assign_priority(finding, replace(exposure, is_retried=True, silent_variant=silent_variant))


def iter_neighbors(executor: ApiExecutor, script: ApiScript) -> Iterator[ApiScript]:
    """Yield the scripts that differ from `script` in one choice, within the CPU budget of one experiment."""
    experiment = _Experiment(executor, script)
    yield from experiment.iter_neighbors(experiment.start_budget())


class _Experiment:
    def __init__(self, executor: ApiExecutor, script: ApiScript) -> None:
        self._executor, self._script = executor, script
        self._default_script = self._generate_script({})

    def compute_exposure(self, script: ApiScript, baseline: ApiScript | None = None) -> Exposure:
        baseline, usage = baseline or self._default_script, self._executor.platform.usage
        baseline_source = _get_source(baseline) if baseline else None
        return compute_script_exposure(
            _get_source(script), script.entry_name, script.property_name, usage, baseline_source
        )

    def iter_ordinary_variants(self, exposure: Exposure) -> Iterator[tuple[ApiScript, Exposure]]:
        """Yield scripts with the docstring's examples, and then neighbors, that are more ordinary than `exposure`."""
        has_time_left, rarity = self.start_budget(), sum_rarities(exposure.prerequisites)
        for example in self._script.example_choices[:MAX_EXAMPLES]:
            # The example's own arguments are ordinary by definition, so it is the baseline.
            variant, baseline = (
                self._generate_script(self._script.choices | example),
                self._generate_script(example),
            )
            if variant and baseline and has_time_left():
                variant_exposure = self.compute_exposure(variant, baseline)
                variant_rarity = sum_rarities(variant_exposure.prerequisites)
                if variant_rarity < rarity or not variant_rarity:
                    yield (
                        variant,
                        replace(variant_exposure, is_documented_example=True),
                    )
        for variant in self.iter_neighbors(has_time_left) if rarity else ():
            if (variant_exposure := self.compute_exposure(variant)).rarity < exposure.rarity:
                yield variant, variant_exposure

    def has_silent_variant(self) -> bool:
        """Return whether a neighbor that is at least as ordinary gives a wrong result instead of raising."""
        rarity = self.compute_exposure(self._script).rarity
        neighbors = self.iter_neighbors(self.start_budget())
        neighbors = (variant for variant in neighbors if self.compute_exposure(variant).rarity <= rarity)
        outcomes = map(self._executor.execute_script, islice(neighbors, MAX_CRASH_NEIGHBORS))
        return any(outcome.status == "mismatch" for outcome in outcomes)

    def iter_neighbors(self, has_time_left: Callable[[], bool]) -> Iterator[ApiScript]:
        """Yield the distinct scripts that differ from the reduced one in one choice."""
        choices, sources = self._script.choices, {_get_source(self._script)}
        for path, index in islice(self._iter_edits(), MAX_NEIGHBORS):
            if not has_time_left():
                return
            variant = self._generate_script(choices | {path: index})
            if variant and _get_source(variant) not in sources:
                sources.add(_get_source(variant))
                yield variant

    def _iter_edits(self) -> Iterator[tuple[str, int]]:
        """Yield other values of choices. A record omits the choices of 0, so random completions reveal their paths."""
        choices = self._script.choices
        yield from ((path, index + 1) for path, index in choices.items())
        edits = set(choices.items())
        for seed in range(NEIGHBOR_SEED_COUNT):
            completion = self._generate_script(choices, str(seed))
            new_edits = (
                [edit for edit in completion.choices.items() if edit not in edits] if completion else []
            )
            edits.update(new_edits)
            yield from new_edits[: MAX_NEIGHBORS // NEIGHBOR_SEED_COUNT]

    def _generate_script(self, choices: ChoiceRecord, seed: str | None = None) -> ApiScript | None:
        """Return None if `choices` give no script or, without `seed`, one with a guessed argument."""
        script = self._executor.generate_script(
            self._script.entry_name, self._script.property_name, seed, choices
        )
        return None if isinstance(script, str) or (script.unconfirmed_reason and seed is None) else script

    def start_budget(self) -> Callable[[], bool]:
        return start_cpu_budget(lambda: self._executor.process.cpu_seconds)


def _get_source(script: ApiScript) -> str:
    return f"{script.setup}\n{script.check_call}"

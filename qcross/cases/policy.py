"""The scheduling policy. A case is a function of the seed, the case number and the policy."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from random import Random

from qcross.cases.identifiers import SdkIdentifiers

SAMPLED = "sampled"
"""The pipeline name of cases that run a source and a follow-up on several platforms and compare samples."""

AVOIDANCE_PROBABILITY = 0.93
"""The probability that a case avoids a trigger. The other cases can find bugs that overlap with it."""
SETUP_AVOIDANCE_PROBABILITY = 0.5
"""The avoidance probability for build and preparation steps. It is lower because most cases run them."""


@dataclass(frozen=True)
class Trigger:
    """The conditions under which a known bug occurs."""

    finding: str
    step: str
    """The step's qualified name, formatted as "platform/step"."""
    signature: str
    needs: tuple[frozenset[str], ...] = ()
    """The program must have a feature from each of these sets."""
    options: tuple[str, ...] = ()
    """These options must have non-default values."""
    after: tuple[str, ...] = ()
    """These steps must run first, because the bug depends on their output."""
    variant_id: str = ""
    """The variant of the finding from which the trigger was computed."""

    def matches_features(self, features: frozenset[str]) -> bool:
        return all(feature_set & features for feature_set in self.needs)


@dataclass(frozen=True)
class Policy:
    weights: dict[str, float] = field(default_factory=lambda: {SAMPLED: 1.0})
    """The sampling weight of each pipeline."""
    triggers: tuple[Trigger, ...] = ()
    releases: dict[str, str] = field(default_factory=dict)
    """The installed version of each package, so that cases use only the features that it has."""
    secondary_run_rates: dict[str, dict[str, float]] = field(default_factory=dict)
    """By platform and pipeline, the probability of attempting a secondary run in another pipeline's case."""
    avoided_bug_ids: frozenset[str] = frozenset()
    """The catalog's bugs whose triggers the planner avoids."""
    identifiers: dict[str, SdkIdentifiers] = field(default_factory=dict)
    """By platform, the identifiers of the installed SDK, with which focused cases name gates, registers and symbols."""

    def sample_pipeline(self, rng: Random) -> str:
        return rng.choices(self._pipeline_names, cum_weights=self._cumulative_weights)[0]

    def sample_secondary_pipelines(self, platform: str, rng: Random) -> list[str]:
        rates = self.secondary_run_rates.get(platform, {})
        return [pipeline_name for pipeline_name, probability in rates.items() if rng.random() < probability]

    def get_triggers(self, step_name: str) -> list[Trigger]:
        """Return the triggers of `step_name` that need no preceding step."""
        return self._triggers_by_step.get(step_name, [])

    @cached_property
    def _pipeline_names(self) -> list[str]:
        return list(self.weights)

    @cached_property
    def _cumulative_weights(self) -> list[float]:
        return list(accumulate(self.weights.values()))

    @cached_property
    def _triggers_by_step(self) -> dict[str, list[Trigger]]:
        triggers_by_step: dict[str, list[Trigger]] = {}
        for trigger in self.triggers:
            if not trigger.after:
                triggers_by_step.setdefault(trigger.step, []).append(trigger)
        return triggers_by_step

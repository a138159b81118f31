"""Avoiding the catalog's triggers in planning. `avoidance.py` handles the triggers that a campaign learns."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache
from random import Random

from qcross.cases.case import Case, Run
from qcross.platforms import Platform
from qcross.platforms.known_bugs import BugTrigger, load_catalog

MAX_RETRIES = 12
COSTLY_BUG_FRACTION = 0.95
"""An `avoid` above this marks a hang or an abort, which an adaptive campaign avoids even before it has found it."""


def get_avoided_bug_ids(
    platforms: Iterable[Platform], versions: Mapping[str, str], min_fraction: float = 0.0
) -> frozenset[str]:
    """Return the ids of the bugs that list the release in `versions` and have an `avoid` above `min_fraction`."""
    return frozenset(
        bug.id
        for catalog in map(load_catalog, platforms)
        for bug in catalog.bugs
        if any(trigger.avoid > min_fraction for trigger in bug.triggers)
        and catalog.is_listed_version(bug, versions)
    )


class TriggerFilter:
    """The triggers that one case avoids: each one of `bug_ids` with the probability in its `avoid`."""

    def __init__(self, bug_ids: frozenset[str], case_seed: str) -> None:
        self._bug_ids = bug_ids
        self._threshold = Random(f"{case_seed}/catalog").random() if bug_ids else 1.0

    def is_avoided(self, run: Run) -> bool:
        return bool(self._bug_ids) and any(
            bug_id in self._bug_ids
            and trigger.avoid > self._threshold
            and trigger.matches_input(
                test_input.program, call.step, test_input.calls[0].options | call.options
            )
            for test_input in run.inputs
            for call in test_input.calls
            for bug_id, trigger in _get_avoided_triggers(call.platform, call.step_name)
        )

    def plan_case(self, generate_case: Callable[[], Case | None]) -> Case | None:
        """Call `generate_case` until no run is avoided, or `MAX_RETRIES` times. Drop avoided secondary runs."""
        for _ in range(MAX_RETRIES + 1):
            if (case := generate_case()) is None:
                return None
            if not any(map(self.is_avoided, case.runs)):
                break
        assert case
        avoided_names = [name for name, run in case.secondary_runs.items() if run and self.is_avoided(run)]
        return replace(case, secondary_runs={**case.secondary_runs, **dict.fromkeys(avoided_names)})


@cache
def _get_avoided_triggers(platform: Platform, step_name: str) -> list[tuple[str, BugTrigger]]:
    triggers = load_catalog(platform).iter_triggers(step_name)
    return [(bug.id, trigger) for bug, trigger in triggers if trigger.avoid]

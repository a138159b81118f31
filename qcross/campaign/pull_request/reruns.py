"""A sequential test that tells a difference between two installations from a flaky failure of both."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

type RerunVerdict = Literal["exclusive", "shared", "too rare"]

_SEED_PATTERN = re.compile(
    r"(\b(?:\w*seed\w*|random_state|prng|rng)\s*=\s*|\b(?:default_rng|RandomState|Random|seed)\()(\d+)\b(?!\.)"
)


@dataclass(frozen=True)
class RerunTest:
    """If both sides fail equally often, `compare` returns "exclusive" with a probability of at most
    `(1 + control_run_count) ** -failure_count`, whatever the failure rate is.
    """

    failure_count: int
    """The number of failures that the subject needs."""
    control_run_count: int
    """The number of runs of the control for each run of the subject."""
    max_subject_run_count: int

    def compare(
        self, fails_on_subject: Callable[[int], bool], fails_on_control: Callable[[int], bool]
    ) -> RerunVerdict:
        """Return whether only the subject fails. Each predicate receives the index of its run."""
        failure_count = 0
        for index in range(self.max_subject_run_count):
            control_indices = range(index * self.control_run_count, (index + 1) * self.control_run_count)
            if any(map(fails_on_control, control_indices)):
                return "shared"
            failure_count += fails_on_subject(index)
            if failure_count == self.failure_count:
                return "exclusive"
        return "too rare"


SCREENING_TEST = RerunTest(2, 3, 12)
CONFIRMATION_TEST = RerunTest(7, 3, 60)
HANG_CONFIRMATION_TEST = RerunTest(2, 40, 2)
"""Each failure of a hang takes a full timeout, so the control runs more often."""


def reseed_script(script: str, offset: int) -> str:
    """Add `offset` to each literal seed. A change may only shift which seeds trigger an old bug."""
    return _SEED_PATTERN.sub(lambda match: f"{match[1]}{int(match[2]) + offset}", script)

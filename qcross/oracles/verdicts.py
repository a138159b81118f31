from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from qcross.runtime.protocol import SdkError

FailureCategory = Literal["divergence", "crash", "timeout"]


class FailureKind(StrEnum):
    """The values, such as "broken promise", are frozen by the results format and hashed into finding ids."""

    WRONG_RESULT = "wrong result"
    WRONG_SAMPLES = "wrong samples"
    INVALID_OUTPUT = "invalid output"
    POSTCONDITION = "broken promise"
    PHASE = "global phase only"
    CRASH = "crash"
    HANG = "hang"

    @property
    def category(self) -> FailureCategory:
        if self is FailureKind.CRASH:
            return "crash"
        return "timeout" if self is FailureKind.HANG else "divergence"


@dataclass(frozen=True)
class Failure:
    """A violation of a step's contract, not yet confirmed by triage."""

    kind: FailureKind
    message: str
    error: SdkError | None = None


@dataclass(frozen=True)
class Skip:
    """An unmet precondition or a documented SDK error."""

    reason: str

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from qcross.cases import Call
from qcross.oracles.verdicts import Failure, FailureKind, Skip

TRANSLATION_ROW = "translation"
"""The row in which each platform runs the translated script."""
IMPORTER_ROW = "importer"
"""The row in which each platform's importers read the file's text."""
ORIGINAL_ROW = "original"
"""The row in which the source's SDK simulates the original circuit object."""

type Outcome = Literal["agrees", "disagrees", "skipped", "harness error"]


@dataclass(frozen=True)
class Check:
    relation: str
    platform: str
    outcome: Outcome = "agrees"
    step: str = ""
    """The last executed call, as "platform/step". In a disagreement, it is the failing call."""
    detail: str = ""
    values: Mapping[str, float] = field(default_factory=dict)
    """The symbol values at which the check failed."""
    fault_key: Hashable = None
    """The deduplication key: equal for disagreements caused by the same fault."""

    @property
    def has_failed(self) -> bool:
        return self.outcome in ("disagrees", "harness error")


def apply_verdict(check: Check, verdict: Failure | Skip | None, call: Call) -> Check:
    """Return `check` with the outcome of `verdict`, the result of `call`."""
    if verdict is None:
        return check
    if isinstance(verdict, Skip):
        return replace(check, outcome="skipped", detail=verdict.reason)
    if verdict.kind is FailureKind.HANG:  # A user's circuit may be large, so a timeout does not imply a hang.
        return replace(check, outcome="skipped", detail=f"{call.name} exceeds the timeout")
    check, platform = replace(check, outcome="disagrees"), call.platform_name
    if verdict.error:
        # An SDK may log the cause, and later raise only that a result is missing.
        error_text = verdict.error.log or verdict.message
        return replace(check, detail=f"crash: {error_text}", fault_key=(platform, error_text))
    # A reader is checked together with the preceding writer, and either may cause the failure.
    fault_key = platform, call.step.component or call.step_name, check.step.rpartition(" > ")[0]
    return replace(check, detail=f"{verdict.kind}: {verdict.message}", fault_key=fault_key)


def merge_checks(results: Iterable[tuple[Mapping[str, float], Iterable[Check]]]) -> Iterator[Check]:
    """Reduce the checks at each set of symbol values to one per step: a failure, else a pass, else a skip.

    Each disagreement after the first with the same `fault_key` becomes a skip.
    """
    merged_checks: dict[tuple[str, str, str], Check] = {}
    for values, checks in results:
        for check in checks:
            key = check.relation, check.platform, check.step
            last_check = merged_checks.get(key)
            if last_check is None or (not last_check.has_failed and check.outcome != "skipped"):
                merged_checks[key] = replace(check, values=values) if check.has_failed else check
    first_checks: dict[Hashable, Check] = {}
    for check in merged_checks.values():
        first_check = check if check.fault_key is None else first_checks.setdefault(check.fault_key, check)
        if first_check is check:
            yield check
        else:
            message = f"same fault as {first_check.step} ({first_check.relation})"
            yield replace(check, outcome="skipped", detail=message)

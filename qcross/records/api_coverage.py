"""The API inventory and its check counts, stored as metrics so that results directories merge."""

from collections.abc import Iterable
from dataclasses import dataclass

from qcross.records.metrics import Metric, Metrics
from qcross.runtime.api.messages import EntrySummary


@dataclass(frozen=True)
class ApiEntryStatus:
    name: str
    kind: str
    check_count: int
    """The number of checks that passed or failed. The entry is exercised if there is one."""
    exclusion_reason: str


def record_inventory(metrics: Metrics, platform: str, entries: Iterable[EntrySummary]) -> None:
    for entry in entries:
        metrics.increment(Metric.API_ENTRIES, platform=platform, key="\t".join(entry))


def summarize_api_coverage(metrics: Metrics) -> dict[str, list[ApiEntryStatus]]:
    """Return the inventory of each platform that ran API cases, sorted by name."""
    statuses: dict[str, dict[str, ApiEntryStatus]] = {}
    for platform, key in metrics.get_breakdown(Metric.API_ENTRIES):
        name, _, details = key.partition("\t")
        kind, _, exclusion_reason = details.partition("\t")
        check_count = int(metrics.get_value(Metric.API_CHECKS, platform=platform, key=name))
        statuses.setdefault(platform, {})[name] = ApiEntryStatus(name, kind, check_count, exclusion_reason)
    return {platform: list(statuses_by_name.values()) for platform, statuses_by_name in statuses.items()}

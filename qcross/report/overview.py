from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from qcross.cases import plugins
from qcross.cases.pipelines import list_missing_services
from qcross.platforms.services import format_enable_hint
from qcross.records.metrics import Metric, Metrics
from qcross.records.results import ErrorGroup
from qcross.store import Campaign, FindingEntry, ResultsStore


class RelationCounts(NamedTuple):
    """The counts of one relation on one platform. `runs` includes `failures` but not `skips`."""

    runs: int
    skips: int
    failures: int


@dataclass(frozen=True)
class CampaignOverview:
    campaign: Campaign
    metrics: Metrics
    findings: list[FindingEntry]
    suspects: list[FindingEntry]
    untriaged: list[ErrorGroup]
    harness_errors: list[ErrorGroup]

    @classmethod
    def from_store(cls, store: ResultsStore) -> Self:
        findings, suspects = store.list_entries(), store.list_entries(suspects=True)
        untriaged_groups, errors = (
            store.list_error_groups("untriaged"),
            store.list_error_groups("harness_errors"),
        )
        return cls(store.get_campaign(), store.get_metrics(), findings, suspects, untriaged_groups, errors)

    @property
    def untriaged_count(self) -> int:
        return sum(group.count for group in self.untriaged)

    @property
    def harness_error_count(self) -> int:
        return sum(group.count for group in self.harness_errors)

    @cached_property
    def relation_counts(self) -> dict[tuple[str, str], RelationCounts]:
        """The counts of each (platform, relation) pair that has any."""
        tables = list(map(self.metrics.get_breakdown, (Metric.RUNS, Metric.SKIPS, Metric.FAILURES)))
        keys = sorted({key for table in tables for key in table})
        return {key: RelationCounts(*(int(table.get(key, 0)) for table in tables)) for key in keys}

    def describe_untested_relation(self, platform: str, relation: str) -> str:
        """Return the label for a pair that is absent from `relation_counts`."""
        platforms, relations = plugins.load_platforms(), plugins.load_relations()
        services = self.campaign.settings.services
        if platform in platforms and relation in relations:  # The campaign may have used other plug-ins.
            for name in list_missing_services(platforms[platform], relations[relation], [platform], services):
                return f"skipped: {format_enable_hint(name)}"
        return "not tried"

    @property
    def skip_reasons(self) -> list[tuple[tuple[str, str], int]]:
        """Each (platform, reason) pair with its count, most frequent first."""
        counts = self.metrics.get_breakdown(Metric.SKIP_REASONS)
        return Counter({key: int(shot_count) for key, shot_count in counts.items()}).most_common()

"""What a campaign with `--base` has established about the change."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from qcross.cases import plugins
from qcross.records.api_coverage import summarize_api_coverage
from qcross.records.catalog import load_catalog_entries
from qcross.records.changes import (
    OLD_FAILURE_REASON,
    OUTPUT_SITE,
    ChangedFunction,
    ChangedStatement,
    SourceChanges,
    format_entry_site,
    format_statement_site,
)
from qcross.records.metrics import Metric, Metrics
from qcross.records.results import Campaign, FindingEntry
from qcross.store.database import ErrorTable, ResultsStore


class StatementCoverage(NamedTuple):
    path: str
    """The file's path in the repository."""
    function: ChangedFunction
    statement: ChangedStatement
    case_count: int
    """The cases that ran the statement, and either passed or failed only on the head."""


@dataclass(frozen=True)
class ChangeReview:
    campaign: Campaign
    changes: dict[str, SourceChanges]
    metrics: Metrics
    regressions: list[FindingEntry]
    suspects: list[FindingEntry]
    """The failures that were seen only on the head, but are not confirmed."""
    errors: dict[ErrorTable, list[str]]

    @classmethod
    def from_store(cls, store: ResultsStore) -> Self:
        campaign = store.get_campaign()
        assert campaign.settings.pull_request
        suspects = store.list_entries(suspects=True)
        tables: tuple[ErrorTable, ...] = ("untriaged", "harness_errors")
        return cls(
            campaign,
            campaign.settings.pull_request.changes,
            store.get_metrics(),
            [entry for entry in store.list_entries() if entry.finding.is_regression],
            [entry for entry in suspects if entry.finding.unconfirmed_reason != OLD_FAILURE_REASON],
            {table: [group.description for group in store.list_error_groups(table)] for table in tables},
        )

    def iter_statements(self) -> Iterator[StatementCoverage]:
        for changes in self.changes.values():
            for function in changes.functions:
                for statement in function.statements:
                    count = self.metrics.get_value(
                        Metric.SITE_CASES, key=format_statement_site(function, statement)
                    )
                    yield StatementCoverage(
                        changes.get_repository_path(function.file), function, statement, int(count)
                    )

    def count_function_cases(self, function: ChangedFunction) -> int:
        return int(self.metrics.get_value(Metric.SITE_CASES, key=format_entry_site(function)))

    def get_targets_by_site(self) -> dict[str, Counter[str]]:
        """Return how often the cases of each pipeline or API entry reached each site."""
        targets: dict[str, Counter[str]] = {}
        for (_, key), count in self.metrics.get_breakdown(Metric.TARGET_HITS).items():
            target, _, site = key.partition("\t")
            targets.setdefault(site, Counter())[target] = int(count)
        return targets

    def list_untested_new_names(self) -> list[str]:
        """Return the new public classes and functions that no API case checked and no other case entered."""
        statuses = (status for items in summarize_api_coverage(self.metrics).values() for status in items)
        tested_names = {status.name.rpartition(".")[2] for status in statuses if status.check_count}
        functions = (function for changes in self.changes.values() for function in changes.functions)
        tested_names |= {item.name.partition(".")[0] for item in functions if self.count_function_cases(item)}
        return [
            name
            for changes in self.changes.values()
            for name in changes.new_names
            if name not in tested_names
        ]

    @property
    def output_differences(self) -> Counter[str]:
        """By pipeline, the cases that did not fail, but whose output differs from the base's."""
        return self.get_targets_by_site().get(OUTPUT_SITE, Counter())

    @property
    def old_failures(self) -> Counter[str]:
        counts = self.metrics.get_breakdown(Metric.OLD_FAILURES)
        return Counter({signature: int(count) for (_, signature), count in counts.items()})

    @property
    def fixed_bugs(self) -> dict[str, str]:
        """The title of each catalogued bug that only the base has, by id."""
        platforms = plugins.load_platforms()
        return {
            bug_id: entry.title
            for platform, bug_id in self.metrics.get_breakdown(Metric.FIXED_BUGS)
            if platform in platforms and (entry := load_catalog_entries(platforms[platform]).get(bug_id))
        }

    def summarize(self) -> dict[str, Any]:
        return {
            "regressions": [entry.finding.id for entry in self.regressions],
            "suspects": [entry.finding.id for entry in self.suspects],
            "fixed": list(self.fixed_bugs),
            "old_failures": dict(self.old_failures),
            "output_differences": dict(self.output_differences),
            "changed_lines": [
                {"file": item.function.file, "line": item.statement.line, "cases": item.case_count}
                for item in self.iter_statements()
            ],
        }

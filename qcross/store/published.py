"""Read-only access to a published collection, for the commands that otherwise open a results directory."""

from dataclasses import replace
from pathlib import Path
from typing import Self

from qcross.records.catalog import apply_catalog
from qcross.records.results import FindingEntry
from qcross.store.collection import FindingCollection
from qcross.store.database import ResultsStore
from qcross.store.selection import select_entry


class PublishedDirectory:
    is_writable = False

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        # The directory's own titles take precedence over the catalog's. It records no hits.
        self._entries = [
            replace(apply_catalog(entry), finding=entry.finding, hit_count=0)
            for entry in FindingCollection(directory).list_entries()
        ]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """No file stays open."""

    def list_entries(self, *, suspects: bool = False) -> list[FindingEntry]:
        return [entry for entry in self._entries if bool(entry.finding.unconfirmed_reason) == suspects]

    def get_entry(self, finding_id: str) -> FindingEntry:
        def list_matches(prefix: str) -> list[FindingEntry]:
            return [entry for entry in self._entries if entry.finding.id.startswith(prefix)]

        return select_entry(finding_id, list_matches, self.directory)


type FindingSource = ResultsStore | PublishedDirectory


def list_related_entries(source: FindingSource, entry: FindingEntry) -> list[FindingEntry]:
    other_entries = source.list_entries() if entry.related_ids else []
    return [other_entry for other_entry in other_entries if other_entry.finding.id in entry.related_ids]

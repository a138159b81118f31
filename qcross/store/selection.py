"""Selection of finding entries by id prefix, or by the filters of `qcross findings`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from qcross.errors import BadInput
from qcross.records.results import FindingEntry


def select_entry(
    finding_id: str, list_matches: Callable[[str], list[FindingEntry]], directory: Path
) -> FindingEntry:
    """Return the only entry that `list_matches` returns for the prefix `finding_id`, or raise BadInput."""
    if not (prefix := finding_id.strip().lower()):
        raise BadInput(f"The finding id {finding_id!r} is empty. `qcross findings` lists the ids.")
    entries = list_matches(prefix)
    # A prefix of a parent id also matches its variants.
    if len({entry.finding.parent_id for entry in entries}) == 1:
        entries = [entry for entry in entries if entry.finding.id == entry.finding.parent_id] or entries
    if len(entries) > 1:
        matching_ids = " and ".join(entry.finding.id for entry in entries)
        raise BadInput(f"The id {finding_id!r} is ambiguous: it matches {matching_ids}.")
    if not entries:
        raise BadInput(f"{directory} has no finding {finding_id!r}. `qcross findings` lists them.")
    return entries[0]


@dataclass(frozen=True)
class EntryFilter:
    """Conditions that an entry must all satisfy. An empty set accepts any value."""

    platforms: frozenset[str] = frozenset()
    priorities: frozenset[str] = frozenset()
    is_novel_only: bool = False

    @property
    def is_active(self) -> bool:
        return self != EntryFilter()

    def select_entries(self, entries: Iterable[FindingEntry]) -> list[FindingEntry]:
        return [
            entry
            for entry in entries
            if (not self.platforms or entry.finding.platform in self.platforms)
            and (not self.priorities or entry.finding.priority in self.priorities)
            and (not self.is_novel_only or entry.is_novel)
        ]

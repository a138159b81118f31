"""The reviewed text, status and published record of each bug in the catalog.

A platform's `catalog_package` holds `known_bugs.toml`, and may hold the two files that `qcross publish` writes for it.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

from packaging.specifiers import SpecifierSet
from pydantic import TypeAdapter

from qcross.cases import plugins
from qcross.platforms import Platform
from qcross.platforms.known_bugs import load_catalog
from qcross.records.findings import Finding
from qcross.records.priorities import estimate_priority
from qcross.records.results import FindingEntry, Mark, ReviewStatus

REVIEW_FILENAME, RECORDS_FILENAME = "review.json", "records.jsonl"

_FINDING_ADAPTER = TypeAdapter(Finding)


@dataclass(frozen=True)
class CatalogEntry:
    title: str
    note: str
    """The cause in the SDK's source."""
    status: str
    """"unreviewed", or a value of ReviewStatus."""
    reference: str = ""
    """A report's URL, or the id of the finding that this one duplicates."""
    fixed_in: str = ""
    """The first release without the bug."""

    def is_fixed_release(self, finding: Finding) -> bool:
        """Return whether `finding` was observed on `fixed_in` or a later release."""
        version = finding.versions.get(finding.upstream_project.package, "")
        return bool(self.fixed_in) and SpecifierSet(f">={self.fixed_in}").contains(version, prereleases=True)

    def format_status(self) -> str:
        status = f"{self.status} {self.reference}".strip()
        return f"{status}; fixed in {self.fixed_in}" if self.fixed_in else status


def _read_shipped_file(platform: Platform, filename: str) -> str:
    path = files(platform.catalog_package) / filename if platform.catalog_package else None
    return path.read_text("utf-8-sig") if path and path.is_file() else ""


@cache
def load_catalog_entries(platform: Platform) -> dict[str, CatalogEntry]:
    """Return the entries of `known_bugs.toml` and the reviews, by id. A review's title and notes take precedence."""
    entries = {
        bug.id: CatalogEntry(bug.title, bug.note, bug.status, bug.url, bug.fixed_in)
        for bug in load_catalog(platform).bugs
    }
    marks = TypeAdapter(dict[str, Mark]).validate_json(_read_shipped_file(platform, REVIEW_FILENAME) or "{}")
    for finding_id, mark in marks.items():
        if mark.status is ReviewStatus.NEW:
            continue
        entry = entries.get(finding_id, CatalogEntry("", "", ""))
        entry = replace(entry, title=mark.title or entry.title, note="\n".join(mark.notes) or entry.note)
        if not entry.reference:
            entry = replace(entry, status=mark.status.value, reference=mark.reference)
        entries[finding_id] = entry
    return entries


def iter_reported_entries() -> Iterator[tuple[str, CatalogEntry]]:
    """Yield the id and entry of each bug that has an upstream report."""
    for platform in plugins.load_platforms().values():
        for finding_id, entry in load_catalog_entries(platform).items():
            if entry.status == ReviewStatus.REPORTED:
                yield finding_id, entry


@cache
def _index_records(platform: Platform) -> dict[str, str]:
    lines = _read_shipped_file(platform, RECORDS_FILENAME).split("\n")
    return {json.loads(line)["id"]: line for line in lines if line.strip()}


@cache
def load_published_finding(platform_name: str, finding_id: str) -> Finding | None:
    record_json = _index_records(plugins.load_platforms()[platform_name]).get(finding_id)
    if record_json is None:
        return None
    finding = _FINDING_ADAPTER.validate_json(record_json)
    return finding if finding.priority_reason else estimate_priority(finding)


def apply_catalog(entry: FindingEntry) -> FindingEntry:
    """Return `entry` with the reviewed title, note and status, if the catalog has its bug."""
    finding, mark = entry.finding, entry.mark
    catalog_entry = load_catalog_entries(plugins.load_platforms()[finding.platform]).get(finding.parent_id)
    if catalog_entry is None:
        return entry
    # Of the variants that are listed under their own ids, only the one with the published script is that bug.
    record = (
        load_published_finding(finding.platform, finding.parent_id)
        if finding.id != finding.parent_id
        else finding
    )
    if finding.is_id_collision or not record or record.script != finding.script:
        # An upstream report is about the other bug.
        return replace(entry, mark=Mark()) if mark.status is ReviewStatus.KNOWN else entry
    is_unmarked = mark.status in (ReviewStatus.NEW, ReviewStatus.KNOWN)
    return replace(
        entry,
        finding=replace(finding, title=catalog_entry.title or finding.title),
        has_regressed=entry.has_regressed or (is_unmarked and catalog_entry.is_fixed_release(finding)),
        is_catalogued=True,
        catalog_note=catalog_entry.note,
        catalog_status=catalog_entry.format_status(),
    )

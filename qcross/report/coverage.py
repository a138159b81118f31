"""Each SDK's coverage: the state of its public API, and the lines reached. The terminal and the page share it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from qcross.records.api_coverage import ApiEntryStatus, summarize_api_coverage
from qcross.store import ResultsStore

LEAST_REACHED_FILE_COUNT = 10
NO_API_NOTE = "No API cases ran on this platform."
NO_LINES_NOTE = "No lines were recorded. That requires Python 3.12 or later, and results of format 2."


class LineCounts(NamedTuple):
    reached: int
    executable: int

    @property
    def unreached(self) -> int:
        return self.executable - self.reached


@dataclass(frozen=True)
class ReleaseCoverage:
    release: str
    files: dict[str, LineCounts]

    @property
    def total(self) -> LineCounts:
        return _sum_counts(self.files.values())

    @property
    def subpackages(self) -> dict[str, LineCounts]:
        """The counts of each direct subpackage. A top-level package's row holds only its own modules."""
        groups = _group_by(self.files, lambda path: ".".join(PurePosixPath(path).parent.parts[:2]))
        return {name: _sum_counts(self.files[path] for path in paths) for name, paths in groups.items()}

    @property
    def least_reached_files(self) -> dict[str, LineCounts]:
        """The files with the most unreached lines."""
        items = sorted(self.files.items(), key=lambda item: -item[1].unreached)[:LEAST_REACHED_FILE_COUNT]
        return {path: counts for path, counts in items if counts.unreached}


@dataclass(frozen=True)
class ApiCoverage:
    """Each of `entries` is in exactly one of `exercised`, `excluded` and `untested`."""

    entries: list[ApiEntryStatus]

    @property
    def exercised(self) -> list[ApiEntryStatus]:
        return [entry for entry in self.entries if entry.check_count]

    @property
    def excluded(self) -> list[ApiEntryStatus]:
        return [entry for entry in self.entries if not entry.check_count and entry.exclusion_reason]

    @property
    def untested(self) -> list[ApiEntryStatus]:
        return [entry for entry in self.entries if not entry.check_count and not entry.exclusion_reason]

    @property
    def kinds(self) -> dict[str, "ApiCoverage"]:
        groups = _group_by(self.entries, lambda entry: entry.kind)
        return {kind: ApiCoverage(entries) for kind, entries in groups.items()}

    @property
    def exclusions(self) -> dict[str, list[ApiEntryStatus]]:
        """The excluded entries, by reason."""
        return _group_by(self.excluded, lambda entry: entry.exclusion_reason)


@dataclass(frozen=True)
class PlatformCoverage:
    api: ApiCoverage
    releases: list[ReleaseCoverage]
    """There are several if the SDK was upgraded before a resume, or if such results were merged."""

    def to_json_data(self) -> dict[str, Any]:
        def describe_entries(entries: list[ApiEntryStatus], *field_names: str) -> list[dict[str, Any]]:
            return [{key: getattr(entry, key) for key in ("name", "kind", *field_names)} for entry in entries]

        return {
            "api": {
                "exercised": describe_entries(self.api.exercised, "check_count"),
                "excluded": describe_entries(self.api.excluded, "exclusion_reason"),
                "untested": describe_entries(self.api.untested),
            },
            "lines": [
                {
                    "release": release.release,
                    **release.total._asdict(),
                    "subpackages": {name: counts._asdict() for name, counts in release.subpackages.items()},
                    "files": {path: counts._asdict() for path, counts in release.files.items()},
                }
                for release in self.releases
            ],
        }


def summarize_coverage(store: ResultsStore) -> dict[str, PlatformCoverage]:
    releases: defaultdict[str, dict[str, dict[str, LineCounts]]] = defaultdict(dict)
    for (platform, release, path), file in store.get_line_coverage().items():
        counts = LineCounts(file.reached_lines.bit_count(), file.executable_lines.bit_count())
        releases[platform].setdefault(release, {})[path] = counts
    api_entries = summarize_api_coverage(store.get_metrics())
    return {
        platform: PlatformCoverage(
            ApiCoverage(api_entries.get(platform, [])),
            [ReleaseCoverage(release, files) for release, files in releases[platform].items()],
        )
        for platform in store.get_campaign().settings.preset.platforms
    }


def _sum_counts(counts: Iterable[LineCounts]) -> LineCounts:
    return LineCounts(*map(sum, zip(*counts, strict=True)))


def _group_by[Item](items: Iterable[Item], get_key: Callable[[Item], str]) -> dict[str, list[Item]]:
    groups: dict[str, list[Item]] = {}
    for item in sorted(items, key=get_key):
        groups.setdefault(get_key(item), []).append(item)
    return groups

"""A collection: reviewed findings from any number of campaigns, in text files for version control.

Each platform has a directory, with the marks in `review.json` and the findings in `records.jsonl`.
"""

from dataclasses import replace
from pathlib import Path

from qcross.cases import plugins
from qcross.errors import BadInput
from qcross.records.catalog import RECORDS_FILENAME, REVIEW_FILENAME
from qcross.records.findings import Finding
from qcross.records.results import FindingEntry, Mark, ReviewStatus
from qcross.store.baseline import extend_baseline, load_upstream_marks, read_baseline
from qcross.store.database import ResultsStore
from qcross.store.files import reject_symlink, write_atomically
from qcross.store.serialization import parse_finding, serialize_record

CONFIRMED_STATUSES = (ReviewStatus.CONFIRMED, ReviewStatus.REPORTED, ReviewStatus.KNOWN)


class FindingCollection:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.findings: dict[str, Finding] = {}
        self._marks = load_upstream_marks()
        self._new_marks: dict[str, dict[str, Mark]] = {}
        for platform_name in plugins.load_platforms():
            platform_directory = reject_symlink(directory / platform_name)
            if (review_path := reject_symlink(platform_directory / REVIEW_FILENAME)).exists():
                self._marks |= read_baseline(review_path)
            if (records_path := reject_symlink(platform_directory / RECORDS_FILENAME)).exists():
                self.findings |= _read_records(records_path)

    def import_from(self, store: ResultsStore) -> list[Finding]:
        """Import the local marks and confirmed findings of `store`. Return those findings."""
        local_marks, imported_findings = store.get_marks(local_only=True), []
        for entry in store.list_entries():
            finding = entry.finding
            if finding.is_id_collision and finding.id in self.findings:
                continue  # It must not replace the published bug.
            if mark := local_marks.get(finding.id):
                mark = replace(mark, notes=entry.notes)  # A new mark must not delete the reviewed cause.
                self._new_marks.setdefault(finding.platform, {})[finding.id] = self._marks[finding.id] = mark
            # A finding that reuses its published script has less detail than the published record.
            is_reused = finding.id in self.findings and self.findings[finding.id].script == finding.script
            if self._is_confirmed(finding) and not (is_reused and finding.total_runs == 1):
                self.add_finding(finding)
                imported_findings.append(finding)
        return imported_findings

    def add_finding(self, finding: Finding) -> None:
        """The unreduced input, the plot data and local interpreter paths are not published."""
        origin = replace(finding.origin, test_input=finding.identifying_input)
        self.findings[finding.id] = replace(finding, origin=origin, evidence=None, interpreters={})

    def save_files(self) -> None:
        for name in {finding.platform for finding in self.findings.values()}:
            findings = (record for _, record in sorted(self.findings.items()) if record.platform == name)
            lines = (serialize_record(finding, exclude={"interpreters"}) + "\n" for finding in findings)
            write_atomically(self.directory / name / RECORDS_FILENAME, "".join(lines))
        for platform_name, marks in self._new_marks.items():
            extend_baseline(self.directory / platform_name / REVIEW_FILENAME, marks)

    def list_entries(self) -> list[FindingEntry]:
        """Return the confirmed findings with their reviewed titles, most severe first."""
        entries = []
        for finding in filter(self._is_confirmed, self.findings.values()):
            mark = self._marks[finding.id]
            retitled_finding = replace(finding, title=mark.title or finding.title)
            entries.append(FindingEntry(retitled_finding, 1, 0.0, mark, self.get_script_path(finding)))
        return sorted(entries, key=lambda entry: entry.finding.sort_key)

    def get_script_path(self, finding: Finding) -> Path:
        return self.directory / finding.platform / f"{finding.id}.py"

    def _is_confirmed(self, finding: Finding) -> bool:
        return self._marks.get(finding.id, Mark()).status in CONFIRMED_STATUSES


def _read_records(path: Path) -> dict[str, Finding]:
    findings = [parse_finding(line, path) for line in path.read_bytes().splitlines() if line.strip()]
    for finding in findings:
        if finding.platform != path.parent.name:
            raise BadInput(f"{path} is corrupt: finding {finding.id} belongs to {finding.platform}.")
    return {finding.id: finding for finding in findings}

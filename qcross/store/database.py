import json
import os
import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import reduce
from operator import xor
from pathlib import Path
from typing import Any, Literal, Self

from qcross.cases import plugins
from qcross.cases.policy import Policy, Trigger
from qcross.errors import BadInput
from qcross.records.batches import BatchResult
from qcross.records.catalog import apply_catalog
from qcross.records.findings import VARIANT_SUFFIX_LENGTH, Finding
from qcross.records.line_coverage import FileCoverage, LineBitmaps, SourceFile
from qcross.records.metrics import Metric, Metrics
from qcross.records.reproducers import format_reproducer
from qcross.records.results import REGRESSION_NOTE, Campaign, ErrorGroup, FindingEntry, Mark, ReviewStatus
from qcross.store import schema
from qcross.store.connection import open_database
from qcross.store.directories import DATABASE_FILENAME, PARTIAL_DATABASE_FILENAME
from qcross.store.files import reject_symlink, write_atomically
from qcross.store.grouping import attach_group, group_entries
from qcross.store.line_coverage import add_reached_lines, merge_line_coverage, read_line_coverage
from qcross.store.schema import FORMAT_VERSION, MERGE_COUNTS, MERGE_REVIEWS
from qcross.store.selection import select_entry
from qcross.store.serialization import parse_finding, parse_record, serialize_record
from qcross.store.trust import is_finding_trusted, list_finding_executables, record_trust

MAX_CASE_NUMBER = 1 << 60

ErrorTable = Literal["untriaged", "harness_errors"]


class ResultsStore:
    """The database of one results directory. It supports concurrent readers while a campaign writes."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        with ExitStack() as resources:
            self._connection, self._database_path = open_database(directory / DATABASE_FILENAME, resources)
            self._resources = resources.pop_all()
        self._execute = self._connection.execute

    @classmethod
    def create(cls, directory: Path, campaign: Campaign) -> Self:
        """Create the database in `directory`. An atomic rename prevents a partial database after a crash."""
        if (directory / DATABASE_FILENAME).exists():
            raise BadInput(f"Another campaign has just started in {directory}.")
        for stale_path in directory.glob(f"{PARTIAL_DATABASE_FILENAME}*"):
            stale_path.unlink()
        with closing(sqlite3.connect(directory / PARTIAL_DATABASE_FILENAME)) as connection, connection:
            connection.executescript(f"BEGIN; {schema.CREATE_TABLES} PRAGMA user_version = {FORMAT_VERSION}")
            connection.execute("INSERT INTO campaign VALUES (?)", (serialize_record(campaign),))
        (directory / PARTIAL_DATABASE_FILENAME).rename(directory / DATABASE_FILENAME)
        return cls(directory)

    @classmethod
    def open(cls, directory: Path) -> Self:
        try:
            store = cls(directory)
            version = store.get_format_version()
        except sqlite3.DatabaseError as error:
            raise BadInput(f"Cannot open {directory / DATABASE_FILENAME}: {error}.") from None
        if version > FORMAT_VERSION:
            raise BadInput(f"{directory} has format {version}, newer than {FORMAT_VERSION}. Upgrade QCross.")
        if version == 0:
            raise BadInput(f"{directory / DATABASE_FILENAME} contains no campaign.")
        return store

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def get_format_version(self) -> int:
        return int(self._execute("PRAGMA user_version").fetchone()[0])

    def migrate(self) -> None:
        """Upgrade the database to FORMAT_VERSION. Only a campaign needs this: other commands accept every format."""
        for version in range(self.get_format_version() + 1, FORMAT_VERSION + 1):
            with self._connection:
                script = f"BEGIN; {schema.MIGRATIONS[version]} PRAGMA user_version = {version}"
                self._connection.executescript(script)

    @contextmanager
    def use_write_ahead_log(self) -> Iterator[None]:
        """Enable WAL mode for concurrent readers. On exit, restore a single file that opens read-only."""
        self._execute("PRAGMA journal_mode = WAL")
        try:
            yield
        finally:
            with suppress(sqlite3.OperationalError):  # Locked by a reader; see `open_database`.
                self._execute("PRAGMA journal_mode = DELETE")

    @property
    def is_writable(self) -> bool:
        has_access = os.access(self.directory, os.W_OK) and os.access(self._database_path, os.W_OK)
        return has_access and self._database_path.parent == self.directory

    def get_campaign(self) -> Campaign:
        plugins.load_platforms()  # Platforms define gates that the corpus may use.
        (record_json,) = self._execute("SELECT json FROM campaign").fetchone() or ("",)
        return parse_record(Campaign, record_json, self.directory)

    def update_campaign(self, **changes: Any) -> None:
        campaign = replace(self.get_campaign(), **changes)
        with self._connection:
            self._execute("UPDATE campaign SET json = ?", (serialize_record(campaign),))

    def record_batch(self, result: BatchResult, policy_id: int, elapsed_seconds: float) -> None:
        """Store `result` in one transaction."""
        metrics, cases = result.metrics, result.completed_cases
        cpu_times = metrics.get_value(Metric.CPU_SECONDS), metrics.get_value(Metric.TRIAGE_SECONDS)
        row = (cases.start, cases.start + len(cases), policy_id, result.digest, elapsed_seconds, *cpu_times)
        with self._connection:
            self._execute("INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?, ?)", row)
            self._execute("UPDATE campaign SET json = json_set(json, '$.seconds', ?)", (elapsed_seconds,))
            counter_rows = [(*name, value) for name, value in metrics.counts.items() if value]
            self._connection.executemany(schema.ADD_COUNTER, counter_rows)
            self._connection.executemany(schema.ADD_HITS, Counter(result.hit_finding_ids).items())
            add_reached_lines(self._connection, result.new_lines)
            for trigger in result.triggers:
                self._execute("INSERT INTO triggers (json) VALUES (?)", (serialize_record(trigger),))
            for failure in result.untriaged:
                example = serialize_record(failure.origin)
                self._record_error("untriaged", failure.signature, failure.origin.case_number, example)
            for case_number, message, traceback in result.harness_errors:
                self._record_error("harness_errors", message, case_number, traceback)
            for finding in result.findings:
                record_trust(list_finding_executables(finding))
                self._add_finding(finding, elapsed_seconds)
            self._reopen_fixed_findings(set(result.hit_finding_ids))

    def _reopen_fixed_findings(self, hit_ids: set[str]) -> None:
        query = "SELECT id, json FROM marks WHERE NOT from_baseline AND json_extract(json, '$.status') = ?"
        for finding_id, text in self._execute(query, (ReviewStatus.FIXED.value,)).fetchall():
            if finding_id in hit_ids:
                mark = parse_record(Mark, text, self.directory).with_status(ReviewStatus.NEW, REGRESSION_NOTE)
                self._execute("REPLACE INTO marks VALUES (?, 0, ?)", (finding_id, serialize_record(mark)))

    def get_batch_keys(self) -> set[tuple[float, ...]]:
        """Return a key for each executed batch. Keys are unique across runs and stable under copying and merging."""
        query = "SELECT start, stop, digest, ended_after, cpu_seconds FROM batches WHERE cpu_seconds > 0"
        return set(self._execute(query))

    def merge_from(self, other: "ResultsStore", *, with_counts: bool) -> None:
        """Add the findings, replays, lines and baseline marks of `other`, and its counts if `with_counts`."""
        self._execute("ATTACH ? AS other", (str(other._database_path),))
        with self._connection:
            for statement in (*MERGE_COUNTS, *MERGE_REVIEWS) if with_counts else MERGE_REVIEWS:
                self._execute(statement)
            merge_line_coverage(self._connection, other.get_line_coverage())
            entries = other.list_stored_entries() + other.list_stored_entries(suspects=True)
            for entry in sorted(
                entries, key=lambda entry: entry.finding.id
            ):  # A parent precedes its variants.
                self._add_finding(entry.finding, entry.found_after_seconds)
        self._execute("DETACH other")

    def _record_error(self, table: ErrorTable, description: str, case_number: int, example: str) -> None:
        statement = f"INSERT INTO {table} VALUES (?, 1, ?, ?) ON CONFLICT DO UPDATE SET count = count + 1"
        self._execute(statement, (description, case_number, example))

    def _add_finding(self, finding: Finding, elapsed_seconds: float) -> None:
        """Store `finding`. If its id is stored with another variant, store each under its variant's id too."""
        variant = finding.variant
        self._insert_finding(replace(finding, id=variant.parent_id) if variant else finding, elapsed_seconds)
        if variant and not finding.unconfirmed_reason:
            query = "SELECT json, found_after FROM findings WHERE id = ?"
            record_json, found_after_seconds = self._execute(query, (variant.parent_id,)).fetchone()
            parent = parse_finding(record_json, self.directory)
            if parent.variant and parent.variant.id != variant.id:
                self._insert_finding(replace(parent, id=parent.variant.id), found_after_seconds)
                self._insert_finding(replace(finding, id=variant.id), elapsed_seconds)

    def _insert_finding(self, finding: Finding, elapsed_seconds: float) -> None:
        """Insert `finding`. A stored finding with the same id is replaced only if `finding` confirms a suspect."""
        is_suspect = bool(finding.unconfirmed_reason)
        is_stored = self._execute(
            "INSERT INTO findings VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET is_suspect = 0,"
            " found_after = excluded.found_after, json = excluded.json WHERE is_suspect AND NOT excluded.is_suspect",
            (finding.id, is_suspect, elapsed_seconds, serialize_record(finding)),
        ).rowcount
        if is_stored:
            suspect_path = self._get_script_path(finding.id, is_suspect=True)
            path = self._get_script_path(finding.id, is_suspect=is_suspect)
            for directory in (suspect_path.parent, path.parent):
                reject_symlink(directory)
            suspect_path.unlink(missing_ok=True)
            if not is_finding_trusted(finding):  # The reproducer must not launch an untrusted interpreter.
                finding = replace(finding, interpreters={})
            write_atomically(path, format_reproducer(finding))

    def update_finding(self, finding: Finding) -> None:
        with self._connection:
            record_json = serialize_record(finding)
            self._execute("UPDATE findings SET json = ? WHERE id = ?", (record_json, finding.id))

    def _get_script_path(self, finding_id: str, *, is_suspect: bool) -> Path:
        return self.directory / ("suspects" if is_suspect else "findings") / f"{finding_id}.py"

    def add_policy(self, policy: Policy, *, are_rates_unchanged: bool = False) -> int:
        """Store `policy` and return its id. If `are_rates_unchanged`, its weights and rates are omitted."""
        rates = {"weights": policy.weights, "invitations": policy.secondary_run_rates}
        row = (json.dumps(None if are_rates_unchanged else rates), len(policy.triggers))
        with self._connection:
            cursor = self._execute("INSERT INTO policies (weights, num_triggers) VALUES (?, ?)", row)
        return cursor.lastrowid or 0

    def list_triggers(self) -> list[Trigger]:
        rows = self._execute("SELECT json FROM triggers ORDER BY id")
        return [parse_record(Trigger, record_json, self.directory) for (record_json,) in rows]

    def list_pending_cases(self, max_count: int | None) -> list[range]:
        """Return the unexecuted case numbers, in ascending order, up to a total case count of `max_count`."""
        pending_ranges, next_case_number = [], 0
        for start, stop in self._execute("SELECT start, stop FROM batches WHERE stop > start ORDER BY start"):
            pending_ranges.append(range(next_case_number, start))
            next_case_number = stop
        completed_count = int(self.get_metrics().get_value(Metric.CASES))
        remaining_count = MAX_CASE_NUMBER if max_count is None else max(0, max_count - completed_count)
        selected_ranges = []
        for case_range in (*pending_ranges, range(next_case_number, MAX_CASE_NUMBER)):
            selected_ranges.append(case_range[:remaining_count])
            remaining_count -= len(selected_ranges[-1])
        return [case_range for case_range in selected_ranges if case_range]

    def compute_case_digest(self) -> str:
        digests = (digest for (digest,) in self._execute("SELECT digest FROM batches"))
        return f"{reduce(xor, digests, 0):08x}"

    def compute_triage_share(self, start_seconds: float = 0.0) -> float:
        """Return triage's fraction of CPU time in the batches that ended at `start_seconds` or later."""
        query = "SELECT total(triage_seconds), total(cpu_seconds) FROM batches WHERE ended_after >= ?"
        triage_seconds, cpu_seconds = self._execute(query, (start_seconds,)).fetchone()
        return float(triage_seconds / cpu_seconds) if cpu_seconds else 0.0

    def get_metrics(self) -> Metrics:
        metrics = Metrics()
        for metric, platform, key, value in self._execute("SELECT * FROM counters"):
            metrics.counts[metric, platform, key] = value
        return metrics

    def add_source_files(self, executable_lines: LineBitmaps) -> None:
        coverage = {file: FileCoverage(lines) for file, lines in executable_lines.items()}
        with self._connection:
            merge_line_coverage(self._connection, coverage)

    def get_line_coverage(self) -> dict[SourceFile, FileCoverage]:
        return read_line_coverage(self._connection) if self.get_format_version() > 1 else {}

    def list_error_groups(self, table: ErrorTable) -> list[ErrorGroup]:
        query = f"SELECT description, count, first_case FROM {table} ORDER BY count DESC, description"
        return [ErrorGroup(*row) for row in self._execute(query)]

    def list_discoveries(self, offset: int = 0) -> list[tuple[float, str, str]]:
        """Return the discovery time, id and title of each finding from `offset`, oldest first. Parses no finding."""
        query = (
            "SELECT found_after, id FROM findings WHERE NOT is_suspect"
            f" AND substr(id, 1, length(id) - {VARIANT_SUFFIX_LENGTH}) NOT IN (SELECT id FROM findings)"
            " ORDER BY 1, 2 LIMIT -1 OFFSET ?"
        )
        title_query = "SELECT json_extract(json, '$.title') FROM findings WHERE id = ?"
        rows = self._execute(query, (offset,)).fetchall()
        return [(seconds, key, self._execute(title_query, (key,)).fetchone()[0]) for seconds, key in rows]

    def list_entries(self, *, suspects: bool = False) -> list[FindingEntry]:
        """Return one finding for each cause, or the suspects, most severe first."""
        entries = self.list_stored_entries(suspects=suspects)
        return entries if suspects else group_entries(entries)

    def list_shapes(self) -> list[FindingEntry]:
        """Return each finding followed by its other shapes."""
        return [shape for entry in self.list_entries() for shape in (entry, *entry.shapes)]

    def list_stored_entries(self, *, suspects: bool = False, prefix: str = "") -> list[FindingEntry]:
        """Return the ungrouped findings, or the suspects, whose ids start with `prefix`, most severe first."""
        marks, local_marks = self.get_marks(), self.get_marks(local_only=True)
        rows = self._execute(
            "SELECT id, json, coalesce(count, 1), found_after FROM findings LEFT JOIN hits USING (id)"
            " WHERE is_suspect = ? AND substr(id, 1, ?) = ?",
            (suspects, len(prefix), prefix),
        )
        entries = []
        for key, record_json, hit_count, found_after_seconds in rows:
            finding = parse_finding(record_json, self.directory)
            if finding.id != key:
                raise BadInput(f"{self.directory} is corrupt: finding {finding.id} is stored as {key!r}.")
            # Another campaign may have listed this finding under its variant's id, or under the parent id.
            aliases = (finding.variant.id, finding.variant.parent_id) if finding.variant else ()
            marked_id = next(filter(marks.__contains__, (key, *aliases)), key)
            mark = marks.get(marked_id, Mark())
            has_regressed = mark.status is ReviewStatus.FIXED and marked_id not in local_marks
            if (
                finding.is_regression and not suspects
            ):  # The baseline's mark may be of an older bug with this id.
                has_regressed = mark.status is not ReviewStatus.BY_DESIGN and marked_id not in local_marks
            path = self._get_script_path(key, is_suspect=suspects)
            entries.append(FindingEntry(finding, hit_count, found_after_seconds, mark, path, has_regressed))
        query = "SELECT coalesce(json_extract(json, '$.settings.use_catalog'), 1) FROM campaign"
        if self._execute(query).fetchone() == (1,):
            entries = list(map(apply_catalog, entries))
        return sorted(entries, key=lambda entry: entry.finding.sort_key)

    def get_entry(self, finding_id: str) -> FindingEntry:
        """Return the one finding or suspect whose id starts with `finding_id`, or raise BadInput."""

        def list_matches(prefix: str) -> list[FindingEntry]:
            entries = self.list_stored_entries(prefix=prefix)
            return entries + self.list_stored_entries(suspects=True, prefix=prefix)

        entry = select_entry(finding_id, list_matches, self.directory)
        return entry if entry.finding.unconfirmed_reason else attach_group(entry, self.list_stored_entries())

    def get_marks(self, *, local_only: bool = False) -> dict[str, Mark]:
        """Return the marks by finding id. Local marks override those from a baseline."""
        query = "SELECT id, json FROM marks WHERE from_baseline <= ? ORDER BY from_baseline DESC"
        rows = self._execute(query, (not local_only,))
        return {key: parse_record(Mark, record_json, self.directory) for key, record_json in rows}

    def set_marks(self, marks: Mapping[str, Mark], *, from_baseline: bool = False) -> None:
        with self._connection:
            rows = [(key, from_baseline, serialize_record(mark)) for key, mark in marks.items()]
            self._connection.executemany("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", rows)

    def add_replay(self, finding_id: str, *, failed: bool) -> None:
        with self._connection:
            self._execute("INSERT INTO replays VALUES (?, ?)", (finding_id, failed))

    def has_passed_replay(self, finding_id: str) -> bool:
        query = "SELECT 1 FROM replays WHERE id = ? AND NOT failed"
        return bool(self._execute(query, (finding_id,)).fetchone())

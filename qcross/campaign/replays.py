"""Interpreter selection for replays, and the mark updates that follow from their outcomes."""

import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from qcross.errors import BadInput
from qcross.execution.environments.interpreters import InterpreterProvider
from qcross.records.findings import Finding
from qcross.records.results import REGRESSION_NOTE, FindingEntry, Mark, ReviewStatus
from qcross.store.baseline import extend_baseline, read_baseline
from qcross.store.database import ResultsStore
from qcross.store.published import FindingSource
from qcross.store.trust import get_script_executable, list_interpreter_executables, require_trust
from qcross.triage.confirmation import ScriptRun

type ReplayOutcome = Literal["fixed", "still failing", "regressed", "cannot run"]

_OPEN_STATUSES = (ReviewStatus.NEW, ReviewStatus.CONFIRMED, ReviewStatus.REPORTED, ReviewStatus.KNOWN)


def choose_interpreters(
    store: FindingSource, findings: Sequence[Finding], provider: InterpreterProvider, *, is_approved: bool
) -> list[dict[str, str]]:
    """Return each finding's interpreter paths by platform: from `provider` if explicit, else as stored.

    Raise BadInput if a script or a stored interpreter is not trusted, unless `is_approved`.
    """
    campaign_interpreters = (
        store.get_campaign().settings.interpreters if isinstance(store, ResultsStore) else {}
    )

    def find_stored_path(finding: Finding, name: str) -> str | None:
        stored_path = finding.interpreters.get(name, campaign_interpreters.get(name))
        if name in provider.overrides or stored_path is None:
            return None
        if name not in campaign_interpreters:
            # QCross's interpreter may since have been rebuilt on a Python version without this SDK.
            return stored_path if stored_path != sys.executable and shutil.which(stored_path) else None
        if not shutil.which(stored_path):
            raise BadInput(f"The stored interpreter {stored_path} does not exist. Pass --python {name}=PATH.")
        return stored_path

    path_maps = [
        {name: find_stored_path(finding, name) for name in finding.script_platforms} for finding in findings
    ]
    stored_paths = (path for paths in path_maps for path in paths.values() if path)
    executables = [*map(get_script_executable, findings), *list_interpreter_executables(stored_paths)]
    require_trust(executables, store.directory, is_approved=is_approved)
    return [{key: paths[key] or provider.require_interpreter(key) for key in paths} for paths in path_maps]


class ReplayRecorder:
    def __init__(self, store: FindingSource, baseline_path: Path | None, log: Callable[[str], None]) -> None:
        """Fixed findings are also marked in `baseline_path`, which would otherwise suppress their regressions."""
        self._store = store if isinstance(store, ResultsStore) else None
        self._baseline_path, self._log = baseline_path, log
        self._baseline_marks = read_baseline(baseline_path) if baseline_path else {}
        if self._store and not store.is_writable:
            log(f"{store.directory} is read-only, so the outcomes are not stored there.")

    def record_outcome(self, entry: FindingEntry, run: ScriptRun) -> ReplayOutcome:
        finding, store = entry.finding, self._store
        if run.exit_reason and not run.reproduces_failure(finding.exit_reason or None):
            return "cannot run"  # An unrelated error is inconclusive.
        was_fixed = entry.mark.status is ReviewStatus.FIXED or (store and store.has_passed_replay(finding.id))
        if store and store.is_writable:
            store.add_replay(finding.id, failed=bool(run.exit_reason))
        if run.exit_reason:
            if entry.mark.status is ReviewStatus.FIXED and store and store.is_writable:
                store.set_marks({finding.id: entry.mark.with_status(ReviewStatus.NEW, REGRESSION_NOTE)})
            return "regressed" if was_fixed else "still failing"
        if not finding.unconfirmed_reason:  # A suspect's script never failed.
            self._mark_as_fixed(entry)
        return "fixed"

    def _mark_as_fixed(self, entry: FindingEntry) -> None:
        finding = entry.finding
        if (
            (entry.mark.status in _OPEN_STATUSES or entry.has_regressed)
            and self._store
            and self._store.is_writable
        ):
            self._store.set_marks({finding.id: _make_fixed_mark(replace(entry.mark, title=finding.title))})
        mark = self._baseline_marks.get(finding.id)
        if self._baseline_path and mark and mark.status in _OPEN_STATUSES:
            extend_baseline(self._baseline_path, {finding.id: _make_fixed_mark(mark)})
            self._log(f"Marked {finding.id} as fixed in {self._baseline_path}.")


def _make_fixed_mark(mark: Mark) -> Mark:
    return mark.with_status(ReviewStatus.FIXED, f"It was marked {mark.status} until a replay passed.")

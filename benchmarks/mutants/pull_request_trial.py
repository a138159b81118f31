"""Runs `qcross campaign --base` on one edited SDK. The campaign is told nothing about the edit."""

import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from qcross.errors import BadInput
from qcross.records.metrics import Metric
from qcross.store import ResultsStore
from qcross.store.change_review import ChangeReview
from qcross.store.directories import DATABASE_FILENAME

POLL_SECONDS = 0.3
START_TIMEOUT_TEXT = "it did not respond in"
"""Part of the message for an import that timed out. That shows an overloaded machine, not an effect of the edit."""


@dataclass(frozen=True)
class CampaignOutcome:
    exit_status: int
    cpu_seconds: float = 0.0
    regression_cpu_seconds: float | None = None
    """The CPU time of all processes, imports included, when the first regression was stored."""
    suspect_count: int = 0
    has_output_difference: bool = False
    is_reached: bool = False
    """A checked case ran the edited statement."""


def run_campaign(
    platform: str, interpreter: str, seed: int, cpu_limit: float, directory: Path
) -> CampaignOutcome:
    """Interrupt the campaign at its first regression or at `cpu_limit`, because its own budget is wall time."""
    interpreters = f"--python={platform}={interpreter}", f"--base={platform}={sys.executable}"
    options = "--workers=1", "--hours=24", "--fail-on-new", f"--seed={seed}", f"--out={directory}"
    command = [sys.executable, "-m", "qcross", "campaign", *interpreters, *options]
    with (
        directory.with_suffix(".log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log) as process,
    ):
        try:
            while process.poll() is None and not _is_finished(directory, cpu_limit):
                with suppress(subprocess.TimeoutExpired):
                    process.wait(POLL_SECONDS)
        finally:
            process.send_signal(signal.SIGTERM)
    last_line = directory.with_suffix(".log").read_text().strip().rpartition("\n")[2]
    if START_TIMEOUT_TEXT in last_line:
        raise BadInput(last_line)
    return _read_outcome(directory, process.returncode)


def _query_value(directory: Path, query: str, *parameters: float) -> float:
    uri = f"{(directory / DATABASE_FILENAME).absolute().as_uri()}?mode=ro"
    with closing(sqlite3.connect(uri, timeout=60, uri=True)) as connection:
        return float(connection.execute(query, parameters).fetchone()[0])


def _is_finished(directory: Path, cpu_limit: float) -> bool:
    query = (
        "SELECT total(cpu_seconds) >= ? OR EXISTS (SELECT 1 FROM findings WHERE NOT is_suspect) FROM batches"
    )
    return (directory / DATABASE_FILENAME).exists() and bool(_query_value(directory, query, cpu_limit))


def _read_outcome(directory: Path, exit_status: int) -> CampaignOutcome:
    if not (directory / DATABASE_FILENAME).exists():  # The edit breaks the self-test.
        return CampaignOutcome(exit_status)
    with ResultsStore.open(directory) as store:
        review = ChangeReview.from_store(store)
    query = "SELECT total(cpu_seconds) FROM batches WHERE ended_after <= ?"
    times = [_query_value(directory, query, entry.found_after_seconds) for entry in review.regressions]
    return CampaignOutcome(
        exit_status,
        review.metrics.get_value(Metric.CPU_SECONDS),
        min(times, default=None),
        len(review.suspects),
        bool(review.output_differences),
        any(item.case_count for item in review.iter_statements()),
    )

"""Measures memory use, throughput and results directory size during a long campaign.

    python benchmarks/soak.py --out DIR [--minutes 45]

It runs the `default` preset on two workers.
"""

import sqlite3
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import psutil
import typer

from qcross.store.directories import DATABASE_FILENAME

WORKER_COUNT = 2
PERIOD_COUNT = 9
PROJECTION_MINUTES = 8 * 60
QCROSS = [sys.executable, "-m", "qcross"]


def measure_memory_bytes(campaign: psutil.Process) -> int:
    """Return the total proportional set size, in which a shared page counts once. Requires Linux."""
    total = 0
    for process in (campaign, *campaign.children(recursive=True)):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total


def measure_directory_bytes(directory: Path) -> int:
    total = 0
    for path in directory.rglob("*"):
        with suppress(FileNotFoundError):
            total += path.stat().st_size
    return total


def run_soak_test(
    out: Annotated[Path, typer.Option(help="A new results directory.")], minutes: float = 45
) -> None:
    samples = []
    command = [*QCROSS, "campaign", f"--minutes={minutes}", f"--workers={WORKER_COUNT}", f"--out={out}"]
    with psutil.Popen(command, stdout=sys.stderr) as campaign:
        while campaign.poll() is None:
            samples.append((measure_memory_bytes(campaign), measure_directory_bytes(out)))
            time.sleep(5)
    print("Minute  Peak MB / core  Cases per CPU-second  Triage  Output MB")
    query = (
        "SELECT total(stop - start) / total(cpu_seconds), total(triage_seconds) / total(cpu_seconds) FROM batches"
        " WHERE ended_after BETWEEN ? AND ?"
    )
    with closing(sqlite3.connect(out / DATABASE_FILENAME)) as database:
        for period in range(PERIOD_COUNT):
            start, stop = period / PERIOD_COUNT, (period + 1) / PERIOD_COUNT
            memory, size = zip(*samples[int(start * len(samples)) : int(stop * len(samples))], strict=True)
            rate, triage = database.execute(query, (start * minutes * 60, stop * minutes * 60)).fetchone()
            print(
                f"{stop * minutes:6.0f}  {max(memory) / WORKER_COUNT / 1e6:14.0f}"
                f"  {rate:20.1f}  {triage:6.0%}  {size[-1] / 1e6:9.1f}"
            )
    print(
        f"Projected output for 8 hours: {measure_directory_bytes(out) * PROJECTION_MINUTES / minutes / 1e6:.0f} MB."
    )


if __name__ == "__main__":
    typer.run(run_soak_test)

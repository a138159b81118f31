"""Measures the CPU time of each command and library call, on a small input and on one ten times as large.

    python benchmarks/commands [PATTERN...] [--seed S] [--results DIR]

With patterns, only the tasks whose names contain one of them run. Inputs are random unless a seed is given. A
command's CPU time includes its child processes. A library call is timed in this process, after its imports.
Start-up is the cost of an input of size 1. Native libraries use one thread. Requires Linux.
"""

import os

from qcross.execution.processes import SINGLE_THREAD_VARIABLES

os.environ.update(SINGLE_THREAD_VARIABLES)  # NumPy reads it on import.

import argparse
import secrets
import tempfile
import warnings
from pathlib import Path

import library_tasks  # noqa: F401 - it registers its tasks.
from command_tasks import RESULTS_FACTORY
from tasks import TASKS, Task

HEADINGS = (
    "Task",
    "Small input",
    "CPU s",
    "Ten times",
    "Ratio",
    "Start-up",
    "Ratio less start-up",
    "Peak MB",
)
MAX_STARTUP_FRACTION = 0.8
"""Above this fraction of start-up time, the remaining time is too noisy to use as a divisor."""


def measure_row(task: Task, seed: int, directory: Path) -> list[str]:
    if not task.size:
        cpu_seconds, memory_mb = task.measure_cost(0, seed, directory)
        return [task.name, "", f"{cpu_seconds:.2f}", "", "", "100%", "", f"{memory_mb:.0f}"]
    (startup_seconds, _), (small_seconds, _), (large_seconds, memory_mb) = (
        task.measure_cost(input_size, seed, directory) for input_size in (1, task.size, 10 * task.size)
    )
    return [
        task.name,
        f"{task.size:,} {task.unit}",
        f"{small_seconds:.2f}",
        f"{large_seconds:.2f}",
        f"{large_seconds / small_seconds:.1f}",
        f"{min(1, startup_seconds / small_seconds):.0%}",
        f"{(large_seconds - startup_seconds) / (small_seconds - startup_seconds):.1f}"
        if startup_seconds < MAX_STARTUP_FRACTION * small_seconds
        else "",
        f"{memory_mb:.0f}" if memory_mb else "",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("patterns", nargs="*", metavar="PATTERN")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument(
        "--results", type=Path, metavar="DIR", help="copy findings from DIR instead of running a campaign"
    )
    arguments = parser.parse_args()
    selected_tasks = [
        task for task in TASKS if any(pattern in task.name for pattern in arguments.patterns or [""])
    ]
    if not selected_tasks:
        parser.error(
            f"no task matches {arguments.patterns}. The tasks are: {'; '.join(task.name for task in TASKS)}"
        )
    warnings.simplefilter("ignore")
    RESULTS_FACTORY.source = arguments.results
    print(f"Seed {arguments.seed}\n\n| {' | '.join(HEADINGS)} |\n{'|---' * len(HEADINGS)}|")
    with tempfile.TemporaryDirectory() as directory:
        for task in selected_tasks:
            print(f"| {' | '.join(measure_row(task, arguments.seed, Path(directory)))} |", flush=True)


main()

"""The benchmark task registry and timing functions."""

import gc
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

QCROSS = [sys.executable, "-Pm", "qcross"]
type Workload = list[object] | Callable[[], object]
"""A command line or a callable."""
type SetupFunction = Callable[[int, Random, Path], Workload]
"""Takes a size, a Random and an empty directory, creates the input, and returns the workload to time."""


@dataclass(frozen=True)
class Task:
    name: str
    size: int
    unit: str
    setup: SetupFunction

    def measure_cost(self, input_size: int, seed: int, temporary_directory: Path) -> tuple[float, float]:
        """Return the CPU seconds and, for a command, the peak megabytes of its largest process."""
        directory = Path(tempfile.mkdtemp(dir=temporary_directory))
        workload = self.setup(input_size, Random(f"{seed}/{self.name}"), directory)
        if not callable(workload):
            return measure_command(workload, directory)
        if input_size == 1:
            workload()  # Trigger lazy imports.
        gc.collect()
        start_seconds = time.process_time()
        workload()
        return time.process_time() - start_seconds, 0


TASKS: list[Task] = []


def register_task(name: str, input_size: int = 0, unit: str = "") -> Callable[[SetupFunction], SetupFunction]:
    def append_task(setup: SetupFunction) -> SetupFunction:
        TASKS.append(Task(name, input_size, unit, setup))
        return setup

    return append_task


def measure_command(command: list[object], directory: Path) -> tuple[float, float]:
    wrapped_command = [sys.executable, Path(__file__).resolve().with_name("resource_usage.py"), *command]
    process = subprocess.run(
        list(map(str, wrapped_command)), cwd=directory, capture_output=True, text=True, check=True
    )
    status, cpu_seconds, memory_mb = map(float, process.stdout.split())
    # Exit status 1 reports a verdict, such as a mismatch, unless there is a traceback.
    if status not in (0, 1) or "Traceback" in process.stderr:
        sys.exit(f"{command} failed:\n{process.stderr}")
    return cpu_seconds, memory_mb

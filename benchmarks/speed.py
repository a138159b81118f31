"""Compares executions per CPU-second with a baseline script.

    python benchmarks/speed.py yardstick YARDSTICK.py [--cases 3000]
    python benchmarks/speed.py settled YARDSTICK.py RESULTS_DIRECTORY [--seconds 300]
    python benchmarks/speed.py workers [--cases 1000]

A shared machine's speed drifts, so the baseline runs concurrently with QCross, on another core. Requires Linux.
"""

import json
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import typer

from qcross.records.metrics import Metric
from qcross.store import ResultsStore
from qcross.store.directories import DATABASE_FILENAME

BENCHMARK_DIRECTORY = Path(__file__).parent
CAMPAIGN = [sys.executable, "-m", "qcross", "campaign"]
WARMUP_SECONDS = 30
"""The time for a resumed worker to compile its templates and for its SDKs to finish their lazy imports."""
BASELINE_SOURCE = """
import runpy, sys, warnings
yardstick = runpy.run_path(sys.argv[1])
warnings.simplefilter("ignore")
rng = yardstick["np"].random.default_rng(0)
for _ in range(int(sys.argv[2])):
    try:
        yardstick["run_case"](rng)
    except Exception:  # As in the yardstick itself, a crashed case counts as executed.
        pass
"""
EXECUTIONS_PER_BASELINE_CASE = 4

app = typer.Typer(add_completion=False)


def start_measured_process(*command: object) -> subprocess.Popen[bytes]:
    wrapper = [sys.executable, BENCHMARK_DIRECTORY / "commands" / "resource_usage.py"]
    return subprocess.Popen(list(map(str, (*wrapper, *command))), stdout=subprocess.PIPE)


def wait_for_cpu_seconds(process: subprocess.Popen[bytes]) -> float:
    status, cpu_seconds, _ = map(json.loads, process.communicate()[0].split())
    if status:
        sys.exit(f"{process.args!r} exited with status {status}.")
    return float(cpu_seconds)


def read_totals(directory: Path) -> list[float]:
    with ResultsStore.open(directory) as store:
        metrics, elapsed_seconds = store.get_metrics(), store.get_campaign().elapsed_seconds
    counts = Metric.EXECUTIONS, Metric.CPU_SECONDS, Metric.SDK_SECONDS, Metric.TRIAGE_SECONDS
    return [elapsed_seconds, *map(metrics.get_total, counts)]


def run_workload(cases: int, workers: int = 1) -> tuple[float, float, float, float]:
    """Return wall seconds, executions, total CPU seconds including start-up, and CPU seconds in the SDKs."""
    with tempfile.TemporaryDirectory() as directory:
        options = (
            f"--config={BENCHMARK_DIRECTORY / 'yardstick.toml'}",
            f"--cases={cases}",
            f"--workers={workers}",
        )
        cpu_seconds = wait_for_cpu_seconds(start_measured_process(*CAMPAIGN, *options, f"--out={directory}"))
        elapsed_seconds, executions, _, sdk_seconds, _ = read_totals(Path(directory))
    return elapsed_seconds, executions, cpu_seconds, sdk_seconds


def print_comparison(baseline: float, executions: float, cpu_seconds: float, sdk_seconds: float) -> None:
    print(f"Yardstick: {baseline:.1f} executions per CPU-second")
    print(
        f"QCross: {executions / cpu_seconds:.1f} executions per CPU-second, {sdk_seconds / cpu_seconds:.0%} in the SDKs"
    )
    print(f"Ratio: {executions / cpu_seconds / baseline:.2f}")


@app.command("yardstick")
def compare_same_workload(script: Path, cases: int = 3000) -> None:
    """Compare on the same workload. QCross restarts until the baseline finishes."""
    baseline_process = start_measured_process(sys.executable, "-c", BASELINE_SOURCE, script, cases)
    runs = [run_workload(cases)]
    while baseline_process.poll() is None:
        runs.append(run_workload(cases))
    _, *totals = map(sum, zip(*runs, strict=True))
    print_comparison(EXECUTIONS_PER_BASELINE_CASE * cases / wait_for_cpu_seconds(baseline_process), *totals)


@app.command("settled")
def compare_steady_state(script: Path, results: Path, seconds: float = 300) -> None:
    """Resume a copy of a long campaign on one worker, and measure it after the warm-up."""
    with tempfile.TemporaryDirectory() as name:
        shutil.copy(results / DATABASE_FILENAME, directory := Path(name))
        start_seconds = read_totals(directory)[0]
        options = "--resume", "--hours=1000", "--workers=1", f"--out={directory}"
        with subprocess.Popen([*CAMPAIGN, *options], stdout=subprocess.DEVNULL) as campaign:
            while (start_totals := read_totals(directory))[
                0
            ] < start_seconds + WARMUP_SECONDS and campaign.poll() is None:
                time.sleep(1)
            report = subprocess.check_output([sys.executable, script, str(seconds)])
            end_totals = read_totals(directory)
            campaign.send_signal(signal.SIGINT)
    _, executions, cpu_seconds, sdk_seconds, triage_seconds = (
        end_value - start_value for start_value, end_value in zip(start_totals, end_totals, strict=True)
    )
    print_comparison(
        json.loads(report.splitlines()[-1])["executions_per_cpu_second"], executions, cpu_seconds, sdk_seconds
    )
    print(f"Triage took {triage_seconds / cpu_seconds:.0%} of the CPU.")


@app.command("workers")
def compare_worker_counts(cases: int = 1000) -> None:
    """Compare the wall time of the same workload on one worker and on two."""
    serial_a, parallel_a, parallel_b, serial_b = (run_workload(cases, count)[0] for count in (1, 2, 2, 1))
    print(f"Two workers are {(serial_a + serial_b) / (parallel_a + parallel_b):.2f} times as fast as one.")


if __name__ == "__main__":
    app()

"""An A/B run: compares presets by SDK lines reached and distinct findings, at equal CPU seconds, over three seeds.

    python benchmarks/feedback.py PRESET... [--platforms cirq] [--cpu-seconds 100]

Each run has one worker, an empty directory and no catalog. Its CPU time includes triage and every child process, but
not the self-test. To evaluate a change to scheduling or generation, run one preset before and after it.
"""

import argparse
import os
import tempfile
from concurrent.futures import Future, ProcessPoolExecutor
from datetime import datetime
from pathlib import Path

from qcross.campaign.coordinator import CampaignBudget, Coordinator
from qcross.campaign.worker import Worker
from qcross.cli.options import select_preset
from qcross.execution.installation import Installation
from qcross.execution.processes import SINGLE_THREAD_VARIABLES
from qcross.records.batches import Batch, BatchResult, CampaignSettings
from qcross.store import Campaign, ResultsStore

SEEDS = (1, 2, 3)


class InlinePool:
    """One worker in this process, so that its CPU time can be read after each batch."""

    def __init__(self, settings: CampaignSettings) -> None:
        self.worker = Worker(settings)

    def warm_up(self) -> Installation:
        return self.worker.warm_up()

    def list_workers(self) -> list[str]:
        return ["0"]

    def submit(self, worker_name: str, batch: Batch) -> Future[BatchResult]:
        future = Future[BatchResult]()
        future.set_result(self.worker.run(batch))
        return future

    def stop(self) -> None:
        pass


def run_until_budget(coordinator: Coordinator, worker: Worker, cpu_seconds: float) -> tuple[int, int]:
    """Return the counts of reached lines and of findings after the last batch that ends within `cpu_seconds`."""
    store, end_seconds, counts = coordinator.store, worker.get_cpu_seconds() + cpu_seconds, (0, 0)

    def record_counts() -> None:
        nonlocal counts
        if worker.get_cpu_seconds() > end_seconds:
            coordinator.interrupt()
        else:
            line_count = sum(file.reached_lines.bit_count() for file in store.get_line_coverage().values())
            counts = line_count, len(store.list_discoveries())

    coordinator.run(record_counts)
    return counts


def run_arm(preset_name: str, platforms: str, seed: int, cpu_seconds: float) -> tuple[int, int]:
    settings = CampaignSettings(select_preset(preset_name, platforms), seed, use_catalog=False)
    pool = InlinePool(settings)
    installation = pool.warm_up()
    campaign = Campaign(settings, preset_name, datetime.now().astimezone().isoformat(), installation.versions)
    with tempfile.TemporaryDirectory() as directory, ResultsStore.create(Path(directory), campaign) as store:
        store.add_source_files(installation.executable_lines)
        counts = run_until_budget(Coordinator(store, pool, CampaignBudget()), pool.worker, cpu_seconds)
    pool.worker.stop()
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("presets", nargs="+", metavar="PRESET", help="a preset's name or file")
    parser.add_argument("--platforms", default="cirq")
    parser.add_argument("--cpu-seconds", type=float, default=100, help="for each preset and seed")
    arguments = parser.parse_args()
    os.environ.update(SINGLE_THREAD_VARIABLES)
    print("| Preset | Seed | Lines | Findings |\n|---|--:|--:|--:|")
    # Each run has a new process, so that none starts with warm caches.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as executor:
        for name in arguments.presets:
            for seed in SEEDS:
                task = executor.submit(run_arm, name, arguments.platforms, seed, arguments.cpu_seconds)
                line_count, finding_count = task.result()
                print(f"| `{name}` | {seed} | {line_count:,} | {finding_count} |", flush=True)


if __name__ == "__main__":
    main()

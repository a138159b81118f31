"""CLI benchmarks. Fuzzing commands use three fixed platforms, so their cost does not depend on the extras."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import cycle
from math import log10
from pathlib import Path
from random import Random

import circuits
from tasks import QCROSS, Workload, measure_command, register_task

from qcross.oracles.verdicts import FailureKind
from qcross.records.batches import BatchResult
from qcross.store import ResultsStore

PLATFORMS = "--platforms=qiskit,cirq,pyquil"
CASE_COUNT = 30
TRANSFORM_SOURCE = """
from qcross import Operation, Program

def rewrite(program: Program) -> Program:
    return Program(program.num_qubits, [*program.operations, Operation("h", [0]), Operation("h", [0])])
"""


class ResultsFactory:
    """Creates results directories of any size from copies of the findings in `source`."""

    source: Path | None = None

    def create_directory(self, size: int, rng: Random, directory: Path) -> Path:
        if self.source is None:
            measure_command(setup_campaign(10 * CASE_COUNT, rng, directory), directory)
        assert self.source is not None  # Set by setup_campaign.
        with ResultsStore.open(self.source) as store:
            # The reproducer of a hang waits for its timeout, which would dominate the measurement.
            findings = [
                entry.finding
                for entry in store.list_entries()
                if entry.finding.failure_kind is not FailureKind.HANG
            ]
            campaign = store.get_campaign()
        rng.shuffle(findings)
        copies = [replace(finding, id=f"{index:07x}") for index, finding in zip(range(size), cycle(findings))]
        directory.mkdir(exist_ok=True)
        with ResultsStore.create(directory, campaign) as store:
            store.record_batch(BatchResult(range(size), findings=copies), 1, 60.0)
        return directory


RESULTS_FACTORY = ResultsFactory()

register_task("--help")(lambda *_: [*QCROSS, "--help"])
register_task("doctor")(lambda *_: [*QCROSS, "doctor"])
register_task("import qcross.testing")(lambda *_: [sys.executable, "-Pc", "import qcross.testing"])


def setup_campaign(input_size: int, rng: Random, directory: Path) -> list[object]:
    output_directory = directory / "campaign"
    if input_size == 10 * CASE_COUNT:
        RESULTS_FACTORY.source = RESULTS_FACTORY.source or output_directory
    return [
        *QCROSS,
        "campaign",
        PLATFORMS,
        "--workers=1",
        "--cases",
        input_size,
        "--seed",
        _sample_seed(rng),
        "--out",
        output_directory,
    ]


register_task("campaign", CASE_COUNT, "cases")(setup_campaign)


@register_task("generate", 3, "cases")
def setup_generate(input_size: int, rng: Random, _: Path) -> Workload:
    return [*QCROSS, "generate", PLATFORMS, "--cases", input_size, "--seed", _sample_seed(rng)]


def setup_translate(
    filename: str,
    generate_source: Callable[[int, int, Random], str],
    target: str,
    input_size: int,
    rng: Random,
    directory: Path,
) -> Workload:
    (directory / filename).write_text(generate_source(input_size, rng.randint(10, 100), rng))
    return [*QCROSS, "translate", filename, "--to", target]


for label, size, filename, generate_source, target in (
    ("OpenQASM 2 to Qiskit", 5000, "in.qasm", circuits.generate_qasm2, "qiskit"),
    ("OpenQASM 3 to Cirq", 5000, "in.qasm", circuits.generate_qasm3, "cirq"),
    (
        "branching OpenQASM 3",
        1000,
        "in.qasm",
        partial(circuits.generate_qasm3, branch_probability=0.2),
        "qiskit",
    ),
    ("Quil to Cirq", 3000, "in.quil", circuits.generate_quil, "cirq"),
    ("Qiskit source to PyQuil", 3000, "in.py", circuits.generate_qiskit_source, "pyquil"),
):
    register_task(f"translate {label}", size, "gates")(
        partial(setup_translate, filename, generate_source, target)
    )


@register_task("compare", 50, "gates")
def setup_compare(input_size: int, rng: Random, directory: Path) -> Workload:
    (directory / "in.qasm").write_text(circuits.generate_qasm2(input_size, rng.randint(4, 8), rng))
    return [*QCROSS, "compare", PLATFORMS, "in.qasm", "--seed", _sample_seed(rng)]


def setup_check(input_size: int, rng: Random, directory: Path, target: str = "passes:rewrite") -> Workload:
    (directory / "passes.py").write_text(TRANSFORM_SOURCE)
    options = ["--qubits", rng.randint(2, 6), "--samples", input_size, "--seed", _sample_seed(rng)]
    return [*QCROSS, "check", target, "--workers=1", *options]


register_task("check a function", 2000, "circuits")(setup_check)
register_task("check a Qiskit pass", 100, "circuits")(
    partial(setup_check, target="qiskit.transpiler.passes:CommutativeCancellation")
)


@register_task("exhaustive", 10_000, "sequences")
def setup_exhaustive_check(input_size: int, rng: Random, directory: Path) -> Workload:
    """Five gates on two qubits give ten operations, so there are 10 ** length sequences."""
    (directory / "passes.py").write_text(TRANSFORM_SOURCE)
    gates = ",".join([*rng.sample(["h", "x", "y", "z", "s", "t", "sx"], 4), rng.choice(["cx", "cz", "ch"])])
    options = ["--gates", gates, "--max-length", max(1, round(log10(input_size)))]
    return [*QCROSS, "exhaustive", "passes:rewrite", "--workers=1", *options]


def setup_results_command(arguments: list[str], input_size: int, rng: Random, directory: Path) -> Workload:
    return [*QCROSS, *arguments, "--out", RESULTS_FACTORY.create_directory(input_size, rng, directory)]


register_task("replay", 5, "findings")(partial(setup_results_command, ["replay"]))
for line in ("findings", "show 0000000", "issue 0000000", "mark 0000000 fixed", "baseline --all", "report"):
    register_task(line.split()[0], 200, "findings")(partial(setup_results_command, line.split()))


@register_task("merge", 200, "findings")
def setup_merge(input_size: int, rng: Random, directory: Path) -> Workload:
    sources = [
        RESULTS_FACTORY.create_directory(input_size, rng, directory),
        RESULTS_FACTORY.create_directory(input_size, rng, directory / "other"),
    ]
    return [*QCROSS, "merge", *sources, "--out", directory / "merged"]


def _sample_seed(rng: Random) -> int:
    return rng.randrange(10**6)

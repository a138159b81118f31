"""Measures how many known SDK bugs a campaign rediscovers, and how quickly.

    python benchmarks/known_bugs.py KNOWN_BUGS_DIRECTORY --out DIR

KNOWN_BUGS_DIRECTORY contains bugs.json, and the pins of each environment in envs/. The `default` preset runs from
scratch in a set of environments that covers every bug. A bug is detected if a finding matches its patterns in
known_bugs.toml, and the reproducer fails in the same environments as the bug's probe, among those where both can
run. Campaigns that are already in DIR are scored without being rerun.
"""

import json
import re
import signal
import sqlite3
import subprocess
import sys
import time
import tomllib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from qcross.execution.environments.managed import install_environment
from qcross.oracles.verdicts import FailureKind
from qcross.platforms.environment import Environment, Requirement
from qcross.program.features import GATE_PREFIX
from qcross.records.findings import Finding
from qcross.report.expectations import split_docstring
from qcross.store import FindingEntry, ResultsStore
from qcross.store.directories import DATABASE_FILENAME
from qcross.triage.confirmation import ScriptRunner
from qcross.triage.trigger_conditions import INCIDENTAL_FEATURES

PLATFORM_BY_PACKAGE = {
    "qiskit": "qiskit",
    "qiskit-aer": "qiskit",
    "cirq-core": "cirq",
    "pyquil": "pyquil",
    "quil": "pyquil",
}
POLL_SECONDS = 15
PYTHON_VERSION = "3.11"
"""The oldest releases in the set have wheels for no later version."""


def _summarize_finding(finding: Finding) -> str:
    """Return the failure's kind, features and options in fixed words, so that no pattern depends on a title."""
    error_type, calls = finding.message.partition(":")[0], finding.test_input.calls
    kinds = {FailureKind.CRASH: f"raises {error_type}", FailureKind.HANG: "hangs"}
    kind = kinds.get(finding.failure_kind, finding.failure_kind.value if calls else "")
    features = sorted(finding.test_input.program.features - INCIDENTAL_FEATURES)
    qualifiers = [feature.removeprefix(GATE_PREFIX) for feature in features]
    options = (option for call in calls for option in call.step.list_non_default_options(call.options))
    return " ".join([kind, f"({', '.join(qualifiers)})", *(f"option {option}" for option in options)])


@dataclass(frozen=True)
class Bug:
    slug: str
    probe: Path
    platform: str
    present_in: frozenset[str]
    component: str
    patterns: tuple[str, ...]

    def is_matched_by(self, entry: FindingEntry) -> bool:
        finding = entry.finding
        # A crash is named after the function that raised, so its call and features are matched too.
        components = [
            finding.component,
            *(call.step.component or call.step_name for call in finding.test_input.calls[-1:]),
        ]
        text = f"{_summarize_finding(finding)}\n{finding.message}\n{split_docstring(finding.script)[1]}"
        if finding.kind == "crash":
            text += "\n" + " ".join(sorted(finding.test_input.program.features))
        is_same_component = any(re.search(self.component, component) for component in components)
        is_same_source = finding.platform == self.platform and is_same_component
        return is_same_source and all(re.search(pattern, text, re.DOTALL) for pattern in self.patterns)


@dataclass(frozen=True)
class BugEnvironment:
    name: str
    pins: tuple[str, ...]

    @property
    def platforms(self) -> set[str]:
        return {
            PLATFORM_BY_PACKAGE[package]
            for pin in self.pins
            if (package := pin.partition("==")[0]) in PLATFORM_BY_PACKAGE
        }

    @property
    def python(self) -> str:
        requirements = tuple(Requirement(pin, module="") for pin in self.pins)
        return install_environment(Environment("known-bugs", (PYTHON_VERSION,), requirements))


def load_known_bugs(directory: Path) -> tuple[list[Bug], list[BugEnvironment]]:
    patterns_by_slug = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    bugs = []
    for bug in json.loads((directory / "bugs.json").read_text()):
        # A bug without patterns is matched by the identifiers in its component.
        names = "|".join(re.findall(r"\w*[A-Z_]\w+", bug["component"])) or re.escape(bug["component"])
        component, *patterns = patterns_by_slug.get(bug["slug"], [names])
        bugs.append(
            Bug(
                bug["slug"],
                directory / "probes" / f"{bug['slug']}.py",
                PLATFORM_BY_PACKAGE[bug["package"]],
                frozenset(bug["present_in"]),
                component,
                tuple(patterns),
            )
        )
    return bugs, [
        BugEnvironment(path.stem, tuple(path.read_text().split()))
        for path in sorted(directory.glob("envs/*.txt"))
    ]


def select_environments(bugs: list[Bug], environments: list[BugEnvironment]) -> Iterator[BugEnvironment]:
    """Yield a greedy set cover of `bugs`."""
    while bugs:
        best_candidate = max(
            environments, key=lambda environment: sum(environment.name in bug.present_in for bug in bugs)
        )
        bugs = [bug for bug in bugs if best_candidate.name not in bug.present_in]
        yield best_candidate


def list_entries(directory: Path, minutes: float) -> list[FindingEntry]:
    if not (directory / DATABASE_FILENAME).exists():
        return []
    with ResultsStore.open(directory) as store:
        return sorted(
            (entry for entry in store.list_shapes() if entry.found_after_seconds <= 60 * minutes),
            key=lambda entry: entry.found_after_seconds,
        )


def get_cpu_seconds(directory: Path, seconds: float) -> float:
    """Return the CPU time used in the first `seconds`. Unlike wall time, it is independent of machine load."""
    with closing(sqlite3.connect(directory / DATABASE_FILENAME)) as database:
        query = "SELECT total(cpu_seconds) FROM batches WHERE ended_after <= ?"
        return float(database.execute(query, (seconds,)).fetchone()[0])


def run_campaign(
    environment: BugEnvironment, directory: Path, minutes: float, target_bugs: list[Bug]
) -> None:
    """Run a campaign until each of `target_bugs` has a matching finding, or for `minutes`."""
    python_options = [f"--python={platform}={environment.python}" for platform in environment.platforms]
    options = [
        f"--minutes={minutes}",
        "--workers=1",
        f"--platforms={','.join(environment.platforms)}",
        f"--out={directory}",
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "qcross", "campaign", *options, *python_options], stdout=sys.stderr
    ) as campaign:
        while campaign.poll() is None:
            time.sleep(POLL_SECONDS)
            entries = list_entries(directory, minutes)
            if entries and all(any(map(bug.is_matched_by, entries)) for bug in target_bugs):
                campaign.send_signal(signal.SIGINT)


def is_consistent_with_probe(
    bug: Bug, entry: FindingEntry, environments: list[BugEnvironment], script_runner: ScriptRunner
) -> bool:
    finding = entry.finding

    def is_consistent(environment: BugEnvironment) -> bool:
        run = script_runner.run(finding.script, environment.python)
        can_run = not run.exit_reason or run.reproduces_failure(finding.exit_reason)
        if not can_run or bool(run.exit_reason) == (environment.name in bug.present_in):
            return True
        # A probe exits with 2 or 3 if it cannot run, which is inconclusive.
        return (
            subprocess.run([environment.python, bug.probe], capture_output=True, check=False).returncode > 1
        )

    return all(
        is_consistent(environment)
        for environment in environments
        if environment.platforms >= set(finding.script_platforms)
    )


def main(
    known_bugs: Path,
    out: Annotated[Path, typer.Option(help="The output directory, with one campaign per environment.")],
    minutes: float = 10,
) -> None:
    bugs, environments = load_known_bugs(known_bugs)
    detected: dict[str, tuple[str, FindingEntry]] = {}
    script_runner = ScriptRunner()
    for environment in select_environments(bugs, environments):
        target_bugs = [bug for bug in bugs if environment.name in bug.present_in and bug.slug not in detected]
        directory = out / environment.name
        if not directory.exists():
            run_campaign(environment, directory, minutes, target_bugs)
        candidates = list_entries(directory, minutes)
        for bug in target_bugs:
            # A finding counts for at most one bug.
            matches = (
                candidate
                for candidate in candidates
                if bug.is_matched_by(candidate) and (environment.name, candidate) not in detected.values()
            )
            if entry := next(
                (
                    candidate
                    for candidate in matches
                    if is_consistent_with_probe(bug, candidate, environments, script_runner)
                ),
                None,
            ):
                detected[bug.slug] = environment.name, entry
        script_runner.stop_idle_servers()
    for bug in bugs:
        environment_name, entry = detected.get(bug.slug, ("", None))
        outcome = (
            f"{entry.found_after_seconds:4.0f} s"
            f" {get_cpu_seconds(out / environment_name, entry.found_after_seconds):5.0f} CPU s"
            f"  {environment_name:24} {entry.finding.id}  {entry.finding.title}"
            if entry
            else "missed"
        )
        print(f"{bug.slug:30} {outcome}")
    print(f"Found {len(detected)} of {len(bugs)}.")


if __name__ == "__main__":
    typer.run(main)

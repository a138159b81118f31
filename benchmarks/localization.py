"""Measures fault localization on the published findings whose cause note names a Python function.

    python benchmarks/localization.py [--python cirq=INTERPRETER] [--platforms cirq,qiskit] [--half tuning]

Each finding is traced again from its stored record, and localization sees neither the note nor the catalog. The
findings with an even id are the tuning half, and the others are the holdout. See docs/localization.md.

A note names a function if it has a word that resolves to a `def` in the SDK's Python source:
- `Class.method`, or a word with an underscore, resolves to the definitions with that name;
- if the note lists Python files, only their definitions count, and any word resolves to those;
- if some of the definitions are in a class that the note or the title names, only those count;
- a note that lists a native source file and no Python file, or that says "native", names none.
A location matches if it is one of these functions, or is nested in one.
"""

import argparse
import ast
import re
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from qcross.execution.sdk_process import SdkProcess, SdkProcessPool
from qcross.records.results import FindingEntry
from qcross.runtime.line_coverage import TEST_FILE_PATTERNS, find_package_directories
from qcross.runtime.tracing.messages import FunctionKey
from qcross.store.collection import FindingCollection
from qcross.triage.confirmation import ScriptRunner
from qcross.triage.failure_trace import FailureTrace
from qcross.triage.source_locations import trace_stored_finding
from qcross.triage.suspiciousness import rank_functions

COLLECTION_DIRECTORY = Path(__file__).parents[1] / "results/findings"
HALVES = ("tuning", "holdout")
TOP_RANK = 3


@cache
def read_sources(process: SdkProcess) -> dict[str, str]:
    """Return the text of each source file of the SDK, by its path relative to site-packages."""
    return {
        path.relative_to(directory.parent).as_posix(): path.read_text("utf-8")
        for directory in map(Path, process.inspect_source(find_package_directories))
        for path in directory.rglob("*.py")
        if not any(map(path.match, TEST_FILE_PATTERNS))
    }


@cache
def list_definitions(source: str) -> list[str]:
    def generate_names(node: ast.AST, prefix: str) -> Iterator[str]:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.FunctionDef):
                yield prefix + child.name
                yield from generate_names(child, f"{prefix}{child.name}.<locals>.")
            elif isinstance(child, ast.stmt):
                yield from generate_names(
                    child, f"{prefix}{child.name}." if isinstance(child, ast.ClassDef) else prefix
                )

    return list(generate_names(ast.parse(source), ""))


def find_named_functions(entry: FindingEntry, sources: dict[str, str]) -> set[FunctionKey]:
    note = " ".join(entry.mark.notes)
    file_names = re.findall(r"[\w/]+\.py\b", note)
    if re.search(r"\bnative\b", note) or (not file_names and re.search(r"\.(rs|[ch]pp)\b", note)):
        return set()
    files = [file for file in sources if any(f"/{file}".endswith(f"/{name}") for name in file_names)]
    words = set(re.findall(r"[A-Za-z_]\w*(?:\.\w+)*", re.sub(r"[\w/]+\.py\b|https?://\S+", "", note)))
    class_names = set(re.findall(r"\w+", f"{note} {entry.finding.title}"))
    keys = set()
    for word in words if files else (word for word in words if "_" in word or "." in word):
        definition = f"def {word.rpartition('.')[2]}("
        matches = {
            FunctionKey(file, name)
            for file in files or sources
            for name in (list_definitions(sources[file]) if definition in sources[file] else ())
            if f".{name}".endswith(f".{word}")
        }
        keys |= {key for key in matches if key.name.rpartition(".")[0] in class_names} or matches
    return keys


def compute_rank(trace: FailureTrace, expected: set[FunctionKey]) -> int | None:
    for rank, function in enumerate(rank_functions(trace), 1):
        file, name = function.key
        if any(
            file == key.file and f"{name}.<locals>.".startswith(f"{key.name}.<locals>.") for key in expected
        ):
            return rank
    return None


def get_half(entry: FindingEntry) -> str:
    return HALVES[int(entry.finding.id, 16) % 2]


def measure_ranks(
    entries: list[FindingEntry], interpreters: dict[str, str]
) -> list[tuple[FindingEntry, int | None]]:
    """Print and return the rank for each of `entries` whose note names a function and whose input still fails."""
    ranks = []
    with SdkProcessPool(interpreters) as processes, ScriptRunner() as script_runner:
        for entry in entries:
            finding = replace(entry.finding, test_input=entry.finding.identifying_input)  # As in triage.
            if not (expected := find_named_functions(entry, read_sources(processes[finding.platform]))):
                continue
            start_seconds = time.process_time() + processes.cpu_seconds + script_runner.cpu_seconds
            trace = trace_stored_finding(finding, processes, script_runner)
            rank = compute_rank(trace, expected) if trace else None
            seconds = time.process_time() + processes.cpu_seconds + script_runner.cpu_seconds - start_seconds
            outcome = f"rank {rank or '-'}" if trace else "passes"
            names = ", ".join(sorted({key.name for key in expected}))
            print(
                f"{finding.id} {finding.platform:9} {get_half(entry):7} {outcome:8} {seconds:5.2f} s  {names[:70]}",
                flush=True,
            )
            ranks += [(entry, rank)] if trace else []
    return ranks


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--python", action="append", default=[], metavar="PLATFORM=INTERPRETER")
    parser.add_argument("--platforms", type=lambda text: text.split(","))
    parser.add_argument("--half", choices=HALVES)
    options = parser.parse_args()
    interpreters = dict(option.split("=", 1) for option in options.python)
    entries = [
        entry
        for entry in FindingCollection(COLLECTION_DIRECTORY).list_entries()
        if options.half in (None, get_half(entry))
    ]
    ranks = []
    for platform in options.platforms or sorted({entry.finding.platform for entry in entries}):
        ranks += measure_ranks(
            [entry for entry in entries if entry.finding.platform == platform], interpreters
        )
    for half in (*HALVES, "all"):
        for kind in ("crash", "other", "any"):
            selected_ranks = [
                rank or float("inf")
                for entry, rank in ranks
                if half in ("all", get_half(entry))
                and kind in ("any", "crash" if entry.finding.kind == "crash" else "other")
            ]
            if count := len(selected_ranks):
                first_count, top_count = (
                    sum(rank <= limit for rank in selected_ranks) for limit in (1, TOP_RANK)
                )
                score = f"{top_count} in the first {TOP_RANK} ({top_count / count:.0%})"
                print(f"{half:7} {kind:5} {count:3} findings: {first_count} first, {score}")


if __name__ == "__main__":
    main()

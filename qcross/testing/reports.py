import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from qcross.program import Instruction, Measure, Operation, Program
from qcross.program.codec import to_json
from qcross.testing.batches import BatchResult
from qcross.testing.counterexamples import Counterexample
from qcross.testing.diagrams import join_paragraphs
from qcross.testing.mismatch_report import format_table

MAX_SOURCE_NODES = 30
MAX_REASON_ROWS = 5


@dataclass(frozen=True, kw_only=True)
class Report:
    transform: str
    platform: str
    inputs: str
    """A description of the generated circuits."""
    tested: int
    """The number of circuits checked, excluding declined and skipped ones."""
    changed: int
    declined: int
    failed: int
    workers: int
    seed: int | None = None
    counterexample: Counterexample | None = None
    skipped: int = 0
    """The number of generated circuits that the SDK or QCross could not handle, which says nothing of the transform."""
    decline_reasons: Mapping[str, int] = field(default_factory=dict, repr=False)
    skip_reasons: Mapping[str, int] = field(default_factory=dict, repr=False)
    features: Mapping[str, int] = field(default_factory=dict, repr=False)
    """The number of passing generated circuits with each family of features that the platform has."""
    lengths: Mapping[int, BatchResult] = field(default_factory=dict, repr=False)

    @property
    def ok(self) -> bool:
        return self.tested > 0 and not self.failed

    def __str__(self) -> str:
        counterexample, name = self.counterexample, self.transform
        seed_text = "" if self.seed is None else f" with seed {self.seed}"
        inputs_line = f"Inputs: {self.inputs}."
        if not self.tested:
            heading = f"FAILED: {name} declined all {self.declined:,} circuits, so nothing was tested."
            return join_paragraphs(f"{heading}\n{inputs_line}", self._format_reason_table())
        if counterexample is None:
            declined_text = f", and declined {self.declined:,} more" if self.declined else ""
            coverage_hint = "" if self.changed else ", so coverage is low: try other gates"
            count_text = f"{self.changed:,}" if self.changed else "none"
            heading = f"OK: {name} preserved the semantics of {self.tested:,} circuits{seed_text}."
            change_summary = f"The transform changed {count_text} of them{declined_text}{coverage_hint}."
            feature_counts = ", ".join(
                f"{family} {count or 'none'}" for family, count in self.features.items()
            )
            features_line = f"\nPassing circuits by feature: {feature_counts}." if feature_counts else ""
            summary = f"{heading}\n{change_summary}\n{inputs_line}{features_line}"
            return join_paragraphs(summary, self._format_reason_table())
        location = f"circuit {self.tested + self.declined + self.skipped:,}"
        if self.lengths:
            location = f"{self.failed:,} of {self.tested:,} circuits"
        notes = [inputs_line]
        if (original_size := counterexample.original_program.size) > counterexample.program.size:
            notes.append(f"The counterexample was reduced from {original_size} operations.")
        if (failed_reruns := counterexample.failed_reruns) < (reruns := counterexample.reruns):
            notes.append(f"The transform is flaky: this input failed {failed_reruns} of {reruns} reruns.")
        if counterexample.is_generated and counterexample.kind == "raised":
            notes.append("To decline such inputs, raise NotImplementedError. To leave them out, use --gates.")
        return join_paragraphs(
            f"FAILED: {name}, on {location}{seed_text}.\n{counterexample.summary}",
            counterexample.evidence,
            self._format_length_table(),
            "\n".join(notes),
            _format_source(counterexample.program),
        )

    def _format_reason_table(self) -> str:
        """Return the most frequent reasons for untested circuits. A check with explicit gates has no such table."""
        rows = []
        for label, reasons in {"declined": self.decline_reasons, "skipped": self.skip_reasons}.items():
            frequent_reasons = Counter(reasons).most_common(MAX_REASON_ROWS)
            rows += [(f"{count:,} {label}", reason) for reason, count in frequent_reasons]
            if other_count := sum(reasons.values()) - sum(count for _, count in frequent_reasons):
                rows.append((f"{other_count:,} {label}", "other reasons"))
        return format_table(("not tested", "reason"), rows) if rows and self.features else ""

    def _format_length_table(self) -> str:
        rows = []
        for gate_count, result in self.lengths.items():
            counts, gates_text = result.counts, _format_gates(result.first_failure)
            rows.append((str(gate_count), f"{counts.total():,}", f"{counts['failed']:,}", gates_text))
        return format_table(("length", "circuits", "failed", "first failure"), rows) if rows else ""

    def as_json(self) -> dict[str, Any]:
        names = ("ok", "transform", "platform", "tested", "changed", "declined", "failed", "seed", "workers")
        counterexample = self.counterexample
        return {name: getattr(self, name) for name in names} | {
            "skipped": self.skipped,
            "decline_reasons": dict(self.decline_reasons),
            "skip_reasons": dict(self.skip_reasons),
            "features": dict(self.features),
            "lengths": [
                {"length": gate_count, "circuits": result.counts.total(), "failed": result.counts["failed"]}
                for gate_count, result in self.lengths.items()
            ],
            "counterexample": counterexample
            and {
                "kind": counterexample.kind,
                "summary": counterexample.summary,
                "operations": counterexample.program.size,
                "input": json.loads(to_json(counterexample.program)),
                "output": counterexample.output and json.loads(to_json(counterexample.output)),
                "distance": counterexample.distance,
                "reruns": counterexample.reruns,
                "failed_reruns": counterexample.failed_reruns,
                "evidence": counterexample.evidence,
            },
        }


class TransformFailed(AssertionError):
    """The transform failed on some circuit, or was tested on none."""

    def __init__(self, report: Report) -> None:
        super().__init__(str(report))
        self.report = report


def _format_gates(failure: Counterexample | None) -> str:
    nodes = failure.original_program.operations if failure else ()
    gates = [node for node in nodes if isinstance(node, Operation | Measure)]
    labels = (f"{getattr(gate, 'name', gate.kind)}({','.join(map(str, gate.qubits))})" for gate in gates)
    return " ".join(labels)


def _format_source(program: Program) -> str:
    """Return `program` as Python source for a regression test, or "" if it has no compact form."""
    is_flat = all(
        isinstance(node, Operation) and not (node.modifiers or node.data) for node in program.operations
    )
    if (
        not is_flat
        or program.registers
        or program.symbols
        or program.qubit_registers
        or program.size > MAX_SOURCE_NODES
    ):
        return ""
    return (
        f"As Python: Program({program.num_qubits}, [{', '.join(map(_format_operation, program.operations))}])"
    )


def _format_operation(node: Instruction) -> str:
    assert isinstance(node, Operation)
    return f'Operation("{node.name}", {list(node.qubits)}{f", {list(node.params)}" if node.params else ""})'

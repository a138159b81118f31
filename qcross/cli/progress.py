import shlex
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.padding import Padding
from rich.progress_bar import ProgressBar
from rich.table import Column, Table

from qcross.campaign.coordinator import Coordinator
from qcross.cases import plugins
from qcross.cli.pull_request import print_pull_request_summary
from qcross.escaping import to_single_line
from qcross.platforms.services import format_enable_hint
from qcross.records.metrics import Metric
from qcross.report.details import count_by_novelty
from qcross.report.labels import format_duration, get_status_label
from qcross.store import FindingEntry, ResultsStore
from qcross.store.directories import RESULTS_ROOT

LOG_INTERVAL_SECONDS = 10.0
"""The minimum interval between log lines without a terminal. It grows to 2% of the elapsed time."""
REFRESH_INTERVAL_SECONDS = 0.5
MAX_LISTED_FINDINGS = 10
"""The summary lists this many of the novel findings."""


class ProgressDisplay:
    """A live panel on a terminal, and log lines otherwise. New findings are printed immediately."""

    def __init__(self, coordinator: Coordinator, console: Console) -> None:
        self._coordinator, self._console = coordinator, console
        self._live_display = Live(console=console, auto_refresh=False, transient=True)
        self._platforms = coordinator.store.get_campaign().settings.preset.platforms
        self._discoveries = coordinator.store.list_discoveries()
        self._entries = coordinator.store.list_entries()
        self._last_refresh_seconds = self._last_log_seconds = coordinator.elapsed_seconds

    @contextmanager
    def activate_display(self) -> Iterator[None]:
        with self._live_display if self._console.is_terminal else nullcontext():
            try:
                yield
            finally:
                self._print_new_findings()

    def refresh(self) -> None:
        elapsed_seconds = self._coordinator.elapsed_seconds
        if elapsed_seconds - self._last_refresh_seconds < REFRESH_INTERVAL_SECONDS:
            return
        self._last_refresh_seconds = elapsed_seconds
        self._print_new_findings()
        if self._console.is_terminal:
            self._live_display.update(self._build_panel(), refresh=True)
        elif elapsed_seconds - self._last_log_seconds >= max(LOG_INTERVAL_SECONDS, elapsed_seconds / 50):
            self._last_log_seconds = elapsed_seconds
            rates = ", ".join(f"{name} {self._format_rate(name)}" for name in self._platforms)
            skip_count = self._coordinator.metrics.get_total(Metric.SKIP_REASONS)
            fields = self._format_progress(), rates, f"{skip_count:,.0f} skipped", self._format_findings()
            self._console.print(" | ".join(fields), soft_wrap=True)

    def _print_new_findings(self) -> None:
        for discovery in self._coordinator.store.list_discoveries(offset=len(self._discoveries)):
            self._discoveries.append(discovery)
            seconds, finding_id, _ = discovery
            entries = self._coordinator.store.list_stored_entries(prefix=finding_id)
            self._entries.append(entry := next(entry for entry in entries if entry.finding.id == finding_id))
            title = to_single_line(entry.finding.title)
            line = f"{format_duration(seconds)}  found {finding_id}  {get_status_label(entry):<14}  {title}"
            self._console.print(line, style="bold" if entry.is_novel else "dim", soft_wrap=True)

    def _compute_completed_fraction(self) -> float:
        budget, case_count = self._coordinator.budget, self._coordinator.metrics.get_value(Metric.CASES)
        case_fraction = case_count / budget.cases if budget.cases else 0.0
        return min(1.0, max(case_fraction, self._coordinator.elapsed_seconds / budget.seconds))

    def _format_progress(self) -> str:
        elapsed_seconds, fraction = self._coordinator.elapsed_seconds, self._compute_completed_fraction()
        remaining_text = format_duration(elapsed_seconds * (1 / fraction - 1)) if fraction else "?"
        case_count = self._coordinator.metrics.get_value(Metric.CASES)
        return f"{format_duration(elapsed_seconds)}  {fraction:.0%}, {remaining_text} left | {case_count:,.0f} cases"

    def _format_rate(self, platform: str) -> str:
        execution_count = self._coordinator.metrics.get_value(Metric.EXECUTIONS, platform=platform)
        return f"{execution_count / self._coordinator.elapsed_seconds:.1f}/s"

    def _format_findings(self) -> str:
        text = f"findings: {_format_finding_counts(self._entries)}"
        if self._discoveries:
            text += f", the last {format_duration(self._coordinator.elapsed_seconds - self._discoveries[-1][0])} ago"
        error_count = self._coordinator.metrics.get_value(Metric.HARNESS_ERRORS)
        return text + (f" | {error_count:,.0f} harness errors" if error_count else "")

    def _build_panel(self) -> RenderableType:
        metrics = self._coordinator.metrics
        skip_counts = metrics.get_breakdown(Metric.SKIP_REASONS)
        columns = (Column(heading, justify="right") for heading in ("executions", "rate", "skipped"))
        table = Table("platform", *columns, box=None, pad_edge=False)
        for name in self._platforms:
            skip_count = sum(count for (platform, _), count in skip_counts.items() if platform == name)
            execution_count = metrics.get_value(Metric.EXECUTIONS, platform=name)
            table.add_row(name, f"{execution_count:,.0f}", self._format_rate(name), f"{skip_count:,.0f}")
        bar = ProgressBar(total=1, completed=self._compute_completed_fraction(), width=60)
        return Group(Padding(bar, (1, 0, 0, 0)), self._format_progress(), table, self._format_findings())


def _format_finding_counts(entries: list[FindingEntry]) -> str:
    novel_count, catalogued_count = count_by_novelty(entries)
    counts = {"catalogued": catalogued_count, "marked": len(entries) - novel_count - catalogued_count}
    return ", ".join(
        [f"{novel_count:,} new", *(f"{count:,} {name}" for name, count in counts.items() if count)]
    )


def _print_novel_findings(entries: list[FindingEntry], console: Console) -> None:
    console.print("\nNew findings", style="bold")
    for entry in entries[:MAX_LISTED_FINDINGS]:
        title = ("Regressed: " if entry.has_regressed else "") + to_single_line(entry.finding.title)
        console.print(
            f"  {entry.finding.id}  {entry.finding.priority:<6}  {entry.finding.platform:<9}  {title}",
            soft_wrap=True,
        )
    if len(entries) > MAX_LISTED_FINDINGS:
        console.print(f"  and {len(entries) - MAX_LISTED_FINDINGS:,} more")


def print_summary(store: ResultsStore, summary: dict[str, Any], console: Console) -> None:
    stop_reasons = {"time": "time limit", "cases": "case limit", "interrupted": "interrupted"}
    stop_reasons["import"] = "the head cannot be imported"
    test_format = "{tests:,}: {flagged:,} flagged, {cleared:,} cleared on fresh samples"
    duration, statistics = format_duration(summary["seconds"]), summary["statistics"]
    entries = store.list_entries()
    if novel_entries := [entry for entry in entries if entry.is_novel]:
        _print_novel_findings(novel_entries, console)
    rows = {
        "Findings": _format_finding_counts(entries),
        "Cases": f"{summary['cases']:,} in {duration}, {summary['cpu_seconds']:,.0f} CPU seconds",
        "Executions": ", ".join(f"{name} {count:,}" for name, count in summary["executions"].items()),
        "Skipped": f"{sum(summary['skipped'].values()):,}",
        "KS tests": test_format.format(**statistics["ks"]),
        "Fit tests": test_format.format(**statistics["fit"]),
        "Harness errors": f"{summary['harness_errors']:,}",
        "Suspects": f"{summary['suspects']:,} unconfirmed, {summary['untriaged']:,} failures not triaged",
        "Report": str(store.directory / "report.html"),
    }
    console.print(f"\nThe campaign stopped: {stop_reasons[summary['stopped_because']]}.")
    for name, text in rows.items():
        console.print(f"  {name:<15} {text}", soft_wrap=True)
    settings, platforms = store.get_campaign().settings, plugins.load_platforms()
    for platform_name in settings.preset.platforms:
        for name in platforms[platform_name].services:
            if name not in settings.services:
                console.print(f"  {name:<15} skipped: {format_enable_hint(name)}", soft_wrap=True)
    for package, command in summary["missing_requirements"].items():
        console.print(f"Steps that need {package} were skipped. To install it: {command}", soft_wrap=True)
    for error in store.list_error_groups("harness_errors")[:5]:
        occurrences = f"{error.count:,} times, first in case {error.first_case_number}"
        console.print(f"Harness error, {occurrences}: {error.description}")
    if settings.pull_request:
        print_pull_request_summary(store, console)
    path_text = "" if store.directory.parent == RESULTS_ROOT else f" {shlex.quote(str(store.directory))}"
    if summary["stopped_because"] == "interrupted":
        out_option = path_text and f" --out{path_text}"
        console.print(f"\nTo resume: qcross campaign --resume{out_option}", soft_wrap=True)
    new_option = " --new" if 0 < len(novel_entries) < len(entries) else ""
    console.print(f"\nNext: qcross findings{path_text}{new_option}", soft_wrap=True)

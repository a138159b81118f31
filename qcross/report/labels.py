from collections.abc import Mapping

from qcross.oracles.verdicts import FailureKind
from qcross.records.findings import Finding
from qcross.store import FindingEntry, ReviewStatus

MISSING_FEATURE = "missing feature"
MINOR_KINDS = {
    FailureKind.PHASE.value: "Correct up to a global phase, which is observable under a control.",
    MISSING_FEATURE: "The SDK's error states that this is not implemented.",
}
"""The lowest-severity kinds, with their explanations."""


def format_count(item_count: float, noun: str, plural: str = "") -> str:
    return f"{item_count:,.0f} {noun if item_count == 1 else plural or noun + 's'}"


def format_percentage(count: int, total: int) -> str:
    """Round down, so that 100% means all."""
    return f"{100 * count // max(total, 1)}%"


def format_fraction(count: int, total: int) -> str:
    return f"{count:,} of {total:,} ({format_percentage(count, total)})"


def format_duration(seconds: float) -> str:
    minutes, seconds = divmod(round(max(0, seconds)), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def get_kind_label(finding: Finding) -> str:
    return MISSING_FEATURE if finding.missing_feature else finding.failure_kind.value


def get_severity(finding: Finding) -> str:
    """Return "silent", "error" or "minor", which selects the display style of `finding`."""
    is_minor = get_kind_label(finding) in MINOR_KINDS
    return "minor" if is_minor else "error" if finding.severity_rank else "silent"


def get_status_label(entry: FindingEntry) -> str:
    status = entry.mark.status
    if status is ReviewStatus.NEW and entry.finding.unconfirmed_reason:
        return "suspect"
    if entry.has_regressed:
        return "regressed"
    if entry.is_new and not entry.is_novel:
        return "catalogued"
    labels = {ReviewStatus.KNOWN: "known upstream", ReviewStatus.DUPLICATE_OF: "duplicate"}
    return labels.get(status, status.value)


def describe_reliability(finding: Finding) -> str:
    if not finding.total_runs:
        return "not run in a fresh process"
    return f"failed {finding.failed_runs} of {format_count(finding.total_runs, 'run')} in a fresh process"


def format_versions(versions: Mapping[str, str]) -> str:
    return ", ".join(f"{package} {version}" for package, version in versions.items())


def get_summary_fields(entry: FindingEntry) -> dict[str, str]:
    finding, origin, kind = entry.finding, entry.finding.origin, get_kind_label(entry.finding)
    original_size, reduced_size = origin.test_input.program.size, finding.test_input.program.size
    fields = {
        "Suspect": finding.unconfirmed_reason,
        "Kind": f"{kind}. {MINOR_KINDS[kind]}" if kind in MINOR_KINDS else kind,
        "Location": f"{finding.component}, in {finding.upstream_project.repository}",
        "Same cause": "\n".join(f"{shape.finding.id} {shape.finding.title}" for shape in entry.shapes),
        "Script": describe_reliability(finding),
        "Versions": format_versions(finding.versions),
        "Releases": finding.release_history,
        "First seen": f"seed {origin.seed}, case {origin.case_number}, {format_duration(entry.found_after_seconds)} in",
        "Hits": f"{entry.hit_count:,}",
        "Reduced": f"from {format_count(original_size, 'operation')} to {reduced_size}"
        if original_size
        else "",
        "Relations": ", ".join(origin.relations),
        "Status": f"{get_status_label(entry)} {entry.mark.reference}".strip(),
        "Notes": "\n".join(entry.mark.notes),
    }
    return {name: text for name, text in fields.items() if text}


def describe_outcome(finding: Finding) -> str:
    """Return the script's output, preceded by the failure message unless the output contains it."""
    message = finding.message.strip()
    return finding.output if message in finding.output else f"{message}\n{finding.output}".strip()


def format_amplitude(value: complex) -> str:
    real_part, imaginary_part = round(value.real, 4) + 0, round(value.imag, 4) + 0  # Normalizes -0.0 to 0.0.
    if not imaginary_part:
        return f"{real_part:g}"
    return f"{real_part:g}{imaginary_part:+g}i" if real_part else f"{imaginary_part:g}i"

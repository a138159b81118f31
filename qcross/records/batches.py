"""The messages between the coordinator and its workers."""

from dataclasses import dataclass, field

from qcross.cases.policy import Policy, Trigger
from qcross.cases.preset import Preset
from qcross.program import Program
from qcross.records.changes import PullRequest
from qcross.records.findings import Finding, Origin
from qcross.records.line_coverage import LineBitmaps
from qcross.records.metrics import Metrics


@dataclass(frozen=True)
class CampaignSettings:
    preset: Preset
    seed: int
    interpreters: dict[str, str] = field(default_factory=dict)
    corpus: tuple[Program, ...] = ()
    """Stored by value, so that a campaign can resume after the corpus files change."""
    services: dict[str, str] = field(default_factory=dict)
    """The URL of each enabled service, by name."""
    use_catalog: bool = True
    pull_request: PullRequest | None = None
    """Set by `--base`."""


@dataclass(frozen=True)
class Batch:
    case_numbers: range
    policy: Policy
    known_triggers: tuple[Trigger, ...]
    """All triggers of the campaign. Triage uses them even if a non-adaptive `policy` avoids none."""
    remaining_seconds: float
    """The campaign's remaining time. It is a duration, because clocks differ between machines."""
    report_interval_seconds: float
    """The worker returns a partial result after this interval, or immediately on a finding."""
    campaign_metrics: Metrics | None = None
    """With `--base`, the campaign's totals of AIMING_METRICS."""


@dataclass(frozen=True)
class UntriagedFailure:
    """A failure that was not triaged because the triage budget was exhausted."""

    signature: str
    origin: Origin


@dataclass
class BatchResult:
    completed_cases: range
    """The prefix of `Batch.case_numbers` that the worker completed."""
    digest: int = 0
    """A checksum of the completed cases, independent of how they were split into batches."""
    metrics: Metrics = field(default_factory=Metrics)
    findings: list[Finding] = field(default_factory=list)
    hit_finding_ids: list[str] = field(default_factory=list)
    triggers: list[Trigger] = field(default_factory=list)
    untriaged: list[UntriagedFailure] = field(default_factory=list)
    harness_errors: list[tuple[int, str, str]] = field(default_factory=list)
    """(case number, message, traceback) tuples."""
    new_lines: LineBitmaps = field(default_factory=dict)
    """The SDK lines that this worker reached for the first time."""

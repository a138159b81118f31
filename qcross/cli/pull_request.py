"""The part of `qcross campaign` that handles `--base`."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from rich.console import Console

from qcross.campaign.pool import WorkerPool
from qcross.campaign.pull_request.import_failures import list_start_regressions
from qcross.campaign.pull_request.tree_diff import compare_installations
from qcross.errors import BadInput, HarnessError
from qcross.escaping import to_single_line
from qcross.execution.environments.interpreters import InterpreterProvider
from qcross.execution.installation import Installation
from qcross.records.batches import BatchResult, CampaignSettings
from qcross.records.findings import Finding
from qcross.report.job_summary import (
    JOB_SUMMARY_FILENAME,
    describe_changes,
    format_headline,
    format_statement_coverage,
    list_gaps,
)
from qcross.report.sarif import SARIF_FILENAME
from qcross.store import Campaign, ResultsStore
from qcross.store.change_review import ChangeReview


def attach_pull_request(
    campaign: Campaign,
    interpreters: InterpreterProvider,
    base_interpreters: Mapping[str, str],
    report_status: Callable[[str], None],
) -> Campaign:
    """Return `campaign` with the changes since its base, if it has one. A resumed campaign's must be the same."""
    settings, stored = campaign.settings, campaign.settings.pull_request
    if not (base_interpreters := stored.base_interpreters if stored else base_interpreters):
        return campaign
    for name in base_interpreters:
        if name not in settings.preset.platforms:
            raise BadInput(
                f"--base names {name}, but the platforms are {', '.join(settings.preset.platforms)}."
            )
    pull_request = compare_installations(
        interpreters.require_interpreters(base_interpreters), base_interpreters
    )
    for name, changes in pull_request.changes.items():
        if stored and (name not in stored.changes or stored.changes[name].digest != changes.digest):
            raise BadInput(
                f"The change to {name} differs from the one that this campaign tested. Omit --resume."
            )
        report_status(f"{name}: {describe_changes(changes)}")
    return replace(campaign, settings=replace(settings, pull_request=pull_request))


def warm_up_pool(
    pool: WorkerPool, settings: CampaignSettings, interpreters: InterpreterProvider
) -> tuple[Installation, list[Finding]]:
    """Start the SDKs. If a head does not start because the change breaks an import, return that regression."""
    try:
        return pool.warm_up(), []
    except (BadInput, HarnessError):
        if not (pull_request := settings.pull_request):
            raise
        head_interpreters = interpreters.require_interpreters(pull_request.base_interpreters)
        if not (findings := list_start_regressions(pull_request, head_interpreters, settings.seed)):
            raise
    return Installation(
        {key: value for item in findings for key, value in item.versions.items()}, {}
    ), findings


def record_start_regressions(store: ResultsStore, findings: list[Finding]) -> None:
    """End the campaign with `findings`, which prevent every case."""
    hit_ids = [finding.id for finding in findings]
    store.record_batch(BatchResult(range(0), findings=findings, hit_finding_ids=hit_ids), 0, 0.0)
    store.update_campaign(stop_reason="import")


def print_pull_request_summary(store: ResultsStore, console: Console) -> None:
    review = ChangeReview.from_store(store)
    console.print(
        f"\n{format_headline(review)} {format_statement_coverage(review)}", style="bold", soft_wrap=True
    )
    lines = [
        *(f"Needs review: {entry.finding.id}  {entry.finding.title}" for entry in review.suspects),
        *(f"Fixed: {bug_id}  {title}" for bug_id, title in review.fixed_bugs.items()),
        *(f"Not tested: {gap.description}: {len(gap.items):,}" for gap in list_gaps(review)),
        f"Failures that also occur on the base: {sum(review.old_failures.values()):,}",
        f"Details: {store.directory / JOB_SUMMARY_FILENAME}, {store.directory / SARIF_FILENAME}",
    ]
    for line in lines:
        console.print(f"  {to_single_line(line)}", soft_wrap=True)

import math
import secrets
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from qcross.campaign.coordinator import CampaignBudget, Coordinator
from qcross.campaign.pool import LocalPool, WorkerPool
from qcross.cases.planner import get_enabled_pipelines
from qcross.cli.options import select_preset
from qcross.cli.progress import ProgressDisplay, print_summary
from qcross.cli.pull_request import attach_pull_request, record_start_regressions, warm_up_pool
from qcross.errors import BadInput
from qcross.execution.cores import count_available_cores
from qcross.execution.environments.interpreters import InterpreterProvider
from qcross.execution.signals import handle_stop_signals
from qcross.records.batches import CampaignSettings
from qcross.records.results import STOP_REASON_MERGED
from qcross.report import write_reports
from qcross.report.console import EscapingConsole
from qcross.report.labels import format_count, format_versions
from qcross.store import Campaign, ResultsStore, trust
from qcross.store.baseline import find_baseline, load_upstream_marks, read_baseline
from qcross.store.directories import choose_new_directory, find_results_directory, lock_directory
from qcross.store.summary import summarize_campaign
from qcross.translation.corpus import read_corpus
from qcross.translation.files import ReadOptions

DEFAULT_BUDGET_SECONDS = 600.0


@dataclass(frozen=True)
class CampaignOptions:
    """The options of `qcross campaign`. None selects the default, or the value of the resumed campaign."""

    budget_seconds: float | None
    budget_cases: int | None
    seed: int | None
    worker_count: int | None
    preset_name: str | None
    platforms: str | None
    interpreters: InterpreterProvider
    output_directory: Path | None
    resume: bool
    baseline_path: Path | None
    scheduler_address: str | None
    corpus_paths: list[Path]
    trust: bool
    use_catalog: bool
    base_interpreters: dict[str, str] = field(default_factory=dict)


def run_campaign(options: CampaignOptions, services: dict[str, str], *, quiet_stdout: bool) -> dict[str, Any]:
    console = EscapingConsole(stderr=True)
    report_status = partial(console.print, soft_wrap=True)
    baseline_path = find_baseline(options.baseline_path)
    marks = read_baseline(baseline_path) if baseline_path else {}
    if options.resume:
        directory = find_results_directory(options.output_directory)
        campaign = _load_resumed_campaign(options, directory)
        if services.keys() != campaign.settings.services.keys():
            flags = " and ".join(f"--{name}" for name in campaign.settings.services) or "no server"
            raise BadInput(f"The campaign in {directory} ran with {flags}. Resume with the same options.")
        if options.corpus_paths:
            console.print("--corpus is ignored with --resume, which uses the stored corpus.")
    else:
        directory = choose_new_directory(options.output_directory)
        campaign = _create_campaign(options, report_status)
    if campaign.settings.use_catalog:
        marks = load_upstream_marks() | marks
    campaign = replace(campaign, settings=replace(campaign.settings, services=services))
    get_enabled_pipelines(campaign.settings.preset, services)  # Validate before starting workers.
    interpreters = replace(options.interpreters, overrides=campaign.settings.interpreters)
    interpreters.require_interpreters(campaign.settings.preset.platforms)
    campaign = attach_pull_request(campaign, interpreters, options.base_interpreters, report_status)
    with _create_pool(options, campaign.settings, report_status) as pool:
        # Create the directory only after the SDKs have started, so that a startup failure leaves no files.
        installation, start_regressions = warm_up_pool(pool, campaign.settings, interpreters)
        versions, requirements = installation.versions, installation.missing_requirements
        for package, old_version in campaign.versions.items():
            if versions.get(package) != old_version:
                console.print(f"{package} was {old_version} and is now {versions.get(package, 'missing')}.")
        campaign = replace(campaign, versions=versions, missing_requirements=requirements, stop_reason="")
        open_store = ResultsStore.open if options.resume else partial(ResultsStore.create, campaign=campaign)
        with lock_directory(directory), open_store(directory) as store, store.use_write_ahead_log():
            store.migrate()
            store.update_campaign(**vars(campaign))
            store.add_source_files(installation.executable_lines)
            store.set_marks(marks, from_baseline=True)
            trust.record_trust(trust.list_campaign_executables(campaign))
            budget = CampaignBudget(campaign.budget_seconds or math.inf, campaign.budget_cases)
            coordinator = Coordinator(store, pool, budget, installation.identifiers)
            with handle_stop_signals(coordinator.interrupt):
                if start_regressions:
                    record_start_regressions(store, start_regressions)
                else:
                    report_status(f"Self-test passed. Seed {campaign.settings.seed}, results in {directory}")
                    report_status(format_versions(versions))
                    progress_display = ProgressDisplay(coordinator, console)
                    with progress_display.activate_display():
                        coordinator.run(progress_display.refresh)
                write_reports(store)
                summary = summarize_campaign(store)
                print_summary(store, summary, console if quiet_stdout else EscapingConsole())
            return summary


def _create_pool(
    options: CampaignOptions, settings: CampaignSettings, report_status: Callable[[str], None]
) -> AbstractContextManager[WorkerPool]:
    if options.scheduler_address is None:
        worker_count = options.worker_count or count_available_cores()
        workers_text = format_count(worker_count, "worker")
        report_status(f"Starting {workers_text} and running the self-test on each platform...")
        return LocalPool(settings, worker_count)
    if options.worker_count:
        raise BadInput(f"--workers {options.worker_count} conflicts with --scheduler; omit --workers.")
    if find_spec("distributed") is None:
        raise BadInput('--scheduler requires Dask. In the QCross directory, run: pip install ".[dask]"')
    from qcross.campaign.cluster import ClusterPool

    address = options.scheduler_address
    report_status(f"Waiting for a worker at {address} to pass the self-test on each platform...")
    return ClusterPool(settings, address, report_status, offline=options.interpreters.offline)


def _create_campaign(options: CampaignOptions, report_status: Callable[[str], None]) -> Campaign:
    name = options.preset_name or "default"
    platforms = (
        options.platforms if options.platforms is not None else ",".join(options.base_interpreters) or None
    )
    preset = select_preset(name, platforms, options.interpreters)
    seed = options.seed if options.seed is not None else secrets.randbelow(10**6) if preset.adaptive else 0
    read_options = ReadOptions(interpreters=options.interpreters)
    corpus = read_corpus(options.corpus_paths, read_options, report_status) if options.corpus_paths else ()
    interpreter_paths = dict(options.interpreters.overrides)
    return Campaign(
        CampaignSettings(preset, seed, interpreter_paths, corpus, use_catalog=options.use_catalog),
        preset_name=Path(name).stem,
        start_time=datetime.now().astimezone().isoformat(timespec="seconds"),
        budget_seconds=None if options.budget_cases else options.budget_seconds or DEFAULT_BUDGET_SECONDS,
        budget_cases=options.budget_cases,
    )


def _load_resumed_campaign(options: CampaignOptions, directory: Path) -> Campaign:
    with ResultsStore.open(directory) as store:
        campaign = store.get_campaign()
    if campaign.stop_reason == STOP_REASON_MERGED:
        raise BadInput(f"{directory} was created by `qcross merge`. Resume its source campaigns instead.")
    settings = campaign.settings
    if options.base_interpreters and not settings.pull_request:
        raise BadInput(f"The campaign in {directory} ran without --base. Omit it to resume.")
    if settings.use_catalog and not options.use_catalog:
        raise BadInput(f"The campaign in {directory} ran without --no-catalog. Omit it to resume.")
    old_values = settings.preset.model_dump() | {"seed": settings.seed}
    preset = select_preset(options.preset_name or "default", options.platforms)
    new_values = preset.model_dump(exclude={"description", "platforms"}) if options.preset_name else {}
    new_values |= preset.model_dump(include={"platforms"}) if options.platforms else {}
    new_values |= {"seed": options.seed} if options.seed is not None else {}
    changed_keys = [key for key, value in new_values.items() if value != old_values[key]]
    if differences := [f"{key} was {old_values[key]} and would be {new_values[key]}" for key in changed_keys]:
        raise BadInput(f"The options differ from the campaign in {directory}: {'; '.join(differences)}.")
    if options.budget_seconds or options.budget_cases:
        campaign = replace(campaign, budget_seconds=options.budget_seconds, budget_cases=options.budget_cases)
    # Fixed options are written into scripts, so validate the stored preset like a preset file.
    paths = {**settings.interpreters, **options.interpreters.overrides}
    settings = replace(settings, preset=settings.preset.resolve_names(), interpreters=paths)
    if pull_request := settings.pull_request:
        base_paths = pull_request.base_interpreters | options.base_interpreters
        settings = replace(settings, pull_request=replace(pull_request, base_interpreters=base_paths))
    campaign = replace(campaign, settings=settings)
    explicit_paths = *options.interpreters.overrides.values(), *options.base_interpreters.values()
    overrides = trust.list_interpreter_executables(explicit_paths)
    executables = [entry for entry in trust.list_campaign_executables(campaign) if entry not in overrides]
    trust.require_trust(executables, directory, is_approved=options.trust)
    return campaign

import math
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from qcross.cli import options
from qcross.cli.output import ignore_closed_output, print_status
from qcross.cli.servers import StartServersOption, add_service_options, open_services
from qcross.errors import BadInput

_SCHEDULER_HELP = "Run on the workers of this Dask scheduler."
_SEED_HELP = "[default: 0 for a non-adaptive preset, else random]"
_CONFIG_HELP = "A preset: default, thesis, smoke or a TOML file."
_CORPUS_HELP = "Circuits to mutate: a file or a directory. Python files are executed. Repeatable."
_OUT_HELP = "The results directory. [default: a new one under results/]"
_RESUME_HELP = "Resume the newest campaign, or the one in --out."
_BASELINE_HELP = "The baseline file with the status of known findings. [default: qcross-baseline.json]"
_FAIL_HELP = "Exit with 1 if a finding has no mark and no upstream report, or has regressed."
_BASE_HELP = "The SDK before a change. Fuzz the change, and report only regressions. Repeatable."
_NO_CATALOG_HELP = "Disable the built-in catalog of known bugs."


@add_service_options
def start_campaign(
    hours: Annotated[float | None, Option(metavar="H", help="Time limit. [default: 10 minutes]")] = None,
    minutes: Annotated[float | None, Option(metavar="M", help="Time limit.")] = None,
    case_count: Annotated[int | None, Option("--cases", metavar="N", help="Case limit.")] = None,
    seed: Annotated[int | None, Option(metavar="S", help=_SEED_HELP)] = None,
    worker_count: Annotated[
        int | None, Option("--workers", metavar="W", min=1, max=1024, help="[default: one for each core]")
    ] = None,
    preset_name: Annotated[str | None, Option("--config", metavar="NAME|FILE", help=_CONFIG_HELP)] = None,
    platforms: options.PlatformsOption = None,
    python_options: options.PythonOption = None,
    base_options: Annotated[
        list[str] | None, Option("--base", metavar=options.PYTHON_METAVAR, help=_BASE_HELP)
    ] = None,
    offline: options.OfflineOption = False,
    trust: options.TrustOption = False,
    corpus_paths: Annotated[list[Path] | None, Option("--corpus", metavar="PATH", help=_CORPUS_HELP)] = None,
    output_directory: Annotated[Path | None, Option("--out", metavar="DIR", help=_OUT_HELP)] = None,
    resume: Annotated[bool, Option("--resume", help=_RESUME_HELP)] = False,
    baseline_path: Annotated[Path | None, Option("--baseline", metavar="FILE", help=_BASELINE_HELP)] = None,
    fail_on_new: Annotated[bool, Option("--fail-on-new", help=_FAIL_HELP)] = False,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help=_SCHEDULER_HELP)] = None,
    no_catalog: Annotated[bool, Option("--no-catalog", help=_NO_CATALOG_HELP)] = False,
    start_servers: StartServersOption = False,
    as_json: options.JsonOption = False,
    **service_urls: str | None,
) -> None:
    """Fuzz the SDKs and triage the failures."""
    from qcross.cli.launch import CampaignOptions, run_campaign

    budget_options = {"hours": hours, "minutes": minutes, "cases": case_count}
    budgets = {name: value for name, value in budget_options.items() if value is not None}
    if len(budgets) > 1:
        raise BadInput(f"Pass only one of --hours, --minutes and --cases, not --{' and --'.join(budgets)}.")
    for name, value in budgets.items():
        if not 0 < value < math.inf:
            raise BadInput(f"--{name} must be a positive number, not {value}.")
    budget_seconds = hours * 3600 if hours else minutes * 60 if minutes else None
    campaign_options = CampaignOptions(
        budget_seconds,
        case_count,
        seed,
        worker_count,
        preset_name,
        platforms,
        options.parse_interpreters(python_options, offline=offline),
        output_directory,
        resume,
        baseline_path,
        scheduler,
        corpus_paths or [],
        trust,
        use_catalog=not no_catalog,
        base_interpreters=options.parse_interpreter_paths("--base", base_options),
    )
    with ignore_closed_output(), open_services(service_urls, start=start_servers) as urls:
        summary = run_campaign(campaign_options, urls, quiet_stdout=as_json)
        if as_json:
            options.print_json(summary)
        if fail_on_new and (catalogued_count := summary["new_findings"] - summary["novel_findings"]):
            print_status(
                f"--fail-on-new also counts the catalogued findings that have no upstream report and no mark "
                f"({catalogued_count}). `qcross baseline --all` accepts them."
            )
    if fail_on_new and summary["new_findings"]:
        raise Exit(1)

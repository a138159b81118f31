from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from qcross.cases import plugins
from qcross.cli import options
from qcross.cli.output import print_escaped_text, print_status
from qcross.cli.servers import StartServersOption, add_service_options, open_services
from qcross.escaping import to_single_line

_BASELINE_HELP = "Also mark fixed findings here. [default: qcross-baseline.json]"


@add_service_options
def replay_findings(
    finding_id: Annotated[str | None, Argument(metavar="[ID]", help="[default: every finding]")] = None,
    python_options: options.PythonOption = None,
    offline: options.OfflineOption = False,
    trust: options.TrustOption = False,
    baseline_path: Annotated[Path | None, Option("--baseline", metavar="FILE", help=_BASELINE_HELP)] = None,
    start_servers: StartServersOption = False,
    results_directory: options.DirectoryOption = None,
    as_json: options.JsonOption = False,
    **service_urls: str | None,
) -> None:
    """Rerun findings in the interpreters that the campaign used, or in others, and mark those that are fixed.

    Exits with 1 unless all are fixed.
    """
    from qcross.campaign.replays import ReplayRecorder, choose_interpreters
    from qcross.execution.sdk_process import SdkProcessPool
    from qcross.execution.servers import get_server_versions
    from qcross.platforms.services import format_enable_hint
    from qcross.store.baseline import find_baseline
    from qcross.triage.confirmation import ScriptRun, ScriptRunner

    interpreters = options.parse_interpreters(python_options, offline=offline)
    records, logged_interpreters = [], set[tuple[str, str]]()
    with (
        options.open_findings(results_directory) as store,
        open_services(service_urls, start=start_servers) as urls,
        SdkProcessPool(interpreters.overrides, services=urls) as process_pool,
        ScriptRunner(urls) as script_runner,
    ):
        entries = [store.get_entry(finding_id)] if finding_id else store.list_entries()
        entries = [shape for entry in entries for shape in (entry, *entry.shapes)]
        findings = [entry.finding for entry in entries]
        interpreter_paths = choose_interpreters(store, findings, interpreters, is_approved=trust)
        recorder = ReplayRecorder(store, find_baseline(baseline_path), print_status)
        platforms = plugins.load_platforms()
        service_platforms = [name for name, platform in platforms.items() if platform.services.keys() & urls]
        interpreters.require_interpreters(service_platforms)
        get_server_versions(process_pool)
        for entry, finding_interpreters in zip(entries, interpreter_paths, strict=True):
            finding = entry.finding
            for name, interpreter in sorted(finding_interpreters.items() - logged_interpreters):
                print_status(f"Replaying {name} in {interpreter}")
                logged_interpreters.add((name, interpreter))
            if missing_services := [name for name in finding.services if name not in urls]:
                run = ScriptRun("no server", format_enable_hint(missing_services[0]), is_unrunnable=True)
            else:
                run = script_runner.rerun_finding(finding, finding_interpreters)
                get_server_versions(process_pool, finding.services)  # Raises if a server has exited.
            outcome = recorder.record_outcome(entry, run)
            record = {"id": finding.id, "outcome": outcome, "title": finding.title, "output": run.output}
            records.append({**record, "interpreters": finding_interpreters})
            if not as_json:
                description = run.last_line if outcome == "cannot run" else finding.title
                print_escaped_text(f"{finding.id}  {outcome:<13}  {to_single_line(description)}")
    if as_json:
        options.print_json(records)
    elif not records:
        print("There are no findings to replay.")
    if any(record["outcome"] != "fixed" for record in records):
        raise Exit(1)

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from qcross.cli.options import OfflineOption, PythonOption, TrustOption, open_results, parse_interpreters
from qcross.cli.output import print_escaped_text
from qcross.cli.servers import StartServersOption, add_service_options, open_services
from qcross.errors import BadInput, InstallError

DEFAULT_DIRECTORY = Path("results/findings")


@add_service_options
def publish_findings(
    sources: Annotated[list[Path] | None, Argument(metavar="[DIR]...", help="Results directories.")] = None,
    directory: Annotated[Path, Option("--to", metavar="DIR", help="The collection.")] = DEFAULT_DIRECTORY,
    retriage: Annotated[
        bool, Option("--retriage", help="Regenerate each reproducer, with its locations and priority.")
    ] = False,
    python_options: PythonOption = None,
    offline: OfflineOption = False,
    trust: TrustOption = False,
    start_servers: StartServersOption = False,
    **service_urls: str | None,
) -> None:
    """Write the confirmed and reported findings to a directory that you can commit. Nothing is posted.

    Every script is run. If one no longer reproduces its bug, it is omitted and the exit status is 1.
    """
    from qcross.escaping import to_single_line
    from qcross.execution.installation import get_install_commands
    from qcross.execution.sdk_process import SdkProcessPool
    from qcross.platforms.services import format_enable_hint
    from qcross.report.labels import format_count
    from qcross.report.publication import write_pages
    from qcross.store.collection import FindingCollection
    from qcross.store.trust import get_script_executable, require_trust
    from qcross.triage.confirmation import ScriptRunner
    from qcross.triage.finding_builder import FindingBuilder

    interpreters = parse_interpreters(python_options, offline=offline)
    collection = FindingCollection(directory)
    require_trust(map(get_script_executable, collection.findings.values()), directory, is_approved=trust)
    for results_directory in sources or ():
        with open_results(results_directory) as store:
            findings = collection.import_from(store)
            require_trust(map(get_script_executable, findings), store.directory, is_approved=trust)
    if not collection.findings:
        hint = "Use `qcross mark ID confirmed`, then `qcross publish DIR`."
        raise BadInput(f"{directory} has no findings, and no DIR has a confirmed one. {hint}")
    entries, reproduced_entries = collection.list_entries(), []
    with open_services(service_urls, start=start_servers) as urls, ScriptRunner(urls) as script_runner:
        for finding in (entry.finding for entry in entries):
            for service in set(finding.services) - urls.keys():
                raise BadInput(f"{finding.id} {format_enable_hint(service)}.")
        platform_names = {name for entry in entries for name in entry.finding.script_platforms}
        interpreter_paths = interpreters.require_interpreters(platform_names)
        with SdkProcessPool(interpreter_paths, services=urls) as process_pool:
            for name in interpreter_paths:  # A missing package must not delete pages.
                for package, command in get_install_commands(process_pool[name]).items():
                    raise InstallError(f"{package} cannot be imported. Run: {command}")
            for entry in entries if retriage else ():
                finding = FindingBuilder(process_pool, script_runner).retriage_finding(entry.finding)
                collection.add_finding(finding)
            entries = collection.list_entries()
        for entry in entries:
            finding = entry.finding
            paths = {name: interpreter_paths[name] for name in finding.script_platforms}
            if script_runner.rerun_finding(finding, paths).reproduces_failure(finding.exit_reason or None):
                reproduced_entries.append(entry)
            else:
                print_escaped_text(f"{finding.id} no longer reproduces: {to_single_line(finding.title)}")
    collection.save_files()
    write_pages(collection, reproduced_entries)
    print(f"Wrote {format_count(len(reproduced_entries), 'finding')} to {directory}.")
    if len(reproduced_entries) < len(entries):
        raise Exit(1)

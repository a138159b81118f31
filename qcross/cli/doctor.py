import sys

from typer import Exit

from qcross.cases import plugins
from qcross.cli.options import JsonOption, PythonOption, parse_interpreters, print_json
from qcross.cli.servers import StartServersOption, add_service_options, open_services
from qcross.errors import BadInput, HarnessError


@add_service_options
def check_installation(
    python_options: PythonOption = None,
    start_servers: StartServersOption = False,
    as_json: JsonOption = False,
    **service_urls: str | None,
) -> None:
    """Check each SDK, and show its version and the relations that it supports."""
    from importlib.metadata import version

    from qcross.campaign.self_test import run_self_test
    from qcross.cases.pipelines import is_relation_supported, list_missing_services
    from qcross.execution.environments.interpreters import format_install_command
    from qcross.execution.installation import get_install_commands
    from qcross.execution.sdk_process import SdkProcessPool
    from qcross.execution.servers import get_server_versions
    from qcross.platforms.services import format_enable_hint
    from qcross.report.labels import format_versions

    interpreters = parse_interpreters(python_options, offline=True)
    platforms, interpreter_paths, skip_reasons = {}, {}, {}
    for name, platform in plugins.load_platforms().items():
        if interpreter := interpreters.find_interpreter(name):
            platforms[name], interpreter_paths[name] = platform, interpreter
        else:
            skip_reasons[name] = f"not installed: run {format_install_command(platform)}"
    versions, errors = {}, {}
    with (
        open_services(service_urls, start=start_servers) as urls,
        SdkProcessPool(interpreter_paths, services=urls) as process_pool,
    ):
        for name, platform in platforms.items():
            try:
                run_self_test(platform, process_pool)
                services = [service for service in platform.services if service in urls]
                versions[name] = process_pool[name].versions | get_server_versions(process_pool, services)
                if commands := get_install_commands(process_pool[name]):
                    packages, command = " or ".join(commands), " && ".join(commands.values())
                    errors[name] = f"steps that need {packages} are skipped. Run: {command}"
            except (BadInput, HarnessError) as error:
                errors[name] = str(error)
    relations, support = plugins.load_relations(), dict[str, dict[str, bool]]()
    for relation in relations.values():
        support[relation.name] = {
            name: is_relation_supported(platforms[name], relation, platforms, urls) for name in platforms
        }
    for platform in platforms.values():
        skip_reasons |= {name: format_enable_hint(name) for name in platform.services if name not in urls}
    if as_json:
        document = {"qcross": version("qcross"), "versions": versions, "interpreters": interpreter_paths}
        print_json({**document, "problems": errors, "relations": support, "skipped": skip_reasons})
    else:
        print(f"qcross {version('qcross')}")
        for name in platforms:
            print(f"{name:<10} {errors.get(name) or f'ok: {format_versions(versions.get(name, {}))}'}")
            if interpreter_paths[name] != sys.executable:
                print(f"{'':<10} in {interpreter_paths[name]}")
        for name, reason in skip_reasons.items():
            print(f"{name:<10} skipped: {reason}")
        print(f"\n{'relation':<24}" + "".join(f"{name:<11}" for name in platforms).rstrip())
        for relation in relations.values():
            line = f"{relation.name:<24}"
            for name, is_supported in support[relation.name].items():
                missing_services = list_missing_services(platforms[name], relation, platforms, urls)
                line += f"{'yes' if is_supported else 'skipped' if missing_services else '-':<11}"
            print(line.rstrip())
    if errors:
        raise Exit(1)

from pathlib import Path
from typing import Annotated

from typer import Option

from qcross.cli.options import OfflineOption, PlatformsOption, PythonOption, parse_interpreters, select_preset

_OUT_HELP = "An empty or new directory."


def generate_scripts(
    case_count: Annotated[int, Option("--cases", "--count", metavar="N", min=1, help="The case count.")] = 10,
    seed: Annotated[int, Option(metavar="S")] = 0,
    preset_name: Annotated[str, Option("--config", metavar="NAME|FILE", help="The preset.")] = "thesis",
    platforms: PlatformsOption = None,
    output_path: Annotated[Path, Option("--out", metavar="DIR", help=_OUT_HELP)] = Path("generated"),
    python_options: PythonOption = None,
    offline: OfflineOption = False,
) -> None:
    """Write cases as scripts: a source and a follow-up for each platform."""
    from qcross.campaign.script_export import export_scripts
    from qcross.cases.planner import Planner
    from qcross.cases.policy import Policy
    from qcross.execution.sdk_process import SdkProcessPool
    from qcross.store.directories import choose_new_directory

    interpreters = parse_interpreters(python_options, offline=offline)
    preset = select_preset(preset_name, platforms, interpreters)
    planner, output_directory = Planner(preset, seed), choose_new_directory(output_path)
    interpreter_paths, script_count = interpreters.require_interpreters(preset.platforms), 0
    with SdkProcessPool(interpreter_paths, timeout_seconds=preset.deadline_seconds) as pool:
        for case_number in range(case_count):
            case_directory = output_directory / f"case-{case_number:0{len(str(case_count - 1))}}"
            case_directory.mkdir(parents=True)
            for name, script in export_scripts(planner.generate_case(case_number, Policy()), seed, pool):
                (case_directory / name).write_text(script, encoding="utf-8")
                script_count += 1
    print(f"Wrote {script_count} scripts for {case_count} cases to {output_directory}.")
    print("Each is standalone and prints its counts.")

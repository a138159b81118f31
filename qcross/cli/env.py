import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Typer

from qcross.cases import plugins
from qcross.cli.options import JsonOption, print_json
from qcross.errors import make_unknown_name_error

if TYPE_CHECKING:
    from qcross.platforms import Platform

app = Typer(help="List, install and remove SDK environments.", no_args_is_help=True, rich_markup_mode=None)

NamesArgument = Annotated[list[str], Argument(metavar="PLATFORM...", help="As `qcross env list` shows them.")]


@app.command("list")
def list_platforms(as_json: JsonOption = False) -> None:
    """Show the interpreter in which each platform runs."""
    from qcross.execution.environments.interpreters import find_interpreter, format_install_command

    rows = []
    for name, platform in plugins.load_platforms().items():
        interpreter = find_interpreter(platform)
        status = "missing" if interpreter is None else "own" if interpreter == sys.executable else "managed"
        rows.append({"platform": name, "status": status, "interpreter": interpreter})
        if not as_json:
            print(f"{name:<10} {status:<8} {interpreter or f'run {format_install_command(platform)}'}")
    if as_json:
        print_json(rows)


@app.command("install")
def install_platforms(names: NamesArgument) -> None:
    """Install the tested releases of these SDKs from your package index, unless they are installed."""
    from qcross.execution.environments.interpreters import InterpreterProvider

    for platform in _parse_platforms(names):
        print(f"{platform.display_name} runs in {InterpreterProvider().require_interpreter(platform.name)}")


@app.command("remove")
def remove_platforms(names: NamesArgument) -> None:
    """Delete the managed environments of these platforms, including those that `qcross bisect` created."""
    from qcross.execution.environments.interpreters import is_in_current_interpreter
    from qcross.execution.environments.managed import remove_environments

    for platform in _parse_platforms(names):
        directories = remove_environments((platform.environment or platform).name, print)
        for directory in directories:
            print(f"Removed {directory}")
        if not directories:
            print(f"{platform.display_name} has no managed environment.")
        if is_in_current_interpreter(platform):
            print(f"{platform.display_name} remains in {sys.executable}, which QCross does not manage.")


def _parse_platforms(names: list[str]) -> list["Platform"]:
    platforms = plugins.load_platforms()
    normalized_names = dict.fromkeys(" ".join(names).replace(",", " ").lower().split())
    for name in normalized_names:
        if name not in platforms:
            raise make_unknown_name_error("platform", name, platforms)
    return [platforms[name] for name in normalized_names]

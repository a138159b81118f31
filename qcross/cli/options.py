from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from qcross.cases import plugins
from qcross.errors import BadInput, make_unknown_name_error

if TYPE_CHECKING:
    from qcross.cases.preset import Preset
    from qcross.execution.environments.interpreters import InterpreterProvider
    from qcross.store import ResultsStore
    from qcross.store.published import FindingSource

_DIRECTORY_HELP = "A results directory. [default: the newest under results/]"
_PYTHON_HELP = "Run a platform in another Python. Repeatable."
PYTHON_METAVAR = "PLATFORM=INTERPRETER"
_TRUST_HELP = "Run stored scripts and interpreters that no campaign of yours produced."

DirectoryArgument = Annotated[Path | None, Argument(metavar="[DIR]", help=_DIRECTORY_HELP)]
DirectoryOption = Annotated[Path | None, Option("--out", metavar="DIR", help=_DIRECTORY_HELP)]
FindingIdArgument = Annotated[str, Argument(metavar="ID", help="A finding's id, or a unique prefix.")]
JsonOption = Annotated[bool, Option("--json", help="Print one JSON document and nothing else.")]
PlatformsOption = Annotated[str | None, Option(metavar="A,B", help="Only these platforms.")]
PythonOption = Annotated[list[str] | None, Option("--python", metavar=PYTHON_METAVAR, help=_PYTHON_HELP)]
TrustOption = Annotated[bool, Option("--trust", help=_TRUST_HELP)]
OfflineOption = Annotated[bool, Option("--offline", help="Do not install a missing platform.")]


def open_results(*directories: Path | None) -> ResultsStore:
    """Open the one path in `directories` (from DIR or --out), or else the newest results directory."""
    from qcross.store import ResultsStore
    from qcross.store.directories import find_results_directory

    return ResultsStore.open(find_results_directory(_select_directory(directories)))


def open_findings(*directories: Path | None) -> FindingSource:
    """Like `open_results`, but also open a directory that `qcross publish` wrote."""
    from qcross.store.directories import is_published_directory
    from qcross.store.published import PublishedDirectory

    path = _select_directory(directories)
    return PublishedDirectory(path) if path and is_published_directory(path) else open_results(path)


def _select_directory(directories: tuple[Path | None, ...]) -> Path | None:
    explicit_directories = {directory for directory in directories if directory}
    if len(explicit_directories) > 1:
        raise BadInput(f"DIR and --out specify different paths: {' and '.join(map(str, directories))}.")
    return next(iter(explicit_directories), None)


def select_preset(name: str, platforms: str | None, provider: InterpreterProvider | None = None) -> Preset:
    """Load the preset `name`, restricted to `platforms`. `provider` determines the default platforms."""
    from qcross.cases.preset import load_preset

    if platforms is None and provider:
        return load_preset(name, provider.require_default_platforms)
    preset = load_preset(name)
    if platforms is None:
        return preset
    if not (names := platforms.replace(",", " ").split()):
        choices = ", ".join(plugins.load_platforms())
        raise BadInput(f"--platforms {platforms!r} names no platform. Choose from: {choices}.")
    return preset.model_copy(update={"platforms": names}).resolve_names()


def parse_interpreters(python_options: list[str] | None, *, offline: bool) -> InterpreterProvider:
    from qcross.execution.environments.interpreters import InterpreterProvider

    return InterpreterProvider(parse_interpreter_paths("--python", python_options), offline)


def parse_interpreter_paths(option_name: str, values: list[str] | None) -> dict[str, str]:
    interpreter_paths: dict[str, str] = {}
    platforms = plugins.load_platforms()
    for text in values or ():
        name, separator, command = text.partition("=")
        name = name.strip().lower()
        if not separator:
            example = f"{min(platforms)}=venv/bin/python"
            raise BadInput(f"{option_name} takes {PYTHON_METAVAR}, as in {example}, not {text!r}.")
        if name not in platforms:
            raise make_unknown_name_error("platform", name, platforms)
        if name in interpreter_paths:
            raise BadInput(f"{option_name} specifies {name} twice.")
        interpreter_paths[name] = find_executable(command, f"{option_name} {text}")
    return interpreter_paths


def find_executable(command: str, option_text: str) -> str:
    """Return the absolute path of `command`: an interpreter's name or path, or a virtual environment."""
    path = Path(command).expanduser()
    candidates = [path / "bin/python"] if path.is_dir() else [command, path]
    if not (executable := next(filter(None, (shutil.which(str(file)) for file in candidates)), None)):
        raise BadInput(f"{option_text}: there is no such interpreter.")
    # Do not resolve symlinks: a virtual environment's python links to an interpreter outside the environment.
    return str(Path(executable).absolute())


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2))

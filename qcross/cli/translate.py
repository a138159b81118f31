import math
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from qcross.cases import plugins
from qcross.cli.options import JsonOption, OfflineOption, PythonOption, parse_interpreters, print_json
from qcross.cli.output import print_status
from qcross.errors import BadInput, make_unknown_name_error

_CIRCUIT_HELP = "The variable or name of the circuit, if there are several."
_TARGET_HELP = "qasm2, qasm3, quil, or a platform that `qcross doctor` lists."
_BIND_HELP = "A symbol's value. Repeatable."
_TIMEOUT_HELP = "The timeout for executing Python source."

CircuitOption = Annotated[str | None, Option("--circuit", metavar="NAME", help=_CIRCUIT_HELP)]
BindOption = Annotated[list[str] | None, Option("--bind", metavar="SYMBOL=VALUE", help=_BIND_HELP)]
TimeoutOption = Annotated[int, Option("--timeout", metavar="SECONDS", min=1, max=86_400, help=_TIMEOUT_HELP)]


def translate_circuit(
    source_path: Annotated[
        Path, Argument(metavar="FILE", help="Python, a notebook, OpenQASM, Quil, or an SDK's own format.")
    ],
    target_name: Annotated[str, Option("--to", metavar="TARGET", help=_TARGET_HELP)],
    shots: Annotated[int, Option(metavar="N", min=1, max=10**9, help="The script's shots.")] = 1024,
    seed: Annotated[int | None, Option(metavar="S", min=0, max=2**31 - 1, help="The sampling seed.")] = None,
    circuit_name: CircuitOption = None,
    bindings: BindOption = None,
    timeout_seconds: TimeoutOption = 60,
    python_options: PythonOption = None,
    offline: OfflineOption = False,
    as_json: JsonOption = False,
) -> None:
    """Print a circuit as a script for another SDK, or as OpenQASM or Quil.

    Python source is executed up to the first call that runs a circuit. Pass only source that you trust.
    """
    from qcross.execution.environments.interpreters import format_install_command
    from qcross.translation import text_export, translator
    from qcross.translation.files import ReadOptions, read_source

    target_names = [*plugins.load_platforms(), *text_export.FORMATS]
    if (name := target_name.strip().lower()) not in target_names:
        raise make_unknown_name_error("platform or format", target_name, target_names)
    values = dict(map(parse_binding, bindings or ()))
    interpreters = parse_interpreters(python_options, offline=offline)
    source = read_source(source_path, ReadOptions(circuit_name, timeout_seconds, interpreters, values))
    if (platform := plugins.load_platforms().get(name)) is None:
        _print_text(name, *text_export.export_source(source, name, values), as_json=as_json)
        return
    translation = translator.translate_runs(source, platform, values)
    script = translation.render_script(shots, seed)
    if as_json:
        print_json({"platform": platform.name, "script": script, "notes": translation.notes})
        return
    for note in translation.notes:
        print_status(f"Note: {note}")
    if (interpreter := interpreters.find_interpreter(platform.name)) != sys.executable:
        hint = f"Run it with {interpreter}" if interpreter else f"Run {format_install_command(platform)}"
        print_status(f"The script requires {platform.display_name}, which is not in this Python. {hint}")
    print(script, end="")


def _print_text(format_name: str, text: str, notes: tuple[str, ...], *, as_json: bool) -> None:
    if as_json:
        print_json({"format": format_name, "text": text, "notes": notes})
        return
    for note in notes:
        print_status(f"Note: {note}")
    print(text, end="")


def parse_binding(text: str) -> tuple[str, float]:
    name, _, value_text = text.rpartition("=")
    with suppress(ValueError):
        if name and math.isfinite(value := float(value_text)):
            return name.strip(), value
    raise BadInput(f"--bind takes SYMBOL=VALUE, as in theta=0.5, not {text!r}.")

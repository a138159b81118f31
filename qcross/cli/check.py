import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from qcross.cli.options import JsonOption, find_executable, parse_interpreters, print_json
from qcross.cli.output import print_escaped_text, print_status
from qcross.errors import BadInput

_TARGET_HELP = "A function, pass or pass manager. MODULE may be a file's path. It is imported, so it runs."
_PLATFORM_HELP = "The input type: program, or a platform. [default: from its annotations]"
_GATES_HELP = "The gates to use, as in h,t,cx. Also measure, reset, barrier."
_SAMPLES_HELP = "The number of circuits. [default: 2000, or 500 with --gates]"
_TOLERANCE_HELP = "The tolerance on the distance. [default: 1e-06, plus the SDK's rounding]"
_CORPUS_HELP = "Also check these circuit files, and mutated slices of them. Repeatable."
_PYTHON_HELP = "Run the transform in this Python, which needs only its SDK."

TargetArgument = Annotated[str, Argument(metavar="MODULE:FUNCTION", help=_TARGET_HELP)]
PlatformOption = Annotated[str | None, Option(metavar="NAME", help=_PLATFORM_HELP)]
QubitsOption = Annotated[int, Option(metavar="N", help="The number of qubits.")]
GatesOption = Annotated[str | None, Option(metavar="A,B", help=_GATES_HELP)]
MeasureOption = Annotated[bool, Option("--measure", help="End each circuit by measuring every qubit.")]
ToleranceOption = Annotated[float, Option(metavar="X", help="The tolerance on the distance.")]
GlobalPhaseOption = Annotated[bool, Option("--global-phase", help="Also compare the global phase.")]
FromZerosOption = Annotated[bool, Option("--from-zeros", help="Assume an all-zero input state.")]
TimeoutOption = Annotated[float, Option(metavar="S", help="The timeout per call, after which it is a hang.")]
WorkersOption = Annotated[int | None, Option(metavar="W", help="The process count. [default: automatic]")]


def check_random_circuits(
    target: TargetArgument,
    platform: PlatformOption = None,
    qubits: QubitsOption = 3,
    gates: GatesOption = None,
    samples: Annotated[int | None, Option(metavar="N", help=_SAMPLES_HELP)] = None,
    min_gates: Annotated[int, Option(metavar="N", help="The minimum circuit length.")] = 1,
    max_gates: Annotated[int, Option(metavar="N", help="The maximum circuit length.")] = 12,
    measure: MeasureOption = False,
    seed: Annotated[int, Option(metavar="S", help="The same seed gives the same circuits.")] = 0,
    corpus: Annotated[list[Path] | None, Option(metavar="PATH", help=_CORPUS_HELP)] = None,
    python: Annotated[str | None, Option(metavar="[PLATFORM=]INTERPRETER", help=_PYTHON_HELP)] = None,
    tol: Annotated[float | None, Option(metavar="X", help=_TOLERANCE_HELP)] = None,
    global_phase: GlobalPhaseOption = False,
    from_zeros: FromZerosOption = False,
    timeout: TimeoutOption = 30,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Test a transform on random circuits."""
    options = dict(locals())
    from qcross.testing import check_transform

    if python is not None:
        options["platform"], options["python"] = _parse_python_option(python, platform)
    options["corpus"] = _read_corpus(corpus, options["platform"], options["python"]) if corpus else ()
    _run_check(check_transform, **options)


def check_all_circuits(
    target: TargetArgument,
    platform: PlatformOption = None,
    qubits: QubitsOption = 2,
    gates: GatesOption = None,
    max_length: Annotated[int, Option(metavar="N", help="The maximum circuit length.")] = 3,
    all_lengths: Annotated[bool, Option("--all-lengths", help="Do not stop at a failing length.")] = False,
    measure: MeasureOption = False,
    tol: ToleranceOption = 1e-6,
    global_phase: GlobalPhaseOption = False,
    from_zeros: FromZerosOption = False,
    timeout: TimeoutOption = 30,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Test a transform on every circuit up to --max-length."""
    options = dict(locals())
    from qcross.testing import check_exhaustively

    _run_check(check_exhaustively, **options)


def _parse_python_option(text: str, platform: str | None) -> tuple[str | None, str]:
    """Return the platform and the interpreter for `--python text` and `--platform platform`."""
    if "=" not in text or Path(text).exists():
        return platform, find_executable(text, f"--python {text}")
    [(name, interpreter)] = parse_interpreters([text], offline=True).overrides.items()
    if platform is not None and platform.strip().lower() != name:
        raise BadInput(f"--python specifies the platform {name}, but --platform is {platform}.")
    return name, interpreter


def _read_corpus(paths: list[Path], platform: str | None, interpreter: str | None) -> tuple[Any, ...]:
    from qcross.execution.environments.interpreters import InterpreterProvider
    from qcross.translation.corpus import read_corpus
    from qcross.translation.files import ReadOptions

    overrides = {platform.strip().lower(): interpreter} if platform and interpreter else {}
    return read_corpus(paths, ReadOptions(interpreters=InterpreterProvider(overrides)), print_status)


def _run_check(run_checks: Callable[..., Any], target: str, as_json: bool, **options: Any) -> None:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from qcross.testing import TransformFailed

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    progress_bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = progress_bar.add_task("Checking", total=None)
    try:
        with redirect_stdout(sys.stderr), progress_bar:  # Redirect prints away from the report.
            report = run_checks(
                target,
                isolate=True,
                progress=lambda completed, total: progress_bar.update(task, completed=completed, total=total),
                **options,
            )
    except TransformFailed as failure:
        report = failure.report
    if as_json:
        print_json(report.as_json())
    else:
        print_escaped_text(str(report))
    raise Exit(0 if report.ok else 1)

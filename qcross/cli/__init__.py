"""The command line. Commands import the engine lazily, so that `--help` is fast."""

import atexit
import gc
import sqlite3
import sys
import traceback
from importlib.metadata import version
from pkgutil import resolve_name

from typer import Exit, Option, Typer

from qcross.cli import env
from qcross.cli.output import print_status
from qcross.errors import BadInput, HarnessError

app = Typer(
    help="Find bugs in quantum SDKs, and draft a report for each. Start with: qcross campaign --minutes 5",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS = {
    "campaign": "campaign:start_campaign",
    "findings": "findings:list_findings",
    "show": "findings:show_finding",
    "mark": "marks:mark_finding",
    "baseline": "marks:export_baseline",
    "replay": "replay:replay_findings",
    "bisect": "bisect:bisect_finding",
    "issue": "reports:draft_issue",
    "regression-test": "reports:write_regression_test",
    "report": "reports:generate_reports",
    "coverage": "coverage:show_coverage",
    "merge": "merge:merge_directories",
    "publish": "publish:publish_findings",
    "translate": "translate:translate_circuit",
    "equivalent": "equivalent:check_files",
    "compare": "compare:compare_circuits",
    "generate": "generate:generate_scripts",
    "check": "check:check_random_circuits",
    "exhaustive": "check:check_all_circuits",
    "doctor": "doctor:check_installation",
}
for name, reference in _COMMANDS.items():
    app.command(name)(resolve_name(f"{__name__}.{reference}"))
app.add_typer(env.app, name="env")


def print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"qcross {version('qcross')}")
        raise Exit


@app.callback()
def add_global_options(
    _: bool = Option(
        False, "--version", callback=print_version, is_eager=True, help="Print the version and exit."
    ),
) -> None:
    pass


def main() -> None:
    """Exit with 0 on success, 1 for a failed check, 2 for bad input, 3 for an internal error, 4 if undecided."""
    gc.set_threshold(50_000)  # Most start-up objects are long-lived, so run the GC less often.
    atexit.register(gc.freeze)
    try:
        app()
    except BadInput as error:
        _exit_with_error(str(error), 2)
    except OSError as error:
        _exit_with_error(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.", 2)
    except sqlite3.Error as error:
        _exit_with_error(f"The results cannot be read or written: {error}. Earlier results are intact.", 2)
    except HarnessError as error:
        _exit_with_error(f"Internal error of QCross: {error}", 3)
    except Exception:
        _exit_with_error(f"Internal error of QCross:\n{traceback.format_exc()}", 3)


def _exit_with_error(message: str, exit_status: int) -> None:
    print_status(f"Error: {message}")
    sys.exit(exit_status)

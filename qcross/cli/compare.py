from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from qcross.cli import options
from qcross.cli.output import print_escaped_text, print_status
from qcross.cli.translate import BindOption, CircuitOption, TimeoutOption, parse_binding
from qcross.errors import BadInput, make_unknown_name_error

if TYPE_CHECKING:
    from qcross.translation.checks import Check

_OUTCOME_LABELS = {"disagrees": "DISAGREES", "harness error": "error", "agrees": "agrees", "skipped": "-"}
"""In priority order: a table cell shows the first outcome that any of its checks has."""
_JSON_FIELDS = ("relation", "platform", "outcome", "step", "detail", "values")
_STEPS_HELP = "The number of steps for each relation and platform."


def compare_circuits(
    files: Annotated[list[Path], Argument(metavar="FILE", help="Circuit files, or directories of them.")],
    platforms: options.PlatformsOption = None,
    relations: Annotated[str | None, Option(metavar="A,B", help="Only these relations.")] = None,
    step_count: Annotated[int, Option("--steps", metavar="N", min=1, help=_STEPS_HELP)] = 1,
    seed: Annotated[int, Option(metavar="S", help="The seed for selecting steps and options.")] = 0,
    circuit_name: CircuitOption = None,
    bindings: BindOption = None,
    timeout_seconds: TimeoutOption = 60,
    python_options: options.PythonOption = None,
    offline: options.OfflineOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Run circuits on every platform and through the relations, and report disagreements.

    Python source is executed, as in `translate`. Exits with 1 on a disagreement, else with 2 on an invalid file.
    """
    from qcross.execution.sdk_process import SdkProcessPool
    from qcross.translation.comparison import Comparison
    from qcross.translation.files import ReadOptions, expand_paths, read_source

    values = dict(map(parse_binding, bindings or ()))
    interpreters = options.parse_interpreters(python_options, offline=offline)
    read_options = ReadOptions(circuit_name, timeout_seconds, interpreters, values, needs_original=True)
    relation_names = (relations or "").replace(",", " ").split()
    preset = options.select_preset("default", platforms, interpreters)
    preset = preset.model_copy(update={"relations": relation_names}).resolve_names()
    reports: list[dict[str, Any]] = []
    skipped_files: list[dict[str, str]] = []

    def report_skip(path: Path, reason: str) -> None:
        skipped_files.append({"file": str(path), "reason": reason})
        print_status(f"Skipped {path}: {reason}.")

    paths = list(expand_paths(files, report_skip))
    symbol_names: set[str] = set()
    with SdkProcessPool(interpreters.require_interpreters(preset.platforms), timeout_seconds=30) as pool:
        for name in preset.platforms:  # Report a startup failure before attributing errors to files.
            assert pool[name].versions
        for path in paths:
            checks, error, notes = [], None, []
            try:
                source = read_source(path, read_options)
                symbol_names.update(symbol.name for symbol in source.program.symbols)
                symbol_names.update(source.bound_inputs)
                notes = [f"The comparison omits {omission}." for omission in source.untranslatable]
                if path is paths[-1] and (unknown_names := sorted(values.keys() - symbol_names)):
                    if symbol_names:
                        raise make_unknown_name_error("symbol", unknown_names[0], symbol_names)
                    raise BadInput(f"--bind names {unknown_names[0]!r}, but no file has symbols.")
                comparison = Comparison(source, preset, pool, seed=seed, step_count=step_count, values=values)
                checks = list(comparison.run_checks())
                if all(check.outcome == "skipped" for check in checks):
                    error = f"{path}: no platform ran it: {checks[0].detail}"
            except BadInput as input_error:
                error = str(input_error)
            records = [{name: getattr(check, name) for name in _JSON_FIELDS} for check in checks]
            reports.append({"file": str(path), "error": error, "checks": records, "notes": notes})
            if not as_json:
                print_escaped_text(
                    (f"Error: {error}" if error else _format_report(path, checks, notes)) + "\n"
                )
    outcomes = [check["outcome"] for report in reports for check in report["checks"]]
    totals = {
        "checks": outcomes.count("agrees") + outcomes.count("disagrees"),
        "disagreements": outcomes.count("disagrees"),
        "skipped": outcomes.count("skipped"),
        "bad_files": sum(report["error"] is not None for report in reports),
        "harness_errors": outcomes.count("harness error"),
    }
    if as_json:
        options.print_json({**totals, "files": reports, "skipped_files": skipped_files})
    else:
        summary = ", ".join(f"{name.replace('_', ' ')}: {item_count}" for name, item_count in totals.items())
        print(f"{summary.capitalize()}.")
    error_status = 3 if totals["harness_errors"] else 2 if totals["bad_files"] else 0
    raise Exit(1 if totals["disagreements"] else error_status)


def _format_report(path: Path, checks: list["Check"], notes: list[str]) -> str:
    from qcross.lowering.memory import format_list
    from qcross.translation.checks import IMPORTER_ROW, ORIGINAL_ROW, TRANSLATION_ROW

    outcomes: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for check in checks:
        outcomes[check.relation, check.platform].add(check.outcome)

    def format_cell(relation: str, platform: str) -> str:
        cell_outcomes = outcomes[relation, platform]
        return next((label for outcome, label in _OUTCOME_LABELS.items() if outcome in cell_outcomes), "-")

    platforms = [platform for relation, platform in outcomes if relation == TRANSLATION_ROW]
    rows = [["", *platforms]]
    for relation in dict.fromkeys(check.relation for check in checks):
        rows.append([relation, *(format_cell(relation, platform) for platform in platforms)])
    lines = [f"  {name:<24}{''.join(f'{cell:<11}' for cell in cells)}".rstrip() for name, *cells in rows]
    for check in checks:
        is_builtin_row = check.relation in (IMPORTER_ROW, ORIGINAL_ROW, TRANSLATION_ROW)
        is_unchecked = is_builtin_row and outcomes[check.relation, check.platform] == {"skipped"}
        # A platform has dozens of simulators, so only a reason that applies to all of them is shown.
        if check.has_failed or (is_unchecked and not (check.relation == ORIGINAL_ROW and check.step)):
            values = format_list([f"{name}={value!r}" for name, value in check.values.items()], max_items=12)
            labels = filter(None, [check.relation, "skipped" * is_unchecked, values and f"at {values}"])
            message = " ".join(check.detail.split())[:300]
            lines.append(f"  {check.step or check.platform} ({', '.join(labels)}): {message}")
    return "\n".join([str(path), *lines, *(f"  {note}" for note in notes)])

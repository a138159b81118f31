from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from qcross.cli.options import JsonOption, OfflineOption, PythonOption, parse_interpreters, print_json
from qcross.cli.output import print_escaped_text, print_status
from qcross.cli.translate import BindOption, parse_binding
from qcross.errors import BadInput

if TYPE_CHECKING:
    from qcross.testing.circuit_import import ImportedCircuit
    from qcross.testing.mismatch_report import Mismatch
    from qcross.testing.symbol_matching import ComparisonResult
    from qcross.translation.files import CircuitSource
    from qcross.translation.ports import SourceRun

EXIT_STATUSES = {"equivalent": 0, "different": 1, "undecided": 4}

_TIMEOUT_HELP = "The timeout for executing Python source, and the CPU time for comparing wide circuits."


def check_files(
    expected_path: Annotated[
        Path, Argument(metavar="A", help="The original: any file that `translate` reads.")
    ],
    actual_path: Annotated[Path, Argument(metavar="B", help="Its port or compiled form.")],
    tol: Annotated[float, Option(metavar="DISTANCE", help="An angle error of x gives about x/2.")] = 1e-6,
    global_phase: Annotated[bool, Option("--global-phase", help="Compare the global phase too.")] = False,
    from_zeros: Annotated[bool, Option("--from-zeros", help="Every qubit starts at zero.")] = False,
    ancillas: Annotated[str, Option(metavar="I,J", help="Qubits that start at zero.")] = "",
    initial_layout: Annotated[
        str, Option(metavar="I,J", help="The qubit of B on which each of A starts.")
    ] = "",
    final_layout: Annotated[str, Option(metavar="I,J", help="The qubit of B on which each of A ends.")] = "",
    ignore_measurements: Annotated[
        bool, Option("--ignore-measurements", help="Omit final measurements and observables.")
    ] = False,
    renamings: Annotated[
        list[str] | None,
        Option("--rename", metavar="OLD=NEW", help="A symbol of A and its name in B. Repeatable."),
    ] = None,
    bindings: BindOption = None,
    expected_name: Annotated[
        str | None, Option("--circuit-a", metavar="NAME", help="If A has several.")
    ] = None,
    actual_name: Annotated[
        str | None, Option("--circuit-b", metavar="NAME", help="If B has several.")
    ] = None,
    input_path: Annotated[
        Path | None,
        Option("--save-input", metavar="FILE", help="Write OpenQASM 3 for an input on which they differ."),
    ] = None,
    timeout_seconds: Annotated[
        int, Option("--timeout", metavar="SECONDS", min=1, max=86_400, help=_TIMEOUT_HELP)
    ] = 60,
    python_options: PythonOption = None,
    offline: OfflineOption = False,
    as_json: JsonOption = False,
) -> None:
    """Check that two circuits agree on every input. Exit with 0 if so, 1 if not, and 4 if it is undecided.

    Python source is executed, including its compiler passes. Pass only source that you trust.
    """
    from qcross.testing.comparison import ComparisonOptions
    from qcross.testing.symbol_matching import compare_with_renaming
    from qcross.translation import ports
    from qcross.translation.files import ReadOptions, read_source

    options = ComparisonOptions(tol, global_phase, from_zeros, timeout_seconds=timeout_seconds)
    ancilla_indices = _parse_indices("--ancillas", ancillas)
    layout = (
        _parse_indices("--initial-layout", initial_layout),
        _parse_indices("--final-layout", final_layout),
    )
    values, new_names = dict(map(parse_binding, bindings or ())), _parse_renamings(renamings or [])
    for old_name, new_name in list(new_names.items()):
        if bound_name := next((name for name in (old_name, new_name) if name in values), None):
            values |= dict.fromkeys((old_name, new_names.pop(old_name)), values[bound_name])
    interpreters = parse_interpreters(python_options, offline=offline)
    sources = [
        read_source(path, ReadOptions(name, timeout_seconds, interpreters, values, is_for_equivalence=True))
        for path, name in ((expected_path, expected_name), (actual_path, actual_name))
    ]
    pairs, notes = ports.pair_runs(sources[0], sources[1], values)
    notes = [*dict.fromkeys(f"{source.path}: {note}" for source in sources for note in source.notes), *notes]
    results = []
    for run_index, pair in enumerate(pairs):
        first_run, second_run = (run.remove_measurements() if ignore_measurements else run for run in pair)
        expected, actual = _import_run(first_run, second_run), _import_run(second_run, first_run)
        actual, expected = _match_qubits(actual, expected, *layout)
        if unknown_indices := set(ancilla_indices) - {*expected.qubits, *actual.qubits}:
            raise BadInput(f"--ancillas: neither circuit has the qubit {min(unknown_indices)}.")
        results.append(compare_with_renaming(actual, expected, options, ancilla_indices, new_names))
        if mismatch := results[-1].mismatch:
            notes += [f"The circuits of run {run_index + 1} differ."] * bool(pairs[1:])
            notes += _list_hints(actual, expected, has_zeros=from_zeros or bool(ancilla_indices))
            notes += _save_input(mismatch, expected, input_path) if input_path else []
            break
    result = _combine_results(results, sources, compares_observables=not ignore_measurements)
    _print_result(result, notes, as_json=as_json)
    raise Exit(EXIT_STATUSES[result.verdict])


def _parse_indices(option: str, text: str) -> list[int]:
    items = text.strip("[]() ").replace(",", " ").split()
    if not all(item.isdecimal() for item in items) or len(set(map(int, items))) < len(items):
        raise BadInput(f"{option} takes distinct qubit indices, as in 2,0,1, not {text!r}.")
    return list(map(int, items))


def _parse_renamings(texts: list[str]) -> dict[str, str]:
    new_names: dict[str, str] = {}
    for text in texts:
        old_name, _, new_name = map(str.strip, text.partition("="))
        if not old_name or not new_name:
            raise BadInput(f"--rename takes OLD=NEW, as in theta=t, not {text!r}.")
        if old_name in new_names or new_name in new_names.values():
            raise BadInput(f"--rename {text} repeats a symbol of an earlier --rename.")
        new_names[old_name] = new_name
    return new_names


def _import_run(run: SourceRun, other_run: SourceRun) -> ImportedCircuit:
    from qcross.testing.circuit_import import ImportedCircuit

    program, interface, names = run.program, run.interface, run.get_qubit_names(other_run)
    return ImportedCircuit(
        program,
        {name: wire for wire, name in enumerate(names)},
        layout=dict(enumerate(zip(*interface.layout, strict=True))) if interface.layout else None,
        parameters=tuple(symbol.name for symbol in program.symbols),
        unsupported_feature=run.find_unsupported_feature(),
        zero_qubits=[names[wire] for wire in interface.zero_qubits],
        discarded_qubits=[names[wire] for wire in interface.discarded_qubits],
    )


def _match_qubits(
    actual: ImportedCircuit, expected: ImportedCircuit, initial_indices: list[int], final_indices: list[int]
) -> tuple[ImportedCircuit, ImportedCircuit]:
    """Apply the layout options to `actual`. Without them, circuits with no qubit name in common match in order."""
    names, physical_qubits = expected.qubits, list(actual.wires)
    if not initial_indices and not final_indices:
        has_labels = not all(isinstance(name, int) for name in (*names, *actual.qubits))
        if actual.layout or not has_labels or not set(names).isdisjoint(physical_qubits):
            return actual, expected
        logical_qubits = [*names, *physical_qubits[len(names) :]]
        return replace(
            actual,
            layout={
                name: (qubit, qubit) for name, qubit in zip(logical_qubits, physical_qubits, strict=False)
            },
        ), expected
    initial_indices = initial_indices or list(range(len(names)))
    endpoints = []
    for option, indices in (
        ("--initial-layout", initial_indices),
        ("--final-layout", final_indices or initial_indices),
    ):
        if len(indices) != len(names):
            raise BadInput(f"{option} has {len(indices)} entries, but A has {len(names)} qubits.")
        is_numbered = all(isinstance(name, int) for name in physical_qubits)
        qubits = (
            {index: index for index in physical_qubits} if is_numbered else dict(enumerate(physical_qubits))
        )
        if unknown_indices := set(indices) - qubits.keys():
            raise BadInput(f"{option}: B has no qubit {min(unknown_indices)}.")
        endpoints.append([qubits[index] for index in indices])
    return replace(actual, layout=dict(zip(names, zip(*endpoints, strict=True), strict=True))), expected


def _list_hints(actual: ImportedCircuit, expected: ImportedCircuit, *, has_zeros: bool) -> list[str]:
    hints = []
    if bool(actual.program.terminal[1]) != bool(expected.program.terminal[1]):
        hints.append("To compare the circuits without their final measurements, pass --ignore-measurements.")
    if not has_zeros and set(actual.qubits) - set(expected.qubits):
        hints.append("B has qubits that A lacks. If it is compiled, pass --initial-layout or --ancillas.")
    return hints


def _save_input(mismatch: Mismatch, expected: ImportedCircuit, path: Path) -> list[str]:
    """Write the preparation of the distinguishing input, and return a note."""
    from qcross.errors import UntranslatableError
    from qcross.program import Program
    from qcross.program.editing import map_qubits
    from qcross.translation.text_export import FORMATS, write_text

    if mismatch.build_input is None:
        return [f"{path} is not written, because no single input is known to show this difference."]
    body, names = mismatch.build_input()
    all_names = list(dict.fromkeys([*expected.qubits, *names]))
    numbers = [name for name in all_names if isinstance(name, int)]
    indices = dict(zip(all_names, numbers if numbers == all_names else range(len(all_names)), strict=True))
    try:
        program = Program(max(indices.values()) + 1, map_qubits(body, [indices[name] for name in names]))
        path.write_text(write_text(program, FORMATS["qasm3"], lambda _: None), encoding="utf-8")
    except UntranslatableError as error:
        return [f"{path} is not written, because the input needs {error}."]
    return [f"{path} prepares an input on which the circuits differ."]


def _combine_results(
    results: list[ComparisonResult], sources: list[CircuitSource], *, compares_observables: bool
) -> ComparisonResult:
    result = max(results, key=lambda item: ("equivalent", "undecided", "different").index(item.verdict))
    omissions = [f"{item} in {source.path}" for source in sources for item in source.untranslatable]
    if compares_observables and sources[0].observables != sources[1].observables:
        omissions.append("observables that are not identical (--ignore-measurements omits them)")
    if result.verdict != "equivalent" or not omissions:
        return result
    reason = (
        f"Equivalence is undecided: the circuits agree, but QCross cannot compare {'; '.join(omissions)}."
    )
    return replace(result, verdict="undecided", reason=reason)


def _print_result(result: ComparisonResult, notes: list[str], *, as_json: bool) -> None:
    mismatch = result.mismatch
    message = f"The circuits are different. {mismatch.summary}" if mismatch else result.reason
    message = message or f"The circuits are equivalent (by {', '.join(result.methods)})."
    example = mismatch.format_example() if mismatch else ""
    if as_json:
        document = {
            "verdict": result.verdict,
            "message": message,
            "methods": result.methods,
            "symbols": result.symbols,
        }
        distance, values = (mismatch.distance, mismatch.values) if mismatch else (None, {})
        print_json(
            document | {"distance": distance, "values": values, "input": example or None, "notes": notes}
        )
        return
    for note in notes:
        print_status(f"Note: {note}")
    matches = ", ".join(f"{name} = {new_name}" for name, new_name in result.symbols.items())
    print_escaped_text(
        "\n".join(filter(None, (message, matches and f"Symbols of A and B: {matches}.", example)))
    )

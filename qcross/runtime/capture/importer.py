"""The capture process's entry points: find the circuits in a user's file, select one, and import its runs."""

from collections.abc import Mapping, Sequence
from typing import Any

from qcross import limits
from qcross.errors import TooLarge
from qcross.runtime.capture.calls import MAX_RUNS, Run, iterate_leaves
from qcross.runtime.capture.hooks import Loader, import_loader
from qcross.runtime.capture.messages import CapturedRun, CaptureResult, CircuitInterface, SdkSpec
from qcross.runtime.capture.recording import Recording
from qcross.runtime.capture.script_runner import ScriptRunner
from qcross.runtime.errors import InvalidCircuitError
from qcross.runtime.protocol import CallTimeoutError


def record_script(
    sdks: Sequence[SdkSpec], path: str, bloqs_root: str, notebook_script: str | None = None
) -> Recording:
    recording = Recording([SdkSpec(*sdk) for sdk in sdks])
    ScriptRunner(recording, path, notebook_script).run(bloqs_root)
    return recording


def record_serialized_file(sdk: SdkSpec, content: str | bytes) -> Recording:
    recording = Recording([sdk := SdkSpec(*sdk)])
    try:
        recording.variables = {"circuits": import_loader(sdk.runtime_package).deserialize(content)}
    except (CallTimeoutError, MemoryError, RecursionError):
        raise
    except BaseException as error:  # A Rust panic is not an Exception.
        raise InvalidCircuitError(f"{type(error).__name__}: {error}") from None
    return recording


def import_runs(
    recording: Recording,
    circuit_name: str | None,
    overrides: Mapping[str, float],
    splits_observables: bool = False,
) -> tuple[CaptureResult, list[Any]]:
    """Return the imported runs of the selected circuit, and the SDK's circuit object for each run."""
    groups = recording.get_runs(_select_circuit(recording, circuit_name), is_named=circuit_name is not None)
    if circuit_name is None and recording.executions[1:]:
        groups = [call.runs for call in recording.executions]
    normalization_notes: list[str] = []
    observables: list[str] = []

    def normalize_run(run: Run) -> list[Run]:
        hooks = recording.get_hooks(run.circuit)
        circuit, descriptions = (
            hooks.split_observables(run.circuit) if splits_observables else (run.circuit, ())
        )
        observables.extend(descriptions)
        circuits = hooks.normalize_circuit(circuit, recording.untranslatable, normalization_notes)
        return [Run(circuit, run.values, run.original) for circuit in circuits]

    groups = [[new_run for run in group for new_run in normalize_run(run)] for group in groups]
    first_circuit, unsupported_calls = groups[0][0].circuit, recording.list_untranslatable_calls()
    first_sdk = recording.get_sdk(first_circuit)
    operation_count = _count_operations(first_circuit, import_loader(first_sdk.runtime_package), {}, depth=0)
    run_count = sum(map(len, groups))
    if run_count > MAX_RUNS or run_count * operation_count > limits.MAX_OPERATIONS:
        unsupported_calls.append(
            f"more than {MAX_RUNS:,} runs, or {limits.MAX_OPERATIONS:,} total operations"
        )
        groups = [groups[0][:1]]

    def import_run(run: Run) -> tuple[CapturedRun, Sequence[str]]:
        loader = import_loader(recording.get_sdk(run.circuit).runtime_package)
        if run.circuit is not first_circuit:
            _count_operations(run.circuit, loader, {}, depth=0)
        values = run.values | {name: [value] for name, value in overrides.items()}
        is_first_circuit = run.circuit is first_circuit or (bool(run.values) and run.circuit == first_circuit)
        program, notes = loader.read_circuit(run.circuit, values)
        return CapturedRun(program, list(values), is_first_circuit), notes

    imports = [list(map(import_run, group)) for group in groups]
    programs = [[run.program for run, _ in group] for group in imports]
    if all(group == programs[0] for group in programs):  # A loop repeated one call.
        imports, groups = imports[:1], groups[:1]
    runs = [run for group in imports for run, _ in group]
    notes = list(dict.fromkeys([*recording.notes, *imports[0][0][1], *normalization_notes]))
    result = CaptureResult(first_sdk.name, runs, notes, list(dict.fromkeys(unsupported_calls)), observables)
    return result, [run.circuit for group in groups for run in group]


def list_interfaces(recording: Recording, circuits: Sequence[Any]) -> list[CircuitInterface]:
    return [import_loader(recording.get_sdk(item).runtime_package).get_interface(item) for item in circuits]


def _select_circuit(recording: Recording, circuit_name: str | None) -> Any:
    call_circuits = [run.original for call in recording.get_calls()[:1] for run in call.runs]
    circuits_by_variable = {
        name: leaf
        for variable, value in recording.variables.items()
        if not variable.startswith("__")
        for name, leaf in iterate_leaves(value, variable, depth=1)
        if recording.is_circuit(leaf)
    }
    if circuit_name is None:
        candidates = call_circuits or list(circuits_by_variable.values())
    elif circuit_name in circuits_by_variable:
        candidates = [circuits_by_variable[circuit_name]]
    else:
        circuits = (*call_circuits, *circuits_by_variable.values())
        matches = [circuit for circuit in circuits if getattr(circuit, "name", None) == circuit_name]
        candidates = [
            circuit
            for circuit in matches
            if not any(match is not circuit and recording.is_derived(circuit, match) for match in matches)
        ]
    if len({id(circuit) for circuit in candidates}) == 1:
        return candidates[0]
    names = ", ".join(list(circuits_by_variable)[:20])
    hint = f"Choose with --circuit from: {names}" if names else ""
    if candidates:
        raise InvalidCircuitError(f"it defines several circuits. {hint or 'Assign one to a variable'}")
    qualifier = "" if circuit_name is None else f" named {circuit_name!r}"
    raise InvalidCircuitError(f"it defines no circuit{qualifier}. {hint}".strip(". "))


def _count_operations(circuit: Any, loader: Loader, cache: dict[int, tuple[int, Any]], depth: int) -> int:
    """Count the operations of `circuit` without unrolling it. Raise `TooLarge` if it exceeds a limit."""
    if depth > limits.MAX_NESTING_DEPTH:
        raise TooLarge(limits.NESTING_LIMIT_MESSAGE)
    if id(circuit) not in cache:
        operation_count = 0
        for body, repetition_count in loader.iterate_bodies(circuit):
            body_size = 1 if body is None else max(1, _count_operations(body, loader, cache, depth + 1))
            operation_count += repetition_count * body_size
            if operation_count > limits.MAX_OPERATIONS:
                raise TooLarge(limits.OPERATION_LIMIT_MESSAGE)
        cache[id(circuit)] = operation_count, circuit  # The reference prevents reuse of the id.
    return cache[id(circuit)][0]

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import cloudpickle

import bloqs
from qcross import limits
from qcross.cases import plugins
from qcross.errors import BadInput, TextError
from qcross.execution.environments.interpreters import InterpreterProvider
from qcross.execution.sdk_process import SdkProcess
from qcross.formats import TooLarge, read_qasm
from qcross.formats.quil.reader import read_program_with_notes
from qcross.platforms.translation_config import TranslationConfig
from qcross.program import Block, Body, For, InvalidProgram, Operation, Program
from qcross.program.codec import from_data
from qcross.runtime.capture.importer import (
    import_runs,
    list_interfaces,
    record_script,
    record_serialized_file,
)
from qcross.runtime.capture.messages import CallKind, CapturedRun, CaptureResult, CircuitInterface, SdkSpec
from qcross.runtime.capture.snapshot import dump_circuits
from qcross.runtime.errors import InvalidCircuitError
from qcross.runtime.protocol import CallTimeoutError, Invocation, Reply, Request, SdkError
from qcross.translation.discovery import find_circuit_files
from qcross.translation.imports import find_imported_platforms
from qcross.translation.notebooks import NOTEBOOK_SUFFIX, read_notebook

MAX_FILE_BYTES = 64 << 20
MEMORY_LIMIT_BYTES = 4 << 30
READ_TIMEOUT_SECONDS = 600.0
"""The timeout for an SDK's deserializer and for the importer. The user's timeout applies only to scripts."""

OUT_OF_MEMORY_MESSAGE = "it exceeds the available memory"
PYTHON_SUFFIX = ".py"
QASM_SUFFIXES = (".qasm", ".qasm2", ".qasm3")
QUIL_SUFFIX = ".quil"


@dataclass(frozen=True)
class ReadOptions:
    circuit_name: str | None = None
    timeout_seconds: float = 60.0
    needs_original: bool = field(default=False, kw_only=True)
    """Whether to populate `CircuitSource.snapshots`."""
    is_for_equivalence: bool = field(default=False, kw_only=True)
    """If set, a script's passes run, and `CircuitSource` has `interfaces`, and `observables` instead of their bases."""
    interpreters: InterpreterProvider = field(default_factory=InterpreterProvider)
    values: Mapping[str, float] = field(default_factory=dict)
    """Values for symbols, which override the source's own wherever an SDK evaluates an angle."""


@dataclass(frozen=True)
class CircuitSource:
    path: Path
    bound_inputs: frozenset[str] = field(default=frozenset(), kw_only=True)
    """The OpenQASM inputs that were bound from `ReadOptions.values` and are not symbols of `program`."""
    program: Program
    text: str = field(default="", kw_only=True, repr=False)
    """The file's text, if QCross parses it itself."""
    qasm_version: int | None = field(default=None, kw_only=True)
    snapshots: tuple[bytes | SdkError, ...] = field(default=(), kw_only=True, repr=False)
    """For each run, the pickled circuit object or the pickling error, if an SDK built or loaded it."""
    notes: tuple[str, ...] = ()
    """Messages for the user about how the file was interpreted."""
    value_sets: tuple[Mapping[str, float], ...] = ()
    """Every set of symbol values that the source runs, by symbol name. `program` holds the first."""
    platform: str = ""
    """The platform whose SDK built or loaded the circuit. It is empty for text that QCross parses itself."""
    untranslatable: tuple[str, ...] = ()
    """Descriptions of settings that affect the outcome but are not in `program`, such as a noise model."""
    runs: tuple[Program, ...] = ()
    """If the source has several runs, the program of each with its values. `program` is the first."""
    interfaces: tuple[CircuitInterface, ...] = ()
    observables: tuple[str, ...] = ()

    def get_interface(self, run_index: int) -> CircuitInterface:
        return self.interfaces[run_index] if self.interfaces else CircuitInterface()


def _get_translation_configs() -> dict[str, TranslationConfig]:
    platforms = plugins.load_platforms()
    return {name: platform.translation for name, platform in platforms.items() if platform.translation}


def _get_suffix_platforms() -> dict[str, str]:
    configs = _get_translation_configs().items()
    return {key: name for name, config in configs for key in (*config.text_suffixes, *config.binary_suffixes)}


def list_suffixes() -> list[str]:
    return [PYTHON_SUFFIX, NOTEBOOK_SUFFIX, *QASM_SUFFIXES, QUIL_SUFFIX, *_get_suffix_platforms()]


def expand_paths(paths: Iterable[Path], report_skip: Callable[[Path, str], None]) -> Iterator[Path]:
    """Yield `paths` with each directory expanded to its circuit files. `report_skip` receives a path and a reason."""
    for path in paths:
        yield from (path.is_dir() and list(find_circuit_files(path, list_suffixes(), report_skip))) or [path]


def read_source(path: Path, options: ReadOptions) -> CircuitSource:
    """Read the circuit in `path`, executing it if it is Python. Raise `BadInput` with the path and the cause."""
    try:
        source = _read_by_suffix(path, options)
        _count_operations(source.program.operations, depth=0)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}.") from None
    except MemoryError:
        raise BadInput(f"{path}: {OUT_OF_MEMORY_MESSAGE}.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path}: it is not UTF-8 text.") from None
    except (TextError, InvalidProgram, BadInput) as error:
        raise BadInput(f"{path}: {str(error).rstrip('.')}{'' if str(error).endswith('?') else '.'}") from None
    if not source.program.num_qubits:
        raise BadInput(f"{path}: it has no qubits.")
    return source


def _read_by_suffix(path: Path, options: ReadOptions) -> CircuitSource:
    suffix, byte_count = path.suffix.lower(), path.stat().st_size
    if not path.is_file() or suffix not in list_suffixes():
        prefix = "it contains no circuit file whose name" if path.is_dir() else "it is not a file whose name"
        raise BadInput(f"{prefix} ends in one of {', '.join(list_suffixes())}")
    if byte_count > MAX_FILE_BYTES:
        raise TooLarge(f"it is larger than {MAX_FILE_BYTES >> 20} MB ({byte_count:,} bytes)")
    if suffix in QASM_SUFFIXES:
        text = path.read_text(encoding="utf-8-sig")
        qasm = read_qasm(text, suffix, options.values)
        source = CircuitSource(path, qasm.program, text=text)
        return replace(source, bound_inputs=qasm.bound_inputs, qasm_version=qasm.version)
    if suffix == QUIL_SUFFIX:
        text = path.read_text(encoding="utf-8-sig")
        return CircuitSource(path, *read_program_with_notes(text, {}), text=text)
    if suffix == PYTHON_SUFFIX:
        return _capture_script(path, options, None)
    if suffix == NOTEBOOK_SUFFIX:
        return _capture_notebook(path, options)
    config = _get_translation_configs()[name := _get_suffix_platforms()[suffix]]
    content = path.read_text(encoding="utf-8-sig") if suffix in config.text_suffixes else path.read_bytes()
    sdk = _make_sdk_spec(name, config)
    request = _make_request(record_serialized_file, "recording", sdk=sdk, content=content)
    interpreter = options.interpreters.require_interpreter(name)
    return _capture_source(path, options, interpreter, request, READ_TIMEOUT_SECONDS)


def _capture_script(path: Path, options: ReadOptions, notebook_script: str | None) -> CircuitSource:
    required_names, optional_names = find_imported_platforms(path)
    names = sorted(required_names or filter(options.interpreters.find_interpreter, optional_names))
    interpreter = options.interpreters.require_shared_interpreter(names)
    sdks = [
        _make_sdk_spec(name, replace(config, passes=()) if options.is_for_equivalence else config)
        for name, config in _get_translation_configs().items()
    ]
    arguments = {"sdks": sdks, "path": str(path), "bloqs_root": str(Path(bloqs.__file__).parents[1])}
    request = _make_request(record_script, "recording", **arguments, notebook_script=notebook_script)
    return _capture_source(path, options, interpreter, request, options.timeout_seconds)


def _capture_notebook(path: Path, options: ReadOptions) -> CircuitSource:
    notebook = read_notebook(path)
    try:
        source = _capture_script(path, options, notebook.script)
    except BadInput as error:
        raise BadInput(notebook.convert_line_numbers(str(error))) from None
    notes = (*notebook.notes, *map(notebook.convert_line_numbers, source.notes))
    return replace(
        source, notes=notes, untranslatable=tuple(map(notebook.convert_line_numbers, source.untranslatable))
    )


def _make_sdk_spec(name: str, config: TranslationConfig) -> SdkSpec:
    platform = plugins.load_platforms()[name]
    entries_by_kind: dict[CallKind, tuple[str, ...]] = {
        "pass": config.passes,
        "binding": config.bindings,
        "evaluation": config.evaluations,
        "execution": config.executions,
        "inner execution": config.inner_executions,
    }
    calls = {call_name: kind for kind, call_names in entries_by_kind.items() for call_name in call_names}
    package, modules, replacements = platform.runtime_package, sorted(platform.modules), config.replacements
    return SdkSpec(name, package, modules, config.circuit_type, calls, config.stubs, dict(replacements))


def _make_request(function: Callable[..., Any], *outputs: str, **arguments: object) -> Request:
    """Return a request that calls `function`. An output named "text" becomes the reply's value, unconverted."""
    invocation = Invocation(function.__module__, function.__name__, arguments, outputs)
    return Request(invocation, "text" if "text" in outputs else "")


def _capture_source(
    path: Path, options: ReadOptions, interpreter: str, record_request: Request, timeout_seconds: float
) -> CircuitSource:
    """Read `path` in a new process, which imports an SDK only when the file requires it."""
    platform = replace(
        next(iter(plugins.load_platforms().values())),
        display_name="The reader",
        runtime_package="qcross.runtime.capture",
        projects={},
        source=None,
        target=None,
        steps=(),
    )
    process = SdkProcess(platform, interpreter, MEMORY_LIMIT_BYTES)
    try:
        _get_reply_value(process.run(record_request, timeout_seconds))
        name, values = options.circuit_name, dict(options.values)
        request = _make_request(
            import_runs,
            "text",
            "circuits",
            circuit_name=name,
            overrides=values,
            splits_observables=options.is_for_equivalence,
        )
        result = CaptureResult(*_get_reply_value(process.run(request, READ_TIMEOUT_SECONDS)))
        snapshots: list[bytes | SdkError] = []
        if options.needs_original:
            paths = {"source_path": str(path), "cloudpickle_path": cloudpickle.__file__}
            request = _make_request(dump_circuits, "text", **paths)
            reply = process.run(request, READ_TIMEOUT_SECONDS)
            snapshots = [reply.error] * len(result.runs) if reply.error else reply.value
        interfaces: tuple[CircuitInterface, ...] = ()
        if options.is_for_equivalence:
            reply = process.run(_make_request(list_interfaces, "text"), READ_TIMEOUT_SECONDS)
            interfaces = tuple(map(CircuitInterface._make, _get_reply_value(reply)))
    finally:
        process.stop()
    return replace(_build_source(path, result), snapshots=tuple(snapshots), interfaces=interfaces)


def _build_source(path: Path, result: CaptureResult) -> CircuitSource:
    programs, value_sets = [], []
    for run in map(CapturedRun._make, result.runs):
        limits.check_wire_count(run.program["num_qubits"])
        limits.check_wire_count(sum(register["size"] for register in run.program["registers"]))
        programs.append(program := from_data(run.program))
        # A Quil region binds `name[index]`. An angle that only the SDK can evaluate is imported as a separate symbol.
        bound_names = set(run.bound_names)
        values = {
            symbol.name: symbol.value
            for symbol in program.symbols
            if symbol.value or bound_names & {symbol.name, symbol.name.split("[")[0]}
        }
        if bound_names and values and run.is_first_circuit:
            value_sets.append(values)
    return CircuitSource(
        path,
        programs[0],
        notes=tuple(result.notes),
        value_sets=tuple(value_sets),
        platform=result.platform,
        untranslatable=tuple(result.untranslatable),
        observables=tuple(result.observables),
        runs=tuple(programs) if programs[1:] else (),
    )


def _get_reply_value(reply: Reply) -> Any:
    """Return `reply.value`, or raise `BadInput` with the reply's error."""
    if not (error := reply.error or reply.harness_error):
        return reply.value
    messages = {
        InvalidCircuitError.__name__: error.message,
        TooLarge.__name__: error.message,
        CallTimeoutError.__name__: "it timed out",
        "MemoryError": OUT_OF_MEMORY_MESSAGE,
        "RecursionError": limits.NESTING_LIMIT_MESSAGE,
    }
    raise BadInput(messages.get(error.type, f"it cannot be read. {error.type}: {error.message}"))


def _count_operations(body: Body, depth: int) -> float:
    """Return the operation count of `body` after unrolling. Raise if it exceeds the size or nesting limit."""
    if depth > limits.MAX_NESTING_DEPTH:
        raise TooLarge(limits.NESTING_LIMIT_MESSAGE)
    operation_count = 0.0
    for node in body:
        size = max(1, sum(_count_operations(child, depth + 1) for child in node.bodies)) if node.bodies else 1
        if isinstance(node, For):
            size *= len(node.values)
        elif isinstance(node, Operation | Block) and node.modifiers:
            factors = (2 if item.kind == "fork" else max(1, abs(item.exponent)) for item in node.modifiers)
            size *= math.prod(factors)
        operation_count += size
        if operation_count > limits.MAX_OPERATIONS:
            raise TooLarge(limits.OPERATION_LIMIT_MESSAGE)
    return operation_count

"""Fault localization: the first incorrect call or pass, and the project that owns it."""

from dataclasses import dataclass
from typing import Any, Literal

from qcross.cases import Call
from qcross.errors import TextError
from qcross.execution.call_results import Execution
from qcross.execution.executor import decode_program, get_bit_renamers, parse_layout
from qcross.formats import READERS, InvalidText, UnsupportedText
from qcross.formats.errors import UndefinedGateError
from qcross.oracles.exact import check_circuit, match_bits
from qcross.oracles.verdicts import Failure, FailureKind
from qcross.platforms import Reader, Transform, Writer
from qcross.program import InvalidProgram, Program
from qcross.reference import Intractable, Layout
from qcross.triage.signatures import find_sdk_frame, get_module_owners
from qcross.triage.variant_runner import VariantRunner


@dataclass(frozen=True)
class FaultLocation:
    platform: str
    project: str
    component: str
    failure: Failure
    """The failure of `component`. For a writer, this is not the exception that the reader raised."""
    is_in_pass: bool = False
    is_text_correct: bool = False


@dataclass(frozen=True)
class FaultyPass:
    name: str
    input_program: Program | None


def locate_fault(execution: Execution, runner: VariantRunner) -> FaultLocation:
    failure, call = execution.failure, execution.call_results[-1].call
    assert failure is not None
    platform, project, component = _locate_call(call)
    is_text_correct = False
    if isinstance(call.step, Reader):
        writer_location = _locate_call(execution.checked_results[0].call)
        if verdict := check_writer_output(execution):
            return FaultLocation(*writer_location, verdict)
        is_text_correct = verdict is False
        if verdict is None and failure.error is None:
            component = f"{writer_location[2]} then {component}"
    if faulty_pass := find_faulty_pass(execution, runner):
        component = faulty_pass.name
    if failure.error and not failure.error.is_timeout and (frame := find_sdk_frame(failure.error)):
        platform, project = get_module_owners()[frame.package]
        # If the frame is in the main project's wrapper, the step's declared project takes precedence.
        if project == next(iter(call.platform.projects)):
            project = call.step.project or project
    return FaultLocation(platform, project, component, failure, bool(faulty_pass), is_text_correct)


def _locate_call(call: Call) -> tuple[str, str, str]:
    """Return the platform, project and component that `call` declares."""
    project = call.step.project or next(iter(call.platform.projects))
    return call.platform_name, project, call.step.component or call.step_name


def check_writer_output(execution: Execution) -> Failure | Literal[False] | None:
    """Check a round trip's text with the built-in parser. Return False if correct, None if undecidable."""
    result = execution.checked_results[0]
    step, input_program = result.call.step, result.input_program
    assert isinstance(step, Writer)
    if step.is_builtin:
        return False
    try:
        symbol_values = {symbol.name: symbol.value for symbol in input_program.symbols}
        parsed_program = READERS[step.format](result.value, symbol_values)
        bits = match_bits(input_program, parsed_program, get_bit_renamers([result]))
        failure = check_circuit(input_program, parsed_program, execution.contract, None, bits)
    except InvalidText as error:
        # A reader that accepted the gate defines it internally, so the missing definition is not the cause.
        if isinstance(error, UndefinedGateError) and execution.call_results[-1].output_program is not None:
            return None
        return Failure(FailureKind.INVALID_OUTPUT, str(error))
    except (KeyError, UnsupportedText, Intractable, InvalidProgram):
        return None
    # The importer preserves a symbol's value but not always its name, which can cause a false mismatch.
    return None if failure and input_program.symbols else failure or False


def find_faulty_pass(execution: Execution, runner: VariantRunner) -> FaultyPass | None:
    """Return the inner pass that raised, or else the last one whose input is equivalent to the expected program."""
    result, failure = execution.call_results[-1], execution.failure
    step, get_component = result.call.step, result.call.platform.find_inner_component
    if not (failure and get_component) or result.call_index == 0 or isinstance(step, Reader):
        return None
    if failure.error:
        components = (get_component(frame.module, frame.function) for frame in reversed(failure.error.frames))
        name = next(filter(None, components), None)
        if name is None or name == result.call.step_name or not isinstance(step, Transform):
            return FaultyPass(name, None) if name else None
        passes = _trace_passes(execution, runner)
        return FaultyPass(name, _decode_program(passes[-1][1]) if passes else result.input_program)
    if failure.kind is FailureKind.POSTCONDITION or not isinstance(step, Transform):
        return None
    passes = _trace_passes(execution, runner)
    layouts = list(dict.fromkeys(parse_layout(wires) for _, _, wires in passes))
    for index in reversed(range(len(passes))):
        # A pass that does not modify its input cannot be the faulty one.
        if index and passes[index][1:] == passes[index - 1][1:]:
            continue
        input_program = _decode_program(passes[index - 1][1]) if index else result.input_program
        # A pipeline selects a layout several passes before applying it, so any earlier layout may apply.
        earlier_layouts = layouts[: layouts.index(parse_layout(passes[index - 1][2])) + 1] if index else []
        candidates = (*reversed(earlier_layouts), None)
        if input_program and any(_is_equivalent(execution, input_program, layout) for layout in candidates):
            return FaultyPass(passes[index][0], input_program)
    return None


def _trace_passes(execution: Execution, runner: VariantRunner) -> list[Any]:
    results = runner.run(execution.test_input, trace=True).call_results
    return results[-1].passes if results else []


def _decode_program(program_data: dict[str, Any]) -> Program | None:
    try:
        return decode_program(program_data)
    except (InvalidProgram, TextError):
        return None


def _is_equivalent(execution: Execution, program: Program, layout: Layout | None) -> bool:
    expected = execution.call_results[-1].expected_program
    try:
        failure = check_circuit(expected, program, execution.contract, layout, match_bits(expected, program))
    except Intractable:
        return False
    assert execution.failure is not None
    return not failure or (failure.kind is FailureKind.PHASE and execution.failure.kind is not failure.kind)

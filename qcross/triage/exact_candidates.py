"""Reproducer candidates that demonstrate a failure with the SDK alone and without sampling."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qcross import reference
from qcross.cases import TestInput, plugins
from qcross.execution.call_results import CallResult, Execution
from qcross.oracles.exact import reverse_qubits
from qcross.oracles.preparations import find_preparations
from qcross.oracles.verdicts import FailureKind
from qcross.platforms import Reader, Simulator, Transform, Writer
from qcross.platforms.invocations import render_matrix_source, to_source
from qcross.platforms.scripts import assemble_script, format_text_literal, split_imports
from qcross.program import Program
from qcross.program.editing import remove_terminal_measurements
from qcross.program.gates import Matrix
from qcross.program.validation import is_unitary
from qcross.records.findings import Evidence
from qcross.reference import Preserves
from qcross.runtime.protocol import Request
from qcross.triage import script_checks as checks
from qcross.triage.array_comparison import ArrayComparison
from qcross.triage.localization import FaultLocation
from qcross.triage.naming import is_missing_feature
from qcross.triage.postcondition_checks import emit_postcondition_check
from qcross.triage.variant_runner import VariantRunner

MAX_MATRIX_QUBITS = 8
MAX_PRINTED_TEXT_LENGTH = 1000
LISTING_LABEL = "output circuit:"
_MATRIX_COMMENT = "# Expected: the SDK's own matrix of the input circuit."


@dataclass(frozen=True)
class ReproducerCandidate:
    test_input: TestInput
    fragments: list[str]
    platforms: tuple[str, ...]
    exit_reason: str | None = "AssertionError"
    """The expected exit reason while the bug is present. None accepts any exception from the SDK."""
    evidence: Evidence | None = None


type _ScriptPrefix = tuple[list[str], tuple[str, ...]]
type Candidates = Iterator[ReproducerCandidate]


def generate_script_prefixes(execution: Execution, is_text_correct: bool) -> Iterator[_ScriptPrefix]:
    """Yield code that reaches the failure, with its platform names. A reader's code can start from the text."""
    results = execution.call_results
    if is_text_correct:
        writer, reader = execution.checked_results
        yield [f"text = {format_text_literal(writer.value)}", reader.source], (reader.call.platform_name,)
    fragments = [result.source for result in results]
    if isinstance(results[-1].call.step, Reader) and _is_short_sdk_text(results[-2]):
        fragments[-2] += "\nprint(text)"
    yield fragments, get_platform_names(execution)


def _is_short_sdk_text(result: CallResult) -> bool:
    is_sdk_writer = isinstance(step := result.call.step, Writer) and not step.is_builtin
    return is_sdk_writer and isinstance(result.value, str) and len(result.value) <= MAX_PRINTED_TEXT_LENGTH


def add_output_listing(fragments: list[str], execution: Execution, runner: VariantRunner) -> list[str]:
    """Return `fragments` with a statement that prints the faulty call's circuit, if that succeeds and is short."""
    result = execution.call_results[-1]
    step, platform = result.call.step, result.call.platform
    get_listing = platform.output_platform.get_circuit_listing
    expression = get_listing(result.input_program) if get_listing else ""
    has_circuit = "circuit" in (step.outputs or ["circuit"])
    # Only a reader's script can start from another SDK, and then it has or prints the text.
    has_other_sdk = len(get_platform_names(execution)) > 1 and len(fragments) == len(execution.call_results)
    is_text_printed = any(fragment.endswith("print(text)") for fragment in fragments)
    if not (expression and has_circuit and result.call_index) or has_other_sdk or is_text_printed:
        return fragments
    request = Request(
        assemble_script([*fragments, f"text = str({expression})"]), "text", reset_namespace=True
    )
    listing = runner.processes[platform.name].run(request, runner.processes.timeout_seconds).value
    if listing is None or len(listing) > MAX_PRINTED_TEXT_LENGTH:
        return fragments
    return [*fragments[:-1], f'{fragments[-1]}\nprint("{LISTING_LABEL}", {expression}, sep="\\n")']


def _is_rejection_acceptable(execution: Execution) -> bool:
    """Return whether a clear error would fix the crash. It would not when an SDK reads what it wrote itself."""
    call, error = execution.call_results[-1].call, execution.failure and execution.failure.error
    if isinstance(call.step, Reader):
        writer = execution.checked_results[0].call
        is_builtin = isinstance(writer.step, Writer) and writer.step.is_builtin
        if writer.platform_name == call.platform_name and not is_builtin:
            return False
    return call.step.relation != "serialization" and not is_missing_feature(error or None)


def get_platform_names(execution: Execution) -> tuple[str, ...]:
    return tuple(dict.fromkeys(result.call.platform_name for result in execution.call_results))


def generate_exact_candidates(
    execution: Execution, location: FaultLocation, runner: VariantRunner
) -> Candidates:
    failure, result, test_input = execution.failure, execution.call_results[-1], execution.test_input
    assert failure is not None
    step, component = result.call.step, result.call.step.component or result.call.step_name
    for fragments, platforms in generate_script_prefixes(execution, location.is_text_correct):
        if failure.kind is FailureKind.HANG:
            check = checks.emit_timeout_check(fragments[-1], component)
            yield ReproducerCandidate(test_input, [*fragments[:-1], check], platforms, "Timeout")
        elif failure.error:
            rejection_check = ""
            if _is_rejection_acceptable(execution):
                platform = plugins.load_platforms()[location.platform]
                rejection_check = checks.emit_rejection_check(platform, location.project, failure.error)
            check = checks.emit_exception_check(fragments[-1], component, rejection_check)
            yield ReproducerCandidate(test_input, [*fragments[:-1], check], platforms, failure.error.type)
        elif failure.kind is FailureKind.POSTCONDITION and isinstance(step, Transform):
            predicate = result.call.make_code(result.input_program, step.postconditions[failure.message])
            *setup, condition = to_source(predicate).split("\n")
            check = emit_postcondition_check(failure.message, condition)
            yield ReproducerCandidate(
                test_input,
                [*add_output_listing(fragments, execution, runner), "\n".join(setup), check],
                platforms,
            )
        elif isinstance(step, Simulator):
            yield _make_array_candidate(execution, step, fragments, platforms, runner)
        elif result.output_program:
            yield from _generate_matrix_candidates(execution, fragments, platforms, runner)


def _make_array_candidate(
    execution: Execution,
    step: Simulator,
    fragments: list[str],
    platforms: tuple[str, ...],
    runner: VariantRunner,
) -> ReproducerCandidate:
    result, test_input = execution.call_results[-1], execution.test_input
    expected = step.compute_expected(result.input_program, result.call.options)
    is_phase_exact = execution.contract.preserves is Preserves.PHASE and _is_phase_failure(execution)
    up_to_phase = not is_phase_exact and expected.size > 1 and step.output.has_global_phase
    if result.value.size != expected.size:
        condition = f"np.size(result) == {expected.size}"
        check = emit_postcondition_check(f"{expected.size} entries", condition)
        return ReproducerCandidate(test_input, [*fragments, check], platforms)
    actual, name = result.value.reshape(expected.shape), step.output.name
    is_real = not (step.output.has_global_phase or np.imag(expected).any() or np.imag(actual).any())
    array = "np.asarray(result, dtype=complex)"
    source = f"actual = np.real_if_close({array})" if is_real else f"actual = {array}"
    source += "" if result.value.shape == expected.shape else f".reshape({expected.shape})"
    comparison = ArrayComparison(name, expected, actual, _get_tolerance(execution), up_to_phase)
    if sdk_source := _find_sdk_expected_source(execution, fragments, comparison, runner):
        body = [*fragments[:-1], sdk_source, fragments[-1], f"{source}\n{comparison.emit_check()}"]
    else:
        body = [*fragments, comparison.emit_literal_check(source)]
    return ReproducerCandidate(test_input, body, platforms, evidence=comparison.make_evidence())


def _find_sdk_expected_source(
    execution: Execution, fragments: list[str], comparison: ArrayComparison, runner: VariantRunner
) -> str | None:
    """Return code that takes a simulator's expected state or unitary from the SDK's matrix of the circuit."""
    result, expected = execution.call_results[-1], comparison.expected
    platform, program = result.call.platform, result.input_program
    dimension = math.prod(program.shape)
    if not platform.matrix or len(execution.call_results) != 2 or program.num_qubits > MAX_MATRIX_QUBITS:
        return None
    if expected.shape not in ((dimension,), (dimension, dimension)) or not is_unitary(program.operations):
        return None
    source = _emit_matrix(result, program, "expected", program.num_qubits) + "[:, 0]" * (expected.ndim == 1)
    array = _evaluate_array([*fragments[:-1], source, "result = np.asarray(expected)"], platform.name, runner)
    if array is None or array.shape != expected.shape or not np.allclose(array, expected, rtol=0, atol=1e-10):
        return None
    return _add_matrix_comment(source)


def _add_matrix_comment(source: str) -> str:
    """Insert the comment after the imports, because `assemble_script` moves only leading imports to the top."""
    imports, statements = split_imports(source)
    return "\n".join([*imports, _MATRIX_COMMENT, statements])


def _evaluate_array(fragments: list[str], platform_name: str, runner: VariantRunner) -> Matrix | None:
    """Return the variable `result` of `fragments`, or None if they raise."""
    request = Request(assemble_script(fragments), "result", reset_namespace=True)
    reply = runner.processes[platform_name].run(request, runner.processes.timeout_seconds)
    return reply.value and np.frombuffer(reply.value[1], dtype=complex).reshape(reply.value[0])


def _generate_matrix_candidates(
    execution: Execution, fragments: list[str], platforms: tuple[str, ...], runner: VariantRunner
) -> Candidates:
    """Compare the output's unitary with the SDK's unitary of the input, or else with the reference's as a literal."""
    first_result, result = execution.checked_results[0], execution.call_results[-1]
    assert result.output_program is not None
    expected_program, platform, contract = result.expected_program, result.call.platform, execution.contract
    programs = (expected_program, result.output_program)
    unitary_flags = (is_unitary(remove_terminal_measurements(program).operations) for program in programs)
    is_oversized = any(program.num_qubits > MAX_MATRIX_QUBITS for program in programs)
    if contract.preserves is Preserves.DISTRIBUTION or is_oversized or not all(unitary_flags):
        return
    if any("measure" in program.features for program in programs) and result.output_program.bits:
        return
    listed_fragments = add_output_listing(fragments, execution, runner)
    is_little_endian = platform.output_platform.little_endian
    sdk_program = reverse_qubits(expected_program) if is_little_endian else expected_program
    preparations = find_preparations(sdk_program)
    zero_qubits, width = preparations.zero_qubits, expected_program.num_qubits
    from_zeros = contract.requires_zero_state or not preparations.is_defined or 0 < len(zero_qubits) == width
    reference_matrix, column_selector = reference.unitary(sdk_program), ""
    if from_zeros:
        reference_matrix, column_selector = reference_matrix[:, 0], "[:, 0]"
    elif zero_qubits:
        basis_states = enumerate(np.ndindex(sdk_program.shape))
        indices = [index for index, digits in basis_states if not any(digits[qubit] for qubit in zero_qubits)]
        reference_matrix, column_selector = reference_matrix[:, indices], f"[:, {indices}]"
    up_to_phase = not _is_phase_failure(execution)
    actual = _emit_matrix(result, result.output_program, "actual", width) + column_selector
    name, tolerance = "state" if from_zeros else "unitary", _get_tolerance(execution)
    has_build = first_result.call_index > 0 and len(fragments) == len(execution.call_results)
    if has_build and expected_program is result.input_program and len(platforms) == 1 and not platform.target:
        expected = _emit_matrix(first_result, first_result.input_program, "expected", width) + column_selector
        split_index = len(fragments) - len(execution.checked_results)
        expected = _add_matrix_comment(expected)
        body = [*fragments[:split_index], expected, *fragments[split_index:], actual]
        arrays = _evaluate_array([*body, "result = np.stack([expected, actual])"], platform.name, runner)
        # If the SDK's matrix of the input is already incorrect, the script would attribute the failure to another call.
        if arrays is not None and np.allclose(arrays[0], reference_matrix, rtol=0, atol=1e-7):
            comparison = ArrayComparison(name, reference_matrix, arrays[1], tolerance, up_to_phase)
            body[-2:] = [listed_fragments[-1], f"{actual}\n{comparison.emit_check()}"]
            yield ReproducerCandidate(
                execution.test_input, body, platforms, evidence=comparison.make_evidence()
            )
    array = _evaluate_array([*fragments, actual, "result = np.asarray(actual)"], platform.name, runner)
    if array is not None and array.shape == reference_matrix.shape:
        comparison = ArrayComparison(name, reference_matrix, array, tolerance, up_to_phase)
        body = [*listed_fragments, comparison.emit_literal_check(actual)]
        yield ReproducerCandidate(execution.test_input, body, platforms, evidence=comparison.make_evidence())


def _emit_matrix(result: CallResult, program: Program, variable: str, width: int) -> str:
    has_layout = program is result.output_program and result.layout is not None
    return render_matrix_source(result.call.platform.output_platform, program, variable, width, has_layout)


def _is_phase_failure(execution: Execution) -> bool:
    return execution.failure is not None and execution.failure.kind is FailureKind.PHASE


def _get_tolerance(execution: Execution) -> float:
    """Return the contract's tolerance, rounded up to a power of ten."""
    tolerance = execution.contract.compute_tolerance(execution.call_results[-1].input_program)
    return float(10 ** np.ceil(np.log10(tolerance)))

"""Reproducer candidates that compare counts, for samplers and for circuits that have no unitary.

The reference detects differences on any input state and on unmeasured qubits. Counts depend only on the all-zero
input and the measured qubits, so gates and measurements may have to be added.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from random import Random

from qcross import reference
from qcross.cases import Call, TestInput
from qcross.cases.call_sequence import CallSequenceBuilder, make_default_call
from qcross.execution.call_results import Execution
from qcross.oracles.verdicts import FailureKind
from qcross.platforms import Platform, Sampler, Transform
from qcross.program import Body, InvalidProgram, Operation, Program
from qcross.program.editing import measure_all
from qcross.program.instructions import get_bits
from qcross.program.terminal import split_terminal
from qcross.records.findings import Evidence
from qcross.records.input_prerequisites import list_input_prerequisites, sum_rarities
from qcross.reference import Preserves
from qcross.triage import script_checks as checks
from qcross.triage.exact_candidates import (
    Candidates,
    ReproducerCandidate,
    add_output_listing,
    generate_script_prefixes,
)
from qcross.triage.localization import FaultLocation
from qcross.triage.shrink_inputs import reduce_test_input, replace_call
from qcross.triage.variant_runner import VariantRunner, start_time_budget

TARGET_DIFFERENCE = 0.1
"""A difference in one outcome's probability that a few thousand shots detect."""
MIN_DIFFERENCE = 0.01
RANDOM_VARIANT_COUNT = 30
TIME_BUDGET_SECONDS = 10.0
_REPRODUCER_OPTIONS = {"for_reproducer": True}
"""Makes a sampler's precondition apply a higher cost limit than for a case."""
type _Pmf = dict[str, float]
_ROTATIONS: tuple[tuple[str, tuple[float, ...]], ...] = (("x", ()), ("h", ()), ("rx", (1.0,)), ("ry", (1.0,)))


def generate_sampled_candidates(
    execution: Execution, location: FaultLocation, runner: VariantRunner
) -> Candidates:
    call, failure = execution.call_results[-1].call, execution.failure
    if not (platform := call.platform.output_platform).sampler:
        return
    if isinstance(call.step, Sampler):
        yield from _generate_sampler_candidates(execution, runner)
    elif isinstance(call.step, Transform) and failure and failure.kind is not FailureKind.PHASE:
        for measure_after in (False, True) if platform.measure_all else (False,):
            if variant := _amplify_failure(execution, runner, measure_after):
                yield from _generate_transform_candidates(variant, location, runner, measure_after)


def _generate_sampler_candidates(execution: Execution, runner: VariantRunner) -> Candidates:
    result = execution.call_results[-1]
    if result.value is None:  # The sampler raised, and its exception reproducer was not confirmed.
        return
    columns = result.call.platform.get_outcome_columns(result.input_program)
    expected = reference.distribution(result.input_program, columns)
    # The measured difference has sampling error, so the check uses only 80% of it.
    difference = 0.8 * _compute_max_difference(expected, _to_frequencies(result.value))
    if difference > MIN_DIFFERENCE / 2:
        shots = checks.compute_shot_count(difference, len(expected) + 1)
        sampler_call = result.call.replace_options(shots=shots, **_REPRODUCER_OPTIONS)
        rerun = runner.run(replace_call(execution.test_input, result.call_index, sampler_call))
        if rerun.call_results and isinstance(counts := rerun.call_results[-1].value, dict):
            shots = rerun.call_results[-1].call.options["shots"]
            check = checks.emit_counts_check(expected, shots, difference)
            fragments, platforms = next(generate_script_prefixes(rerun, is_text_correct=False))
            evidence = _make_evidence(expected, counts)
            yield ReproducerCandidate(execution.test_input, [*fragments, check], platforms, evidence=evidence)


def _generate_transform_candidates(
    execution: Execution, location: FaultLocation, runner: VariantRunner, measure_after: bool
) -> Candidates:
    result, test_input = execution.call_results[-1], execution.test_input
    expected, actual = _compute_distributions(execution, measure_after)
    difference = _compute_max_difference(expected, actual) if actual else 0.5
    shots = checks.compute_shot_count(difference, len(expected) + 1)
    calls = test_input.calls + _make_sampling_calls(execution, shots, measure_after)
    if result.output_program is None:
        calls = _require_preparations(replace(test_input, calls=calls), len(test_input.calls), runner)
    rerun = runner.run(replace(test_input, calls=calls), ignored_call_index=result.call_index)
    sampling_results = rerun.call_results[len(execution.call_results) :]
    # The sampler must agree with the imported output, or fail if the output is invalid.
    if not sampling_results or not (rerun.failure if actual is None else rerun.verdict is None):
        return
    if not isinstance(sampling_results[-1].call.step, Sampler):
        return
    counts = sampling_results[-1].value
    check = checks.emit_counts_check(expected, sampling_results[-1].call.options["shots"], difference)
    if (outcome_slice := _get_outcome_slice(execution, measure_after)) and outcome_slice != slice(None):
        check = f"{checks.emit_marginalization(outcome_slice)}\n{check}"
        counts = counts and _marginalize(counts, outcome_slice)
    for prefix, platforms in generate_script_prefixes(execution, location.is_text_correct):
        fragments = [
            *add_output_listing(prefix, execution, runner),
            *(call_result.source for call_result in sampling_results),
        ]
        if counts is None:
            fragments[-1] = checks.emit_exception_check(fragments[-1], "sampling the output")
            yield ReproducerCandidate(test_input, fragments, platforms, exit_reason=None)
        else:
            evidence = _make_evidence(expected, counts)
            yield ReproducerCandidate(test_input, [*fragments, check], platforms, evidence=evidence)


def _require_preparations(test_input: TestInput, start_index: int, runner: VariantRunner) -> tuple[Call, ...]:
    """Make the preparations from `start_index` unconditional if they run for the program's measurements alone.

    An invalid output cannot be imported, so its features are unknown. Without this, the sampler could reject
    something that every output of the step has, and the script would fail after a fix too.
    """
    program = test_input.program
    measurements = tuple(node for node in program.operations if node.kind == "measure")
    control_run = runner.run(replace(test_input, program=replace(program, operations=measurements)))
    indices = {result.call_index for result in control_run.call_results if result.call_index >= start_index}
    return tuple(
        replace(call, only_if_needed=False) if index in indices else call
        for index, call in enumerate(test_input.calls)
    )


def _make_sampling_calls(execution: Execution, shots: int, measure_after: bool) -> tuple[Call, ...]:
    result = execution.call_results[-1]
    platform, output = result.call.platform.output_platform, result.output_program or result.expected_program
    program = measure_all(output) if measure_after else output
    builder = CallSequenceBuilder(platform, program, Random(0), shots)
    if not builder.add_step(platform.sampler):
        return ()
    *preparation_calls, _ = builder.build_input().calls[1:]
    # A sampler whose code depends on the circuit must also accept the expected output of a fixed SDK.
    options = {"shots": shots, "seed": 1, "expected_program": result.expected_program, **_REPRODUCER_OPTIONS}
    measure_calls = [make_default_call(platform, platform.measure_all)] if measure_after else []
    return (*measure_calls, *preparation_calls, make_default_call(platform, platform.sampler, options))


def _amplify_failure(execution: Execution, runner: VariantRunner, measure_after: bool) -> Execution | None:
    """Return the failure on a variant whose counts differ. `measure_after` measures all output qubits."""
    if measure_after and execution.call_results[-1].layout:
        return None

    def measure_difference(test_input: TestInput) -> tuple[float, Execution | None]:
        rerun = runner.run_if_same_failure(execution, test_input)
        if rerun is None or not (measure_after or "measure" in test_input.program.features):
            return 0.0, None
        try:
            if _get_outcome_slice(rerun, measure_after) is None:
                return 0.0, None
            expected, actual = _compute_distributions(rerun, measure_after)
        except (reference.Intractable, InvalidProgram):
            return 0.0, None
        difference = 1.0 if actual is None else _compute_max_difference(expected, actual)
        return 0.0 if "" in expected else difference, rerun

    has_time_left = start_time_budget(TIME_BUDGET_SECONDS)
    best_difference, best_run = MIN_DIFFERENCE, None
    for program in _generate_basis_variants(execution.test_input.program, measure_after):
        difference, rerun = measure_difference(replace(execution.test_input, program=program))
        if difference > best_difference:
            best_difference, best_run = difference, rerun
        if best_difference >= TARGET_DIFFERENCE or not has_time_left():
            break
    if best_run is None or best_run.test_input.program == execution.test_input.program:
        return best_run
    threshold = min(best_difference, TARGET_DIFFERENCE) * 0.99
    max_rarity = sum_rarities(list_input_prerequisites(best_run.test_input))

    def is_observable(test_input: TestInput) -> bool:
        # Reduction must not undo the ordinary operations that ranking substituted, for example by emptying a body.
        is_ordinary = sum_rarities(list_input_prerequisites(test_input)) <= max_rarity
        return is_ordinary and measure_difference(test_input)[0] >= threshold

    test_input = reduce_test_input(best_run.test_input, is_observable, start_time_budget(TIME_BUDGET_SECONDS))
    return measure_difference(test_input)[1]


def _generate_basis_variants(program: Program, measure_after: bool) -> Iterator[Program]:
    """Yield `program` between layers of one-qubit gates, fewest first, with and without final measurements."""
    qubits, rng = [qubit for qubit, dimension in enumerate(program.shape) if dimension == 2], Random(0)

    def sample_layer() -> tuple[Operation, ...]:
        rotations = ((qubit, *rng.choice(_ROTATIONS)) for qubit in qubits if rng.random() < 0.7)
        return tuple(Operation(name, (qubit,), angles) for qubit, name, angles in rotations)

    layer_pairs: list[tuple[Body, Body]] = [((), ())]
    for (name, angles), qubit in product(_ROTATIONS[:2], qubits[:4]):
        layer_pairs.append(((Operation(name, (qubit,), angles),), ()))
    layer_pairs += [(sample_layer(), sample_layer()) for _ in range(RANDOM_VARIANT_COUNT)]
    for prefix, suffix in layer_pairs:
        variant = replace(program, operations=(*prefix, *program.operations, *suffix))
        if measure_after or "measure" in program.features:
            yield variant
        if not measure_after and len(split_terminal(variant.operations)[1]) < program.num_qubits:
            yield measure_all(variant)


def _append_measurements(program: Program, platform: Platform) -> Program:
    step = platform.get_step(platform.measure_all)
    assert isinstance(step, Transform) and step.get_expected_program
    return step.get_expected_program(program, {})


def _get_outcome_slice(execution: Execution, measure_after: bool) -> slice | None:
    """Return the digits of an outcome that the contract determines, or None if no slice selects them.

    A step that preserves only the distribution may change the state, which measurements after it would observe.
    """
    if not measure_after or execution.contract.preserves is not Preserves.DISTRIBUTION:
        return slice(None)
    result = execution.call_results[-1]
    platform, program = result.call.platform.output_platform, result.expected_program
    columns = platform.get_outcome_columns(_append_measurements(program, platform))
    is_added, qubit_count = (
        [bit not in program.bits for group in columns for bit in group],
        program.num_qubits,
    )
    if sum(is_added) != qubit_count:
        return None
    if all(is_added[:qubit_count]):
        return slice(qubit_count, None)
    return slice(-qubit_count) if all(is_added[-qubit_count:]) else None


def _marginalize(weights: Mapping[str, float], outcome_slice: slice) -> _Pmf:
    marginal = defaultdict[str, float](float)
    for outcome, weight in weights.items():
        marginal[outcome[outcome_slice]] += weight
    return dict(marginal)


def _compute_distributions(execution: Execution, measure_after: bool) -> tuple[_Pmf, _Pmf | None]:
    """Return the expected and actual distributions in the sampler's bit order. Actual is None for invalid output."""
    result = execution.call_results[-1]
    platform = result.call.platform.output_platform
    expected_program, output = result.expected_program, result.output_program
    if measure_after:
        expected_program = _append_measurements(expected_program, platform)
        output = output and _append_measurements(output, platform)
    outcome_slice = _get_outcome_slice(execution, measure_after)
    assert outcome_slice is not None
    columns = platform.get_outcome_columns(expected_program)
    if output is None or (execution.failure and execution.failure.kind is FailureKind.INVALID_OUTPUT):
        return _marginalize(reference.distribution(expected_program, columns), outcome_slice), None
    original_bits = {renamed_bit: bit for bit, renamed_bit in result.bit_map.items()}
    actual_columns = platform.get_outcome_columns(output)
    output_columns = [[original_bits.get(bit, bit) for bit in group] for group in actual_columns]
    output_bits = {bit for group in output_columns for bit in group}
    # If the output lacks a bit, a fixed SDK restores it, so the expected program's columns are kept.
    if get_bits(expected_program.operations) & set(expected_program.bits) <= output_bits:
        columns = output_columns
    expected, actual = (
        reference.distribution(expected_program, columns),
        reference.distribution(output, actual_columns),
    )
    return _marginalize(expected, outcome_slice), _marginalize(actual, outcome_slice)


def _compute_max_difference(expected: Mapping[str, float], actual: Mapping[str, float]) -> float:
    return max(abs(expected.get(outcome, 0) - actual.get(outcome, 0)) for outcome in {*expected, *actual})


def _to_frequencies(counts: Mapping[str, float]) -> dict[str, float]:
    shots = sum(counts.values())
    return {outcome: hit_count / shots for outcome, hit_count in counts.items()}


def _make_evidence(expected: Mapping[str, float], counts: Mapping[str, float]) -> Evidence:
    actual = _to_frequencies(counts)
    outcomes = sorted({*expected, *actual})
    outcomes.sort(key=lambda outcome: -abs(expected.get(outcome, 0) - actual.get(outcome, 0)))
    labels = tuple(sorted(outcomes[: checks.MAX_PLOTTED_ENTRIES]))
    caption = f"Probability of each outcome, and its frequency in {sum(counts.values()):,.0f} shots"
    columns = (tuple(complex(values.get(label, 0)) for label in labels) for values in (expected, actual))
    return Evidence(caption, labels, *columns)

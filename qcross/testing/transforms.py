import os
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import Any

from qcross.errors import BadInput
from qcross.program import Body
from qcross.testing import generation, inputs, sdks
from qcross.testing.arguments import DEFAULT_TOLERANCE, validate_integer
from qcross.testing.batches import BatchResult, BatchRunner
from qcross.testing.checker import CheckConfig, Outcome
from qcross.testing.comparison import ComparisonOptions
from qcross.testing.inputs import ExhaustiveBatch, GateSet
from qcross.testing.reports import Report, TransformFailed
from qcross.testing.sampling import SamplingPlan

__tracebackhide__ = True

ProgressCallback = Callable[[int, int], object]
"""A callback that receives the completed circuit count and the maximum circuit count."""

DEFAULT_TIMEOUT_SECONDS = 30.0
MAX_WORKERS = 256
DEFAULT_SAMPLES = 500
DEFAULT_GENERATED_SAMPLES = 2000
_SEQUENCES_PER_BATCH = 2000


def check_transform(
    transform: Any,
    *,
    platform: str | None = None,
    qubits: int = 3,
    gates: str | Iterable[str] | None = None,
    samples: int | None = None,
    min_gates: int = 1,
    max_gates: int = 12,
    measure: bool = False,
    seed: int = 0,
    corpus: Iterable[Any] = (),
    python: str | os.PathLike[str] | None = None,
    tol: float | None = None,
    global_phase: bool = False,
    from_zeros: bool = False,
    timeout: float = DEFAULT_TIMEOUT_SECONDS,
    workers: int | None = 1,
    isolate: bool = False,
    progress: ProgressCallback | None = None,
) -> Report:
    """Assert that `transform` preserves the semantics of random circuits.

    Args:
        transform: A function of a circuit, an SDK's pass or pass manager, or "MODULE:FUNCTION".
        platform: The platform whose circuits it accepts. By default, this is inferred.
        gates: Names from the gate table, and "measure", "reset" or "barrier". By default, the circuits also come
            from the campaign's generators, with measurements, control flow, symbols and the SDK's own gates.
        samples: The number of circuits: by default 2,000, or 500 with `gates`.
        measure: End every circuit by measuring all its qubits.
        corpus: Circuits of any platform, which are checked as they are and as mutated slices.
        python: The interpreter that runs `transform`, which must then be "MODULE:FUNCTION". It needs only the SDK.
        tol, global_phase, from_zeros: As for `assert_equivalent`. Without `tol`, a generated circuit may also differ
            by the rounding of the library functions that `transform` calls.
        timeout: The limit in seconds on the CPU time, or blocked time, of one call.
        workers: The number of processes. None chooses it from the estimated run time.
        isolate: Run the transform in a child process even with one worker, so that a crash is reported.

    Raises:
        TransformFailed: With a reduced counterexample, or because the transform declined every circuit.
    """
    gate_set = GateSet.from_arguments(qubits, gates, inputs.DEFAULT_RANDOM_GATES)
    gate_counts = inputs.make_length_range(min_gates, max_gates)
    uses_generators, programs = gates is None, generation.import_corpus(corpus)
    if programs and not uses_generators:
        raise BadInput("corpus cannot be combined with gates, which selects circuits of those gates alone.")
    if samples is None:
        samples = DEFAULT_GENERATED_SAMPLES if uses_generators else DEFAULT_SAMPLES
    validate_integer("samples", samples, 1)
    validate_integer("seed", seed)
    plan = SamplingPlan(gate_set, gate_counts, seed, samples, uses_generators, programs)
    options = ComparisonOptions(DEFAULT_TOLERANCE if tol is None else tol, global_phase, from_zeros)
    interpreter = None if python is None else os.fspath(python)
    config = CheckConfig(
        transform,
        platform,
        options,
        measure,
        timeout,
        accepts_refusals=uses_generators,
        allows_rounding=tol is None,
        interpreter=interpreter,
    )
    summary = BatchResult()
    with _create_runner(config, workers, isolate) as runner:
        names = runner.describe_transform()
        for batches in plan.iter_stages(names[1], summary.rewritten_gates):
            for result in runner.run_batches(batches, plan.total_count - summary.counts.total()):
                summary.merge_from(result)
                if progress:
                    progress(summary.counts.total(), plan.total_count)
                if summary.first_failure:
                    break
            if summary.first_failure:
                break
        return _finish_check(runner, names, summary, gate_set, gate_counts, {}, plan)


def check_exhaustively(
    transform: Any,
    *,
    platform: str | None = None,
    qubits: int = 2,
    gates: str | Iterable[str] | None = None,
    max_length: int = 3,
    all_lengths: bool = False,
    measure: bool = False,
    tol: float = DEFAULT_TOLERANCE,
    global_phase: bool = False,
    from_zeros: bool = False,
    timeout: float = DEFAULT_TIMEOUT_SECONDS,
    workers: int | None = 1,
    isolate: bool = False,
    progress: ProgressCallback | None = None,
) -> Report:
    """Assert that `transform` preserves the semantics of every circuit up to `max_length`, shortest first.

    It stops after the first length that has a failure, unless `all_lengths`. `gates` must take no angles. The
    other arguments are those of `check_transform`.
    """
    gate_set = GateSet.from_arguments(qubits, gates, inputs.DEFAULT_EXHAUSTIVE_GATES)
    instructions = inputs.enumerate_instructions(gate_set, max_length)
    sequence_count = sum(len(instructions) ** gate_count for gate_count in range(1, max_length + 1))
    summary, length_results = BatchResult(), dict[int, BatchResult]()
    options = ComparisonOptions(tol, global_phase, from_zeros)
    config = CheckConfig(transform, platform, options, measure, timeout)
    with _create_runner(config, workers, isolate) as runner:
        names = runner.describe_transform()
        for gate_count in range(1, max_length + 1):
            length_results[gate_count] = BatchResult()
            batches = _make_exhaustive_batches(gate_set, instructions, gate_count)
            for result in runner.run_batches(batches, sequence_count - summary.counts.total()):
                length_results[gate_count].merge_from(result)
                summary.merge_from(result)
                if progress:
                    progress(summary.counts.total(), sequence_count)
                if summary.is_aborted:
                    break
            if summary.is_aborted or (summary.first_failure and not all_lengths):
                break
        gate_counts = range(1, len(length_results) + 1)
        return _finish_check(runner, names, summary, gate_set, gate_counts, length_results, None)


def _create_runner(config: CheckConfig, workers: int | None, isolate: bool) -> BatchRunner:
    if not isinstance(config.timeout, int | float) or not config.timeout > 0:
        raise BadInput(f"timeout must be a number of seconds above 0, not {config.timeout!r}.")
    if config.interpreter and not isinstance(config.transform, str):
        raise BadInput(f'With python, transform must be "MODULE:FUNCTION", not {config.transform!r}.')
    worker_count = None if workers is None else validate_integer("workers", workers, 1, MAX_WORKERS)
    return BatchRunner(config, worker_count, isolate=isolate)


def _make_exhaustive_batches(gate_set: GateSet, instructions: Body, length: int) -> Iterator[ExhaustiveBatch]:
    suffix_lengths = (i for i in range(1, length + 1) if len(instructions) ** i <= _SEQUENCES_PER_BATCH)
    for prefix in product(instructions, repeat=length - max(suffix_lengths, default=1)):
        yield ExhaustiveBatch(gate_set, instructions, prefix, length)


def _finish_check(
    runner: BatchRunner,
    names: tuple[str, str | None],
    summary: BatchResult,
    gate_set: GateSet,
    lengths: range,
    length_results: dict[int, BatchResult],
    plan: SamplingPlan | None,
) -> Report:
    (transform_name, platform_name), counts, measure = names, summary.counts, runner.config.measure
    platform = sdks.get_platforms()[platform_name] if platform_name else None
    circuit_kind = "measured " * measure + (f"{platform.display_name} circuits" if platform else "Programs")
    length_text = f"{lengths[0]} to {lengths[-1]} gates" if len(lengths) > 1 else f"length {lengths[0]}"
    width_text = f"{gate_set.qubit_count} qubit{'s' * (gate_set.qubit_count > 1)}"
    source_text, families = ",".join(gate_set.gates), []
    if plan and plan.uses_generators:
        source_text = "the generators" + " and the corpus" * bool(plan.corpus)
        families = generation.list_available_families(platform)
    report = Report(
        transform=transform_name,
        platform=platform_name or sdks.PROGRAM_PLATFORM_NAME,
        inputs=f"{circuit_kind} of {length_text} on {width_text}, from {source_text}",
        tested=counts.total() - counts["declined"] - counts["skipped"],
        changed=counts[Outcome.CHANGED],
        declined=counts["declined"],
        skipped=counts["skipped"],
        decline_reasons=summary.decline_reasons,
        skip_reasons=summary.skip_reasons,
        features={family: summary.feature_counts[family] for family in families},
        failed=counts["failed"],
        workers=runner.worker_count,
        seed=plan.seed if plan else None,
        lengths=length_results,
        counterexample=summary.first_failure
        and runner.finalize_counterexample(summary.first_failure, should_reduce=not length_results),
    )
    if not report.ok:
        raise TransformFailed(report)
    return report

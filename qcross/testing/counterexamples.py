from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

from qcross.program import Program
from qcross.reduction.reducer import reduce_value
from qcross.reduction.shrink_programs import PROGRAM_PASSES, get_complexity
from qcross.testing.checker import TransformChecker, TransformFailure, Verdict
from qcross.testing.diagrams import format_diagram, join_paragraphs

RERUN_COUNT = 10
MAX_CANDIDATES = 2000
"""The limit on reduction candidates, which exceeds the count for a 12-gate input."""
HANG_TIMEOUT_FACTOR = 0.02
"""The timeout multiplier for reduction candidates of a hang."""


@dataclass(frozen=True)
class Counterexample:
    kind: str
    """One of "wrong", "raised", "invalid", "hang" and "crash", which the JSON report format freezes."""
    summary: str
    program: Program
    output: Program | None
    distance: float | None
    evidence: str
    """Diagrams of both circuits, and an input state or a stack trace that shows the failure."""
    original_program: Program
    """The input as generated, before reduction and without final measurements."""
    reruns: int = 0
    failed_reruns: int = 0
    is_fatal: bool = False
    """The input terminated the worker process that ran the transform."""
    is_generated: bool = False
    """The input came from the campaign's generators or the corpus."""


def make_counterexample(
    checker: TransformChecker, program: Program, failure: TransformFailure, is_generated: bool
) -> Counterexample:
    output_circuit = failure.output_circuit
    output_diagram = format_diagram("Output", output_circuit) if output_circuit else ""
    input_diagram = format_diagram("Input", failure.input_circuit)
    evidence = join_paragraphs(input_diagram, output_diagram, failure.format_details())
    input_program = checker.config.add_final_measurements(program)
    output = output_circuit.program if output_circuit else None
    kind, summary = failure.kind, failure.summary
    return Counterexample(
        kind, summary, input_program, output, failure.distance, evidence, program, is_generated=is_generated
    )


def finalize_counterexample(
    checker: TransformChecker, counterexample: Counterexample, should_reduce: bool
) -> Counterexample:
    """Return `counterexample`, reduced if `should_reduce`, with its rerun counts."""
    if counterexample.kind == "hang":
        return _reduce_hang(checker, counterexample) if should_reduce else counterexample
    result, program = counterexample, counterexample.original_program
    check_program = partial(checker.check_program, is_generated=counterexample.is_generated)
    failures = list(_iter_failures(check_program, program, RERUN_COUNT))
    if failures and should_reduce:
        attempt_count = 1 if len(failures) == RERUN_COUNT else RERUN_COUNT
        program, failure = _reduce_input(check_program, program, failures[0], attempt_count)
        result = make_counterexample(checker, program, failure, counterexample.is_generated)
        failures = list(_iter_failures(check_program, program, RERUN_COUNT))
    result = replace(result, original_program=counterexample.original_program)
    return replace(result, reruns=RERUN_COUNT, failed_reruns=len(failures))


def _reduce_hang(checker: TransformChecker, example: Counterexample) -> Counterexample:
    """Reduce with a short timeout, and keep the result only if it also fails with the full timeout."""
    timeout_seconds = checker.watchdog.timeout_seconds
    checker.watchdog.timeout_seconds = timeout_seconds * HANG_TIMEOUT_FACTOR
    program = example.original_program
    check_program = partial(checker.check_program, is_generated=example.is_generated)
    if isinstance(failure := check_program(program), TransformFailure):
        program, _ = _reduce_input(check_program, program, failure, attempt_count=1)
    checker.watchdog.timeout_seconds = timeout_seconds
    if not isinstance(failure := check_program(program), TransformFailure):
        return example
    result = make_counterexample(checker, program, failure, example.is_generated)
    return replace(result, original_program=example.original_program)


def _reduce_input(
    check_program: Callable[[Program], Verdict],
    input_program: Program,
    failure: TransformFailure,
    attempt_count: int,
) -> tuple[Program, TransformFailure]:
    def is_failing(program: Program) -> bool:
        nonlocal failure
        for verdict in _iter_failures(check_program, program, attempt_count):
            if (verdict.kind, verdict.signature) == (failure.kind, failure.signature):
                failure = verdict
                return True
        return False

    counter = count()
    program = reduce_program(input_program, is_failing, lambda: next(counter) < MAX_CANDIDATES)
    return program, failure


def reduce_program(
    program: Program, is_failing: Callable[[Program], bool], can_continue: Callable[[], bool]
) -> Program:
    return reduce_value(program, PROGRAM_PASSES, get_complexity, is_failing, can_continue=can_continue)


def _iter_failures(
    check_program: Callable[[Program], Verdict], program: Program, run_count: int
) -> Iterator[TransformFailure]:
    verdicts = (check_program(program) for _ in range(run_count))
    return (verdict for verdict in verdicts if isinstance(verdict, TransformFailure))

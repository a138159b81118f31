"""Reduction of an input on which a transform crashes its process or hangs uninterruptibly."""

import time
from dataclasses import replace
from functools import partial

from qcross.program import Program
from qcross.testing.checker import CheckConfig, TransformChecker
from qcross.testing.circuit_import import import_circuit
from qcross.testing.counterexamples import HANG_TIMEOUT_FACTOR, Counterexample, reduce_program
from qcross.testing.diagrams import format_diagram
from qcross.testing.workers import Worker, WorkerExitError

REDUCTION_TIMEOUT_SECONDS = 60.0
"""Each failing candidate restarts the worker process, so reduction has a time limit."""
CRASH_RERUN_COUNT = 3


def make_fatal_counterexample(
    config: CheckConfig, program: Program, error: WorkerExitError, is_generated: bool
) -> Counterexample:
    input_program = config.add_final_measurements(program)
    evidence = format_diagram("Input", import_circuit(input_program, allow_unbound=True))
    return Counterexample(
        error.kind,
        str(error),
        input_program,
        None,
        None,
        evidence,
        program,
        is_fatal=True,
        is_generated=is_generated,
    )


def finalize_fatal_counterexample(
    worker: Worker, config: CheckConfig, example: Counterexample, should_reduce: bool
) -> Counterexample:
    """Return `example`, reduced if `should_reduce` and the result fails again with the full timeout."""

    def is_failing(program: Program, timeout_seconds: float) -> bool:
        try:
            worker.run(timeout_seconds, _call_transform, program, example.is_generated)
        except WorkerExitError as error:
            return error.kind == example.kind and (error.is_in_call or not example.is_generated)
        return False

    is_hang, program = example.kind == "hang", example.original_program
    if should_reduce:
        end_time = time.monotonic() + REDUCTION_TIMEOUT_SECONDS
        timeout_seconds = config.timeout * (HANG_TIMEOUT_FACTOR if is_hang else 1)
        predicate = partial(is_failing, timeout_seconds=timeout_seconds)
        program = reduce_program(program, predicate, lambda: time.monotonic() < end_time)
    rerun_count = 1 if is_hang else CRASH_RERUN_COUNT
    failure_count = sum(is_failing(program, config.timeout) for _ in range(rerun_count))
    if not failure_count:
        return replace(example, reruns=rerun_count) if program == example.original_program else example
    result = make_fatal_counterexample(
        config, program, WorkerExitError(example.kind, example.summary), example.is_generated
    )
    return replace(
        result, original_program=example.original_program, reruns=rerun_count, failed_reruns=failure_count
    )


def _call_transform(checker: TransformChecker, program: Program, is_generated: bool) -> None:
    checker.check_program(program, is_generated=is_generated)

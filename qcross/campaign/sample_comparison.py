"""The samples that a case compares: source with follow-up on each platform, and each pair of platforms."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from qcross.cases import Run
from qcross.execution.call_results import Execution
from qcross.platforms import Sampler
from qcross.program import Bit, Program

Samples = NDArray[np.int64]

MAX_BITS = 62
MAX_APPROXIMATION_ERROR = 0.01
"""Samples are not compared after a step whose tolerance exceeds this."""


def iter_comparable_pairs(runs: Sequence[Run]) -> Iterator[tuple[int, int]]:
    for (left_index, left_run), (right_index, right_run) in combinations(enumerate(runs), 2):
        if left_run.platform == right_run.platform or left_run.role == right_run.role:
            yield left_index, right_index


def get_run_samples(source: Program, run: Run, executions: Sequence[Execution]) -> Samples | None:
    """Return each shot of `run` as an integer over the bits of `source`, or None if they are not comparable."""
    if len(source.bits) > MAX_BITS:
        return None
    weights = {bit: 1 << index for index, bit in enumerate(source.bits)}
    input_samples = []
    for execution, source_bits in zip(executions, run.source_bits, strict=True):
        input_weights = {bit: weights[source_bit] for bit, source_bit in source_bits.items()}
        if (samples := _get_execution_samples(execution, input_weights)) is None:
            return None
        input_samples.append(samples)
    if len(input_samples) == 1:
        return input_samples[0]
    # The subprograms are independent, so random pairing of their shots samples the joint distribution.
    rng, shot_count = np.random.default_rng(0), min(map(len, input_samples))
    return np.asarray(np.sum([rng.permutation(samples)[:shot_count] for samples in input_samples], axis=0))


def _get_execution_samples(execution: Execution, weights: Mapping[Bit, int]) -> Samples | None:
    for result in execution.call_results:
        step, program, bit_map = result.call.step, result.input_program, result.bit_map
        if isinstance(step, Sampler):
            break
        tolerance = step.get_contract(program, result.call.options).compute_tolerance(program)
        if tolerance > MAX_APPROXIMATION_ERROR or result.expected_program.operations != program.operations:
            return None
        if result.output_program:
            weights = {bit_map[bit]: weight for bit, weight in weights.items() if bit in bit_map}
    else:
        return None
    columns = result.call.platform.get_outcome_columns(program)
    column_weights = [weights.get(bit, 0) for group in columns for bit in group]
    counts: dict[str, int] | None = result.value
    # A measurement key with several records has more digits than bits.
    if not counts or not column_weights or any(len(outcome) != len(column_weights) for outcome in counts):
        return None
    digits = np.array(list(counts))[:, None].view(np.uint32).astype(np.int64) - ord("0")
    return np.repeat(digits @ np.array(column_weights), list(counts.values()))

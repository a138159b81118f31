"""Property tests of alignment and light cones on generated programs with every feature."""

from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, reject, strategies
from random_programs import swarm_programs

from qcross import reference
from qcross.program.editing import map_qubits, measure_all
from qcross.testing import BadInput, Layout, assert_equivalent, probabilities


def call_or_reject(call):
    try:
        return call()
    except BadInput as error:
        if "cannot be simulated exactly" in str(error):
            reject()
        raise


def is_equivalent(*circuits, **options):
    try:
        call_or_reject(lambda: assert_equivalent(*circuits, **options))
    except AssertionError:
        return False
    return True


@given(swarm_programs, strategies.permutations(range(40)))
def test_equivalence_holds_under_any_layout(program, permutation):
    wires = tuple(permutation[: program.num_qubits])
    dimensions = dict(zip(wires, program.dimensions, strict=False))
    mapped_program = replace(
        program,
        num_qubits=40,
        operations=map_qubits(program.operations, wires),
        qubit_registers=(),
        dimensions=tuple(dimensions.get(wire, 2) for wire in range(40)) if dimensions else (),
    )
    assert is_equivalent(mapped_program, program, layout=Layout(wires, wires), global_phase=True)


@given(swarm_programs, strategies.integers(0, 100))
def test_equivalence_matches_reference_after_node_removal(program, random_index):
    if not program.operations or program.features & {"key", "gate:prepare"}:
        reject()
    index = random_index % len(program.operations)
    mutant = replace(program, operations=program.operations[:index] + program.operations[index + 1 :])
    verdict = is_equivalent(mutant, program)
    state_distance, distribution_distance = (
        reference.difference(program, mutant, preserved_property).distance
        for preserved_property in (reference.Preserves.STATE, reference.Preserves.DISTRIBUTION)
    )
    assert distribution_distance < 1e-4 if verdict else state_distance > 1e-8
    assert state_distance < 1e-4 or not verdict or "measure" in program.features


@given(swarm_programs, strategies.integers(0, 100))
def test_light_cone_marginal_matches_full_distribution(program, random_index):
    program = measure_all(program)
    distribution = call_or_reject(lambda: probabilities(program))
    if "key" in program.features:
        reject()
    assert distribution == pytest.approx(reference.distribution(program, [program.bits]), abs=1e-9)
    index, marginal = random_index % len(program.bits), Counter()
    for outcome, probability in distribution.items():
        marginal[outcome[index]] += probability
    actual = probabilities(program, positions=[index])
    assert all(
        actual.get(digit, 0) == pytest.approx(marginal[digit], abs=1e-9) for digit in {*actual, *marginal}
    )

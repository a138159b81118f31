import math
from collections import Counter
from itertools import product
from random import Random

import numpy as np
import pytest
from random_programs import BIT_CONSTRAINTS, KEY_CONSTRAINTS, NARROW_GENERATORS, generate_programs

from bloqs import GATES
from qcross import reference
from qcross.cases import plugins
from qcross.program import Operation, Program
from qcross.reference.equivalence import compute_total_variation
from qcross.relations.gate_identity import list_equivalent_sequences

REWRITES = {name: relation.rewrite for name, relation in plugins.load_relations().items() if relation.rewrite}


@pytest.fixture(scope="module", name="sources")
def provide_sources():
    return [
        (program, constraints)
        for generator in NARROW_GENERATORS
        for constraints in (BIT_CONSTRAINTS, KEY_CONSTRAINTS)
        for program in generate_programs(generator, constraints, 150 if generator == "swarm" else 15)
    ]


def compute_joint_distribution(subprograms):
    """Return the source bits in subprogram order, and the joint distribution of `subprograms` on those bits."""
    bit_order = [bit for subprogram in subprograms for bit in subprogram.original_bits.values()]
    distributions = [
        reference.distribution(subprogram.program, [[bit] for bit in subprogram.original_bits])
        for subprogram in subprograms
    ]
    joint_counts = Counter()
    for outcomes in product(*(distribution.items() for distribution in distributions)):
        joint_counts["".join(digits for digits, _ in outcomes)] += math.prod(
            probability for _, probability in outcomes
        )
    return bit_order, joint_counts


@pytest.mark.parametrize("name", REWRITES)
def test_rewrite_changes_program_and_preserves_distribution(name, sources):
    changed_count = 0
    for seed, (source, constraints) in enumerate(sources):
        subprograms = REWRITES[name](source, Random(seed), constraints)
        if subprograms and all(constraints.is_satisfied_by(subprogram.program) for subprogram in subprograms):
            bit_order, actual = compute_joint_distribution(subprograms)
            assert sorted(bit_order) == sorted(source.bits)
            expected = reference.distribution(source, [[bit] for bit in bit_order])
            assert compute_total_variation(expected, actual) < 1e-9, source
            changed_count += subprograms[0].program != source
    assert changed_count >= 15


@pytest.mark.parametrize(
    "gate",
    [gate for gate in GATES.values() if list_equivalent_sequences(gate.name, (1.0,) * len(gate.params))],
    ids=lambda gate: gate.name,
)
def test_gate_identities_preserve_global_phase(gate):
    angles = (0.7, -1.9, 2.3)[: len(gate.params)]
    for operations in list_equivalent_sequences(gate.name, angles):
        assert operations != [Operation(gate.name, range(gate.num_qubits), angles)]
        assert np.allclose(reference.unitary(Program(gate.num_qubits, operations)), gate.matrix(*angles))


def test_dead_code_generates_all_variants():
    source = Program(2, [Operation("h", [0])])
    rewritten_programs = [
        REWRITES["dead-code"](source, Random(seed), BIT_CONSTRAINTS)[0].program for seed in range(40)
    ]
    feature_sets = {frozenset(program.features & {"for", "if", "control"}) for program in rewritten_programs}
    assert feature_sets == {frozenset(feature_set) for feature_set in (["for"], ["if"], ["control"], [])}

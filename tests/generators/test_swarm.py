import os
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from random_programs import BIT_CONSTRAINTS, FEATURES, KEY_CONSTRAINTS, generate_programs

from qcross import reference
from qcross.cases import ProgramConstraints
from qcross.generators import swarm
from qcross.program import If, Measure, Operation, Program, Register, While, evaluate_angle, walk
from qcross.program.features import GATE_PREFIX
from qcross.program.instructions import get_qubits

PROGRAM_COUNT = 3000


@pytest.fixture(
    scope="module", params=[BIT_CONSTRAINTS, KEY_CONSTRAINTS], ids=["bits", "keys"], name="constraints"
)
def provide_constraints(request):
    return request.param


@pytest.fixture(scope="module", name="programs")
def provide_programs(constraints):
    return generate_programs("swarm", constraints, PROGRAM_COUNT)


def test_swarm_feature_frequencies_meet_minimum(constraints, programs):
    counts = Counter(feature for program in programs for feature in program.features)
    rare_features = {
        feature
        for feature in constraints.features
        if counts[feature] < PROGRAM_COUNT * (0.002 if feature.startswith(GATE_PREFIX) else 0.008)
    }
    assert not rare_features
    assert max(counts.values()) < 0.85 * PROGRAM_COUNT


def test_swarm_program_sizes_are_in_expected_range(programs):
    assert sum(program.num_qubits <= 4 and program.size <= 15 for program in programs) > 0.65 * PROGRAM_COUNT
    assert any(program.size == 0 for program in programs)
    assert any(program.num_qubits == 1 for program in programs)


def test_swarm_satisfies_random_constraints():
    for seed in range(2000):
        rng = Random(seed)
        probability = rng.choice((0.2, 0.7, 0.95))
        features = frozenset(feature for feature in sorted(FEATURES | {"key"}) if rng.random() < probability)
        constraints = ProgramConstraints(features, rng.randint(1, 6))
        assert constraints.is_satisfied_by(swarm.generate_program(rng, constraints)), seed


@pytest.mark.parametrize(
    "feature", sorted(feature for feature in BIT_CONSTRAINTS.features if not feature.startswith(GATE_PREFIX))
)
def test_swarm_uses_required_feature(feature):
    assert (
        len(generate_programs("swarm", replace(BIT_CONSTRAINTS, required_features=frozenset({feature})), 60))
        >= 12
    )


@pytest.mark.parametrize("gate", ["ccx", "prepare", "reset", "gphase"])
def test_swarm_uses_required_gate(gate):
    assert (
        len(
            generate_programs(
                "swarm", replace(BIT_CONSTRAINTS, required_features=frozenset({GATE_PREFIX + gate})), 60
            )
        )
        >= 30
    )


def test_swarm_programs_terminate_and_read_defined_keys(programs):
    for program in programs[:500] + [program for program in programs if "while" in program.features][:150]:
        assert reference.difference(program, program).distance < 1e-12


def test_swarm_conditions_are_mostly_nondeterministic(programs):
    is_nondeterministic = []
    for program in programs[:1000]:
        index = next(
            (node_index for node_index, node in enumerate(program.operations) if isinstance(node, If)), None
        )
        if index is not None:
            flag, ancilla = Register("flag", 1), program.num_qubits
            flag_update = If(program.operations[index].condition, (Operation("x", (ancilla,)),))
            nodes = (*program.operations[:index], flag_update, Measure((ancilla,), flag.bits))
            flagged_program = Program(ancilla + 1, nodes, (*program.registers, flag), (), (*program.shape, 2))
            is_nondeterministic.append(len(reference.distribution(flagged_program, [flag.bits])) == 2)
    assert sum(is_nondeterministic) > 0.5 * len(is_nondeterministic) > 50


def test_swarm_prepares_only_unused_qubits(programs):
    for program in programs:
        for index, node in enumerate(program.operations):
            assert all(
                getattr(child, "name", "") != "prepare" for body in node.bodies for child in walk(body)
            )
            if getattr(node, "name", "") == "prepare" and node.modifiers:
                assert program.operations[index - 1].data == node.data
            elif getattr(node, "name", "") == "prepare":
                assert get_qubits(program.operations[:index]).isdisjoint(node.qubits)


def test_swarm_angles_cover_edge_cases(programs):
    nodes = (node for program in programs for node in walk(program.operations))
    angles = [evaluate_angle(angle) for node in nodes if isinstance(node, Operation) for angle in node.params]
    for is_edge_case in (
        lambda angle: angle == 0,
        lambda angle: 0 < abs(angle) < 1e-6,
        lambda angle: angle < -1,
        lambda angle: abs(angle) > 20,
    ):
        assert sum(map(is_edge_case, angles)) > 0.01 * len(angles)


def test_swarm_styles_only_applicable_nodes():
    styles = {"rolled": lambda node: isinstance(node, While)}
    constraints = replace(
        BIT_CONSTRAINTS, features=BIT_CONSTRAINTS.features | {"style:rolled"}, styles=styles
    )
    styled_nodes = [
        node
        for program in generate_programs("swarm", constraints, 600)
        for node in walk(program.operations)
        if node.style
    ]
    assert {(type(node), node.style) for node in styled_nodes} == {(While, ("rolled",))}


def test_generators_are_independent_of_hash_seed():
    script = (
        "from random_programs import *\n"
        "print([generate_programs(name, constraints, 150) for name in NARROW_GENERATORS"
        " for constraints in (BIT_CONSTRAINTS, KEY_CONSTRAINTS)])"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    first_result, second_result = (
        subprocess.check_output([sys.executable, "-c", script], env=environment | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert hash(first_result) == hash(second_result)

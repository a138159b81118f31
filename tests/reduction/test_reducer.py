from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qcross.cases import plugins
from qcross.cases.pipelines import get_platform_constraints
from qcross.program import INVERSE, Block, Operation, Program, walk
from qcross.program.editing import measure_all
from qcross.reduction.reducer import reduce_value
from qcross.reduction.shrink_programs import PROGRAM_PASSES, get_complexity


def reduce_program(program, predicate):
    assert predicate(program)
    return reduce_value(program, PROGRAM_PASSES, get_complexity, predicate)


def list_gate_names(program):
    return [node.name for node in walk(program.operations) if isinstance(node, Operation)]


def test_reduction_keeps_only_required_gates():
    rng = Random(0)
    operations = [Operation("rx", (rng.randrange(9),), (rng.random(),)) for _ in range(600)]
    operations[100:100], operations[500:500] = [Operation("crz", (7, 3), (0.123456,))], [Operation("t", (5,))]
    candidates = []

    def reproduces_failure(program):
        candidates.append(program)
        return {"crz", "t"} <= set(list_gate_names(program))

    reduced_program = reduce_program(measure_all(Program(9, operations)), reproduces_failure)
    assert (list_gate_names(reduced_program), reduced_program.num_qubits, reduced_program.registers) == (
        ["crz", "t"],
        2,
        (),
    )
    assert reduced_program.operations[0].params == (1.0,)
    assert len(candidates) < 150


def test_reduction_moves_block_modifier_to_gate():
    block = Block((Operation("h", (0,)), Operation("s", (1,))), (1, 0), modifiers=(INVERSE,))
    reduced_program = reduce_program(
        Program(2, (block,)), lambda program: {"inverse", "gate:s"} <= program.features
    )
    assert reduced_program == Program(1, (Operation("s", (0,), modifiers=(INVERSE,)),))


def test_reduction_stops_when_can_continue_is_false():
    program = Program(1, [Operation("x", (0,))] * 8)
    assert (
        reduce_value(program, PROGRAM_PASSES, get_complexity, lambda _: True, can_continue=lambda: False)
        == program
    )


@pytest.mark.parametrize("platform", plugins.load_platforms())
@given(seed=st.integers(0, 10**6))
def test_reduction_preserves_feature_in_at_most_four_nodes(platform, seed):
    rng = Random(seed)
    program = plugins.load_generators()["swarm"].generate_program(
        rng, get_platform_constraints(plugins.load_platforms()[platform])
    )
    if program is None or not program.features:
        return
    feature = rng.choice(sorted(program.features))
    reduced_program = reduce_program(program, lambda candidate: feature in candidate.features)
    assert feature in reduced_program.features
    assert get_complexity(reduced_program) <= get_complexity(program)
    assert reduced_program.size <= 4

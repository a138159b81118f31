from itertools import pairwise

import pytest

from qcross.cases.pipelines import get_platform_constraints
from qcross.cases.planner import Planner
from qcross.cases.policy import Policy
from qcross.cases.preset import load_preset
from qcross.platforms import Reader, Sampler, Writer


@pytest.fixture(scope="module", name="thesis_cases")
def provide_thesis_cases():
    planner = Planner(load_preset("thesis"), seed=0)
    return [planner.generate_case(case_number, Policy()) for case_number in range(300)]


def test_case_is_determined_by_seed_and_number(thesis_cases):
    same_seed_planner, other_seed_planner = (Planner(load_preset("thesis"), seed) for seed in (0, 1))
    assert [same_seed_planner.generate_case(case_number, Policy()) for case_number in (7, 3)] == [
        thesis_cases[7],
        thesis_cases[3],
    ]
    assert other_seed_planner.generate_case(7, Policy()) != thesis_cases[7]


def test_thesis_samples_source_and_follow_up_on_every_platform(thesis_cases):
    for case in thesis_cases:
        assert len({(run.platform, run.role) for run in case.runs}) == 6
        for run in case.runs:
            assert len(run.relations) in ((0,) if run.role == "source" else (1, 2, 3, 4))
            assert all(
                any(isinstance(call.step, Sampler) for call in test_input.calls) for test_input in run.inputs
            )


def test_thesis_uses_exactly_its_thirteen_relations(thesis_cases):
    used_relations = {relation for case in thesis_cases for run in case.runs for relation in run.relations}
    assert used_relations == set(load_preset("thesis").relations)
    assert len(used_relations) == 13


@pytest.mark.parametrize("platforms", [[], ["cirq", "pyquil", "qiskit"]], ids=["all", "core"])
def test_sampled_case_uses_two_or_three_platforms(platforms):
    preset = load_preset("default").model_copy(update={"platforms": platforms, "max_qubits": 3})
    planner = Planner(preset.resolve_names(), seed=0)
    cases = [planner.generate_case(case_number, Policy()) for case_number in range(60)]
    subsets = {frozenset(run.platform for run in case.runs) for case in cases}
    # A platform has no run if its sampler rejects the program, which leaves a few cases with one platform.
    assert {len(subset) for subset in subsets} - {1} == {2, 3}
    assert sum(len({run.platform for run in case.runs}) == 1 for case in cases) < 4
    assert set().union(*subsets) == set(planner.preset.platforms)
    shared_features = frozenset.intersection(
        *(get_platform_constraints(platform).features for platform in planner.platforms)
    )
    assert any(case.source.features - shared_features for case in cases)


def test_reader_directly_follows_writer():
    preset = load_preset("default").model_copy(
        update={"relations": ["parameters", "text-import"], "max_qubits": 3}
    )
    planner = Planner(preset, seed=0)
    inputs = [
        test_input
        for case_number in range(40)
        for run in planner.generate_case(case_number, Policy()).runs
        for test_input in run.inputs
    ]
    preceding_steps = [
        first_call.step
        for test_input in inputs
        for first_call, second_call in pairwise(test_input.calls)
        if isinstance(second_call.step, Reader)
    ]
    assert preceding_steps
    assert all(isinstance(step, Writer) for step in preceding_steps)

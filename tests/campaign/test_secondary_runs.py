"""Tests of secondary runs, which reuse the circuit built by another pipeline's case."""

from dataclasses import replace
from random import Random

import pytest

from qcross.campaign.allocation import compute_policy
from qcross.campaign.case_runner import check_case, check_secondary_runs
from qcross.cases import Run, TestInput, plugins
from qcross.cases.call_sequence import make_default_call
from qcross.cases.planner import Planner
from qcross.cases.policy import Policy, Trigger
from qcross.cases.preset import load_preset
from qcross.execution.executor import execute_input, execute_on_shared_build
from qcross.platforms import Transform
from qcross.program import Operation, Program, Symbol
from qcross.records.metrics import Metric, Metrics

PLANNER = Planner(
    load_preset("default").model_copy(update={"platforms": ["qiskit"], "max_qubits": 4}), seed=0
)
SECONDARY_PIPELINES = (
    "qiskit/qpy",
    "qiskit/transpile",
    "qiskit/inverse",
    "qiskit/Statevector",
    "qiskit/aer-statevector",
)
POLICY = Policy(
    {"qiskit/pickle": 1.0}, secondary_run_rates={"qiskit": dict.fromkeys(SECONDARY_PIPELINES, 1.0)}
)


def test_secondary_run_has_same_verdict_as_standalone_run(sdk_processes):
    compared_names = set()
    for case in (PLANNER.generate_case(case_number, POLICY) for case_number in range(25)):
        if not (build_result := check_case(case, sdk_processes).build_result):
            continue
        inputs = {name: run.inputs[0] for name, run in case.secondary_runs.items() if run}
        for actual in execute_on_shared_build(list(inputs.values()), sdk_processes, build_result):
            expected = execute_input(actual.test_input, sdk_processes)
            assert actual.verdict == expected.verdict
            assert [result.source for result in actual.call_results] == [
                result.source for result in expected.call_results
            ]
        compared_names |= inputs.keys()
    assert compared_names == set(SECONDARY_PIPELINES)


@pytest.mark.parametrize(
    ("source", "expected_failure_counts"),
    [
        ("circuit.x(0)", [0, 1, 0]),
        ("import os\nos.abort()", [0, 1, 0]),
        # This changes state that copies share, so the next run passes only from a fresh build.
        ("values['t'] = 2.0\ncircuit = circuit.assign_parameters([1.0])", [0, 0, 0]),
    ],
    ids=["mutation", "crash", "shared state"],
)
def test_secondary_run_does_not_affect_others(sdk_processes, monkeypatch, source, expected_failure_counts):
    qiskit = plugins.load_platforms()["qiskit"]
    qiskit = replace(qiskit, steps=(*qiskit.steps, Transform("faulty", template=source)))
    monkeypatch.setitem(plugins.load_platforms(), "qiskit", qiskit)
    program = Program(1, (Operation("rx", (0,), (Symbol("t", 1.0),)),))
    build_call = make_default_call(qiskit, qiskit.build.name)
    inputs = [
        TestInput(program, (build_call, make_default_call(qiskit, name)))
        for name in ("pickle", "faulty", "pickle")
    ]
    build_result = execute_input(inputs[0], sdk_processes).build_result
    runs = [Run("qiskit", "follow-up", (), (test_input,), ({},)) for test_input in inputs]
    results = check_secondary_runs(runs, build_result, sdk_processes)
    assert [len(result.failures) for result in results] == expected_failure_counts


def test_secondary_runs_avoid_triggers():
    def count_measuring_runs(*triggers):
        cases = (
            PLANNER.generate_case(case_number, replace(POLICY, triggers=triggers))
            for case_number in range(60)
        )
        runs = filter(None, (case.secondary_runs.get("qiskit/qpy") for case in cases))
        return sum("measure" in run.inputs[0].program.features for run in runs)

    assert (
        count_measuring_runs()
        > 0
        == count_measuring_runs(Trigger("a", "qiskit/qpy", "", (frozenset({"measure"}),)))
    )


def test_secondary_run_rate_is_inversely_proportional_to_cost():
    metrics = Metrics()
    for name, pipeline_seconds in (("qiskit/pickle", 100), ("qiskit/qpy", 1000)):
        metrics.increment(Metric.SECONDARY_RUNS, 1000, key=name)
        metrics.increment(Metric.SECONDARY_RUN_SECONDS, pipeline_seconds, key=name)
    rates = {
        name: run_rate / PLANNER.pipelines[name].weight
        for name, run_rate in compute_policy(PLANNER, metrics).secondary_run_rates["qiskit"].items()
    }
    assert rates["qiskit/pickle"] == pytest.approx(10 * rates["qiskit/qpy"], rel=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_cpu_share_is_independent_of_costs(seed):
    rng, metrics, names = Random(seed), Metrics(), list(PLANNER.pipelines)
    total_seconds = 10**6  # Large enough to make the priors negligible.
    costs = {name: (10 ** rng.uniform(-3, -1), 10 ** rng.uniform(-3, -1)) for name in names}
    for name, (case_cost, secondary_cost) in costs.items():
        metrics.increment(Metric.PIPELINE_SECONDS, total_seconds, key=name)
        metrics.increment(Metric.SECONDARY_RUN_SECONDS, total_seconds / 2, key=name)
        metrics.increment(Metric.SECONDARY_RUNS, total_seconds / 2 / secondary_cost, key=name)
        for metric in (Metric.PIPELINE_CASES, Metric.PIPELINE_CHECKED_CASES):
            metrics.increment(metric, total_seconds / 2 / case_cost, key=name)
    policy = compute_policy(PLANNER, metrics)
    case_rate, rates = sum(policy.weights[name] for name in names), policy.secondary_run_rates["qiskit"]
    cpu_shares = [
        (policy.weights[name] * case_cost + case_rate * rates[name] * secondary_cost)
        / PLANNER.pipelines[name].weight
        for name, (case_cost, secondary_cost) in costs.items()
    ]
    assert max(cpu_shares) < 1.05 * min(cpu_shares) and 0 < min(rates.values()) < max(rates.values()) <= 1


def test_unitary_pipeline_does_not_cover_control_flow_pipeline():
    general_pipeline, unitary_pipeline = (
        PLANNER.pipelines["qiskit/pickle"],
        PLANNER.pipelines["qiskit/Statevector"],
    )
    assert general_pipeline.has_feature_coverage(
        unitary_pipeline
    ) and not unitary_pipeline.has_feature_coverage(general_pipeline)

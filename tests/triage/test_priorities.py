"""The priority rule and the platforms' usage declarations. No SDK runs."""

import json
import math
from dataclasses import replace

import pytest
from report.samples import make_finding

from qcross.cases import Call, TestInput, plugins
from qcross.cases.call_sequence import make_default_call
from qcross.oracles.verdicts import FailureKind
from qcross.platforms.usage import Rarity, matches_name
from qcross.program import INVERSE, Block, Operation, Program, Symbol
from qcross.records.findings import Priority
from qcross.records.priorities import estimate_priority
from qcross.store.serialization import parse_finding, serialize_record

HIGH, MEDIUM, LOW = Priority
H_GATE = Operation("h", (0,))
CRASH = {"failure_kind": FailureKind.CRASH}


def rank_step(step_name, operation=H_GATE, options=None, platform_name="qiskit", **changes):
    platform = plugins.load_platforms()[platform_name]
    calls = make_default_call(platform, platform.build.name), make_default_call(platform, step_name, options)
    test_input = TestInput(Program(2, (operation,)), calls)
    fields = {"platform": platform_name, "component": step_name, "test_input": test_input}
    return estimate_priority(make_finding(**fields | changes))


@pytest.mark.parametrize(
    ("step_name", "operation", "changes", "expected"),
    [
        ("transpile", H_GATE, {}, HIGH),
        ("transpile", H_GATE, {"options": {"level": 3}}, HIGH),
        ("transpile", Operation("csdg", (0, 1)), {}, HIGH),
        ("transpile", Operation("rx", (0,), (1e-9,)), {}, MEDIUM),
        ("transpile", Operation("rx", (0,), (math.pi + 1e-9,)), {}, MEDIUM),
        ("transpile", H_GATE, {"failure_kind": FailureKind.PHASE}, MEDIUM),
        ("transpile", H_GATE, {"missing_feature": True, **CRASH}, MEDIUM),
        ("transpile", Block((H_GATE,), (0,), modifiers=(INVERSE,)), {}, HIGH),
        (
            "transpile",
            Block((Operation("rx", (0,), (Symbol("t", 1.0),)),), (0,), modifiers=(INVERSE,)),
            {},
            MEDIUM,
        ),
        ("LightCone", H_GATE, {}, HIGH),
        ("LightCone", Operation("csdg", (0, 1)), {}, MEDIUM),
        ("HoareOptimizer", Operation("csdg", (0, 1)), {}, MEDIUM),
        ("HoareOptimizer", Operation("csdg", (0, 1)), CRASH, LOW),
        ("PyQVM", H_GATE, {"platform_name": "pyquil"}, LOW),
    ],
)
def test_priority_follows_api_input_and_failure_kind(step_name, operation, changes, expected):
    assert rank_step(step_name, operation, **changes).priority is expected


@pytest.mark.parametrize(
    ("warning", "expected"),
    [
        ("DeprecationWarning: The class ``qiskit.transpiler.LightCone`` is deprecated as of 2.1.", LOW),
        ("DeprecationWarning: The function ``old`` is deprecated. Use LightCone instead.", MEDIUM),
        ("DeprecationWarning: ``LightCone.__init__()``'s argument ``bits`` is deprecated.", MEDIUM),
    ],
)
def test_deprecation_warning_lowers_priority(warning, expected):
    assert rank_step("LightCone", deprecation_warnings=(warning,)).priority is expected


def test_estimate_ignores_reduction_artifacts_and_says_that_it_is_an_estimate():
    assert rank_step("transpile", Block((), (0,))).priority_reason == (
        "transpile, which is commonly used, silently gives a wrong result with a subcircuit "
        "(estimated from the reproducer, without retries)."
    )


def test_priority_precedes_severity_in_sort_order():
    crash, wrong_result = make_finding("b", priority=HIGH, **CRASH), make_finding("a", priority=MEDIUM)
    assert crash.sort_key < wrong_result.sort_key < replace(crash, priority=MEDIUM).sort_key


def remove_ranking(finding):
    record = json.loads(serialize_record(finding))
    return json.dumps({key: value for key, value in record.items() if not key.startswith("priority")})


def test_only_record_without_ranking_gets_estimate():
    finding = replace(rank_step("transpile"), priority=LOW)
    assert parse_finding(serialize_record(finding), "").priority is LOW
    assert parse_finding(remove_ranking(finding), "").priority is HIGH


def test_record_with_removed_step_or_invalid_script_still_opens():
    test_input = TestInput(Program(1, ()), (Call("qiskit", "removed"),))
    assert (
        "Not ranked" in parse_finding(remove_ranking(make_finding(test_input=test_input)), "").priority_reason
    )
    assert parse_finding(remove_ranking(make_finding(script="def (\0")), "").priority_reason


@pytest.mark.parametrize("platform", plugins.load_platforms().values(), ids=lambda platform: platform.name)
def test_entry_points_refer_to_existing_steps(platform):
    for entry_point in platform.usage.entry_points:
        step = platform.get_step(entry_point.step_name)
        assert all(value in step.options[name] for name, value in entry_point.options.items())
        for pattern in entry_point.inner_steps.split():
            assert any(matches_name(pattern, inner_step.name) for inner_step in platform.steps), pattern


def test_step_pattern_does_not_match_module_of_api_entry():
    usage = plugins.load_platforms()["qiskit"].usage
    assert usage.get_api_rarity("qiskit.transpile") is Rarity.COMMON
    assert usage.get_api_rarity("qiskit.transpiler.passes.LightCone") is Rarity.UNCOMMON

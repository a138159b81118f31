from dataclasses import fields
from pathlib import Path

import pytest

from qcross.errors import HarnessError
from qcross.platforms import Sampler, Transform
from qcross.platforms.inlining import inline_invocation
from qcross.platforms.scripts import assemble_script
from qcross.platforms.step_builders import SamplerFields, TransformFields
from qcross.runtime.invocation import bind_code
from qcross.runtime.protocol import Invocation

CASES = [
    (
        "call_by_name",
        {"component": "quantiles", "keywords": {"n": 2}},
        "circuit = statistics.quantiles(circuit, n=2)",
    ),
    (
        "call_by_path",
        {"path": "NormalDist", "arguments": [2]},
        "circuit = statistics.NormalDist(circuit[0], 2).mean",
    ),
    ("select_branch", {"mode": "in place"}, "circuit.sort()"),
    ("select_branch", {"mode": "in place", "is_reversed": True}, "circuit.sort(reverse=True)"),
    ("select_branch", {"mode": "other"}, "circuit = circuit[:1]"),
    ("select_branch", {"mode": "copy"}, "    circuit = circuit[:1]"),
    ("return_early", {"limit": 1}, "    circuit = circuit * 2"),
    ("return_early", {"limit": 5}, "    circuit = circuit * 2"),
    ("reassign_argument", {"count": 1}, "circuit = circuit * count"),
]


@pytest.fixture(autouse=True, name="example_package")
def provide_example_package(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)


def assert_script_matches_call(invocation):
    script = assemble_script([inline_invocation(invocation)])
    expected, actual = {"circuit": [3, 1, 2]}, {"circuit": [3, 1, 2]}
    bind_code(invocation, expected)()
    exec(script, actual)
    assert {name: actual[name] for name in expected} == expected
    assert "inlining_examples" not in script
    return script


@pytest.mark.parametrize(("function", "arguments", "last_line"), CASES)
def test_inlined_call_is_specialized_and_equivalent(function, arguments, last_line):
    script = assert_script_matches_call(
        Invocation("inlining_examples.calls", function, arguments, ("circuit",))
    )
    assert script.splitlines()[-1] == last_line


@pytest.mark.parametrize("name", ["scale", "float"])
def test_script_includes_only_used_helpers(name):
    script = assert_script_matches_call(
        Invocation("inlining_examples.calls", "use_helper", {"name": name}, ("circuit", "text"))
    )
    assert ("def scale_value(value):" in script) == ("FACTOR = 3" in script) == (name == "scale")


def test_script_keeps_comments_but_not_directives():
    script = assert_script_matches_call(
        Invocation("inlining_examples.calls", "return_early", {"limit": 5}, ("circuit",))
    )
    assert "    # An empty circuit's slice 'circuit[0]' raises.\n    with " in script
    assert "type:" not in script


def test_return_inside_loop_is_rejected():
    with pytest.raises(HarnessError, match="return_in_loop"):
        inline_invocation(Invocation("inlining_examples.calls", "return_in_loop", {}, ("circuit",)))


@pytest.mark.parametrize(
    ("step_class", "typed_dict"), [(Transform, TransformFields), (Sampler, SamplerFields)]
)
def test_typed_fields_match_step_class(step_class, typed_dict):
    assert {field.name for field in fields(step_class)} - {
        "name",
        "template",
        "known_bugs",
    } == typed_dict.__optional_keys__

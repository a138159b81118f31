import pytest

from qcross.cases.policy import Trigger
from qcross.oracles.verdicts import Failure, FailureKind
from qcross.runtime.protocol import Frame, SdkError
from qcross.triage.localization import FaultLocation
from qcross.triage.naming import compute_finding_id, is_missing_feature, select_hashed_parts
from qcross.triage.trigger_conditions import TriggerConditions
from qcross.triage.variants import VariantIndex, create_variant


@pytest.mark.parametrize(
    ("exception", "message", "is_missing"),
    [
        ("NotImplementedError", "", True),
        ("ValueError", "OpenQASM 3.1 is not supported", True),
        ("RuntimeError", "This pass does not support rx(0.3183098861837907)", True),
        ("ValueError", "Complex exponent (-0.5-6.707879276254077e-09j) not supported for EigenGate", False),
        ("TypeError", "'<' not supported between instances of 'str' and 'int'", False),
    ],
)
def test_is_missing_feature_rejects_similar_bug_messages(exception, message, is_missing):
    assert is_missing_feature(SdkError(exception, message)) == is_missing


def make_error(error_type, message, *frames):
    return SdkError(
        error_type, message, tuple(Frame("qiskit.route", name, "route.py", line) for name, line in frames)
    )


@pytest.mark.parametrize(
    ("failure", "other_component", "other_features", "expected_component"),
    [
        (
            Failure(FailureKind.CRASH, "", make_error("KeyError", "", ("load", 1))),
            "qpy",
            {"if"},
            "route.load",
        ),
        (Failure(FailureKind.CRASH, "", make_error("SIGABRT", "")), "Route", {"if"}, "Route"),
        (Failure(FailureKind.INVALID_OUTPUT, "Syntax error"), "Route", {"if"}, "Route"),
        (Failure(FailureKind.POSTCONDITION, "No swap remains"), "Route", {"if"}, "Route"),
        (Failure(FailureKind.WRONG_RESULT, ""), "Route", {"for", "measure"}, "Route"),
    ],
)
def test_id_determines_inputs_of_title(failure, other_component, other_features, expected_component):
    first, second = (
        (
            FaultLocation("qiskit", "qiskit", component, failure),
            TriggerConditions(frozenset(features), (), frozenset(), ()),
        )
        for component, features in [("Route", {"for"}), (other_component, other_features)]
    )
    assert compute_finding_id(*first) == compute_finding_id(*second)
    assert select_hashed_parts(*first) == select_hashed_parts(*second)
    assert select_hashed_parts(*first)[0].component == expected_component


@pytest.mark.parametrize(
    ("message", "expected_site"),
    [
        ("Gate.__init__() got an unexpected keyword argument 'wires'", "route.py:5"),
        ("unhashable type", "route.py:9"),
    ],
)
def test_argument_mismatch_is_attributed_to_caller(message, expected_site):
    error = make_error("TypeError", message, ("Gate.unflatten", 5), ("Meta.__call__", 9))
    assert create_variant("aaaaaaa", error).crash_site == expected_site


def test_variant_index_admits_limited_number_of_new_variants():
    index, admitted_lines = VariantIndex(), []
    for line in (1, 1, 2, 2, 3, 4, 5):
        variant = create_variant("aaaaaaa", make_error("KeyError", "", ("load", line)))
        admitted_lines += [line] if index.is_additional(variant) else []
        index.add_trigger(Trigger("aaaaaaa", "qiskit/qpy", "", variant_id=variant.id))
    assert admitted_lines == [2, 3, 4]

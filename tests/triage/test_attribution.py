from dataclasses import replace

import pytest
from triage.helpers import execute_steps, list_gates, list_steps

from qcross.cases.policy import Trigger
from qcross.program import Operation
from qcross.program.features import get_gate_features
from qcross.triage.attribution import attribute_failure
from qcross.triage.variant_runner import VariantRunner

pytestmark = pytest.mark.xdist_group("faulty_processes")

PASS, QPY, TRANSPILE = "qiskit/InverseCancellation", "qiskit/qpy", "qiskit/transpile"
H, CSDG, ISWAP = Operation("h", (0,)), Operation("csdg", (0, 1)), Operation("iswap", (0, 1))
RYY = Operation("ryy", (0, 1), (1.0,))


def make_trigger(step, *gate_names, **fields):
    """Return the trigger of a wrong result, with the gate names as its finding id."""
    required_features = tuple(map(get_gate_features, gate_names))
    return Trigger("+".join(gate_names) or "any", step, f"{step}: wrong result", required_features, **fields)


@pytest.fixture(name="attributor")
def provide_attributor(faulty_processes):
    def attribute_steps(triggers, operations, *step_names, **options):
        execution = execute_steps(faulty_processes, operations, *step_names, **options)
        return attribute_failure(execution, triggers, VariantRunner(faulty_processes, execution.failure.kind))

    return attribute_steps


def test_attribution_accepts_trigger_whose_removal_fixes_failure(attributor):
    assert attributor([make_trigger(PASS, "csdg")], [H, CSDG], PASS)[0] == "csdg"


def test_attribution_rejects_present_but_irrelevant_trigger(attributor):
    finding_id, execution = attributor([make_trigger(PASS, "h")], [H, CSDG], PASS)
    assert (finding_id, list_gates(execution)) == (None, ["csdg"])


def test_attribution_exposes_second_bug_in_same_step(attributor):
    finding_id, execution = attributor([make_trigger(PASS, "csdg")], [CSDG, RYY], PASS)
    assert (finding_id, list_gates(execution)) == (None, ["ryy"])
    assert execution.failure


@pytest.mark.parametrize(
    "trigger",
    [
        make_trigger(PASS, "ryy"),
        make_trigger(QPY, "csdg"),
        make_trigger(PASS, "csdg", after=(TRANSPILE,)),
        replace(make_trigger(PASS, "csdg"), signature=f"{PASS}: hang"),
    ],
    ids=["gate", "step", "preceding step", "signature"],
)
def test_attribution_ignores_nonmatching_trigger(attributor, trigger):
    finding_id, execution = attributor([trigger], [H, CSDG], PASS)
    assert (finding_id, list_gates(execution)) == (None, ["h", "csdg"])


def test_attribution_prefers_specific_trigger(attributor):
    assert attributor([make_trigger(PASS), make_trigger(PASS, "csdg")], [CSDG], PASS)[0] == "csdg"


def test_attribution_checks_that_option_is_required(attributor):
    # InverseCancellation does not run at the default level, 0, and `qubits_initially_zero` does not affect it.
    options = {"level": 1, "qubits_initially_zero": False}
    for option, expected_id in (("level", "ryy"), ("qubits_initially_zero", None)):
        trigger = make_trigger(TRANSPILE, "ryy", options=(option,))
        assert attributor([trigger], [RYY], TRANSPILE, **options)[0] == expected_id


def test_attribution_checks_that_preceding_step_is_required(attributor):
    assert attributor([make_trigger(QPY, after=(TRANSPILE,))], [H], TRANSPILE, QPY)[0] == "any"
    finding_id, execution = attributor([make_trigger(QPY, after=(PASS,))], [ISWAP], PASS, QPY)
    assert (finding_id, list_steps(execution)) == (None, [QPY])

"""Tests of the names of exceptions that an SDK raises explicitly."""

import ast
import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from qcross.cases import plugins
from qcross.oracles.verdicts import Failure, FailureKind
from qcross.runtime.errors import describe_error
from qcross.runtime.protocol import Frame, SdkError
from qcross.triage.api_triager import _name_component
from qcross.triage.error_phrases import add_crash_site
from qcross.triage.localization import FaultLocation
from qcross.triage.naming import compute_crash_id, name_api_caller, select_hashed_parts
from qcross.triage.signatures import list_responsible_frames
from qcross.triage.trigger_conditions import TriggerConditions

RESULT_FRAMES = ("qiskit.result.result:Result.data", "qiskit.result.result:Result._get_experiment")
ESTIMATOR_FRAMES = ("qiskit.job:PrimitiveJob.result", "qiskit_aer.v2:EstimatorV2._run_pub", *RESULT_FRAMES)


def make_rejection(frame_names):
    frames = tuple(Frame(*name.split(":")) for name in frame_names)
    return SdkError("ValueError", "", frames, is_explicit=True)


@pytest.mark.parametrize(
    ("source", "is_explicit"),
    [("json.loads(1)", True), ("ast.copy_location(1, None)", False), ("raise ValueError", False)],
)
def test_only_raise_statement_of_library_is_explicit(source, is_explicit):
    with pytest.raises((AttributeError, TypeError, ValueError)) as exception_info:
        exec(compile(source, "<script>", "exec"), {"__name__": "__main__", "ast": ast, "json": json})
    assert describe_error(exception_info.value).is_explicit is is_explicit


@pytest.mark.parametrize(
    ("frame_names", "entry_name", "expected_name"),
    [
        (
            ("qiskit.a:PassManager.run", "qiskit.b:Plugin.run", "qiskit.c:synth"),
            "qiskit.Plugin",
            "Plugin.run",
        ),
        (("qiskit.qpy:load", "qiskit.uc:UCGate.__init__"), "qiskit.UCGate", "qpy.load"),
        (("qiskit.a:Gate.control", "qiskit.b:Unroll.run"), "qiskit.PermutationGate", "Gate.control"),
        (ESTIMATOR_FRAMES, "qiskit_aer.primitives.EstimatorV2", "EstimatorV2"),
        (RESULT_FRAMES, "qiskit_aer.AerSimulator.fusion_enable", "AerSimulator"),
    ],
)
def test_api_rejection_names_call_under_test(frame_names, entry_name, expected_name):
    assert name_api_caller(make_rejection(frame_names), entry_name) == expected_name


def test_reporting_module_is_not_responsible():
    assert list_responsible_frames(make_rejection(ESTIMATOR_FRAMES))[-1].package == "qiskit_aer"


def test_program_rejection_names_step_and_keeps_id():
    error = make_rejection(RESULT_FRAMES)
    location, implicit_location = (
        FaultLocation("qiskit", "aer", "AerSimulator", Failure(FailureKind.CRASH, "", item))
        for item in (error, replace(error, is_explicit=False))
    )
    conditions = TriggerConditions(frozenset(), (), frozenset(), ())
    component = select_hashed_parts(location, conditions)[0].component
    assert add_crash_site(f"{component} raises ValueError", component, error) == (
        "AerSimulator raises ValueError in Result._get_experiment"
    )
    assert compute_crash_id(location) == compute_crash_id(implicit_location)


@pytest.mark.parametrize(
    ("message", "is_suspect"),
    [
        ("Can't pickle local object <function MeasurementValue._apply.<locals>.<lambda>>", True),
        ("Can't get local object 'MeasurementValue._apply.<locals>.<lambda>'", True),
        ("Can't pickle local object <function Prod.terms.<locals>.<lambda>>", False),
    ],
)
def test_step_declares_unconfirmed_failures(message, is_suspect):
    step = plugins.load_platforms()["pennylane"].get_step("pickle")
    assert bool(step.get_unconfirmed_reason(message)) is is_suspect


def test_error_in_evaluated_repr_is_not_native():
    try:
        eval("UndefinedGate(1)", {})
    except NameError as error:
        described_error = describe_error(error)
    outcome = SimpleNamespace(error=replace(described_error, frames=described_error.frames[1:]))
    assert outcome.error.frames
    assert _name_component(SimpleNamespace(setup="", check_call=""), outcome) == "eval(repr(...))"

import pytest

from qcross.cases import plugins
from qcross.oracles.verdicts import Failure, FailureKind
from qcross.platforms import Transform, Writer
from qcross.program import Block, Operation, Program, Symbol
from qcross.program.features import STYLE_PREFIX
from qcross.program.instructions import make_control
from qcross.runtime.protocol import Frame, SdkError
from qcross.triage import api_titles, error_phrases, phrase_lookup, titles
from qcross.triage.localization import FaultLocation
from qcross.triage.trigger_conditions import TriggerConditions

PLATFORMS = [plugins.load_platforms()[name] for name in ("cirq", "pennylane", "pyquil", "pytket", "qiskit")]
WRONG_RESULT = Failure(FailureKind.WRONG_RESULT, "Output distance 0.5 exceeds tolerance 1e-09.")


def make_crash(error_type, message):
    return Failure(FailureKind.CRASH, f"{error_type}: {message}", SdkError(error_type, message))


def make_title(platform, component, failure, operations=(), features=(), options=()):
    conditions = TriggerConditions(frozenset(features), (), frozenset(), tuple(options))
    location = FaultLocation(platform, platform, component, failure)
    return titles.format_title(location, conditions, Program(2, operations))


@pytest.mark.parametrize("platform", PLATFORMS, ids=lambda platform: platform.name)
def test_every_feature_style_option_and_postcondition_has_phrase(platform):
    features = {*platform.capabilities, *(STYLE_PREFIX + style for style in platform.styles)}
    missing_names = {
        feature for feature in features if phrase_lookup.describe_feature(platform, feature) is None
    }
    for step in (platform.build, *platform.steps):
        for option, choices in step.options.items():
            can_appear = isinstance(step, Writer) or not isinstance(choices, range)
            can_appear = can_appear and any(choice != choices[0] for choice in choices)
            if can_appear and phrase_lookup.describe_option(platform, step, option) is None:
                missing_names.add(f"{step.name}: {option}")
        postconditions = step.postconditions if isinstance(step, Transform) else ()
        for describe in (phrase_lookup.describe_violation, phrase_lookup.describe_requirement):
            missing_names.update(name for name in postconditions if not describe(platform, name))
    assert missing_names == set()


def test_title_qualifies_only_node_that_has_feature():
    operations = [
        Block((Operation("x", (0,)),), (0,)),
        Operation("y_pow", (0, 1), (Symbol("t", 1.0),), modifiers=(make_control(0),)),
    ]
    features = {"block", "control", "open-control", "symbol", "gate:y_pow"}
    assert make_title("cirq", "eject_z", WRONG_RESULT, operations, features) == (
        "eject_z returns a non-equivalent circuit for an input with "
        "a YPowGate with a control on 0 and a symbolic parameter and a CircuitOperation"
    )


def test_title_names_sdk_keyword_of_option():
    options = [("cirq/eject_z", "parameterized"), ("cirq/eject_z", "deep")]
    assert make_title("cirq", "eject_z", make_crash("KeyError", "'q0'"), (), {"rewritten-bit"}, options) == (
        "eject_z with deep=True and eject_parameterized=True raises KeyError on a repeated measurement key"
    )


def test_title_is_same_for_samples_and_states():
    failures = WRONG_RESULT, Failure(FailureKind.WRONG_SAMPLES, "The counts are unlikely.")
    assert {make_title("qiskit", "AerSimulator(stabilizer)", failure) for failure in failures} == {
        "AerSimulator(method='stabilizer') gives a wrong result"
    }


@pytest.mark.parametrize("size", [1, 16])
def test_title_omits_input_values_of_message(size):
    failure = make_crash("ValueError", f"cannot reshape array of size {size} into shape ({size},2)")
    assert make_title("cirq", "kron", failure) == "kron raises ValueError: cannot reshape array of size"


@pytest.mark.parametrize("gate", ["cx", "rz"])
def test_api_title_omits_sampled_gate(gate):
    message = f"starts {gate} before its predecessor ends"
    assert api_titles.format_api_title(PLATFORMS[-1], "Timing by PadDelay", message, None) == (
        "PadDelay gives overlapping op_start_times"
    )


def test_api_reproducer_title_names_public_function_and_class():
    functions = {
        "cirq.a": "Circuit.append",
        "cirq.b": "Moment.__init__",
        "cirq.c": "_check",
        "numpy": "stack",
    }
    error = SdkError("TypeError", "", tuple(Frame(*item) for item in functions.items()))
    title = api_titles.format_api_reproducer_title(PLATFORMS[0], "_check", "", error, "cirq.WaitGate")
    assert title == "Circuit.append raises TypeError for WaitGate"
    title = api_titles.format_api_reproducer_title(PLATFORMS[0], "_check", "", error, "cirq.measure")
    assert title == "Circuit.append raises TypeError in Moment"


def test_api_title_omits_predicate_dump():
    message = "GateSetPredicate:{ " + "CX Rz " * 40 + "} does not hold"
    title = api_titles.format_api_title(PLATFORMS[3], "RepeatWithMetricPass", message, None)
    assert title == "RepeatWithMetricPass violates its own postconditions"


def test_reproducer_title_lists_operations_without_trigger_conditions():
    location = FaultLocation("cirq", "cirq", "eject_z", WRONG_RESULT)
    conditions = TriggerConditions(frozenset(), (), frozenset(), ())
    program = Program(1, (Operation("h", (0,)), Operation("x", (0,))))
    assert titles.format_reproducer_title(location, conditions, program) == (
        "eject_z returns a non-equivalent circuit for an H gate followed by an X gate"
    )


def test_reproducer_title_of_build_step_names_called_function():
    error = SdkError("KeyError", "", (Frame("qiskit.circuit.gate", "Gate.control"),))
    location = FaultLocation("qiskit", "qiskit", "QuantumCircuit", Failure(FailureKind.CRASH, "", error))
    conditions = TriggerConditions(frozenset(), (), frozenset(), ())
    assert (
        titles.format_reproducer_title(location, conditions, Program(1, ())) == "Gate.control raises KeyError"
    )


def test_reproducer_title_names_inverse_gate_itself():
    location = FaultLocation("pytket", "pytket", "transpose", make_crash("RuntimeError", ""))
    conditions = TriggerConditions(frozenset(), (), frozenset({"tdg"}), ())
    title = titles.format_reproducer_title(location, conditions, Program(1, (Operation("tdg", (0,)),)))
    assert title == "Circuit.transpose raises RuntimeError on a Tdg gate"


def test_reproducer_title_states_defect_with_other_triggers():
    location = FaultLocation("cirq", "cirq", "eject_z", WRONG_RESULT)
    conditions = TriggerConditions(frozenset({"block", "if"}), (), frozenset(), ())
    program = Program(1, (Block((Operation("x", (0,)),), (0,)),))
    assert titles.format_reproducer_title(
        location, conditions, program, "drops the condition of an X gate"
    ) == ("eject_z drops the condition of an X gate in a circuit with a CircuitOperation")


@pytest.mark.parametrize(
    ("function", "component", "suffix"),
    [
        ("QasmArgs.format_field", "QasmArgs.format_field", " in cirq.protocols.qasm"),
        ("_format", "qasm._format", " in cirq.protocols"),
        ("_format", "eject_z", ""),
    ],
)
def test_crash_title_names_module_of_raising_function(function, component, suffix):
    error, title = SdkError("KeyError", "", (Frame("cirq.protocols.qasm", function),)), "f raises KeyError"
    assert error_phrases.add_crash_site(title, component, error) == title + suffix


@pytest.mark.parametrize(
    ("defect", "producer", "expected_predicate"),
    [
        ("drops every operation", "", "drops every operation of a circuit that applies 2 X gates"),
        ("", "decompose", "returns a non-equivalent circuit for the output of decompose"),
    ],
)
def test_reproducer_title_without_conditions_names_input(defect, producer, expected_predicate):
    location = FaultLocation("cirq", "cirq", "eject_z", WRONG_RESULT)
    conditions = TriggerConditions(frozenset(), (), frozenset(), ())
    program = Program(1, (Operation("x", (0,)),) * 2)
    title = titles.format_reproducer_title(location, conditions, program, defect, producer)
    assert title == f"eject_z {expected_predicate}"

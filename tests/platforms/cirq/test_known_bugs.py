"""Tests the attribution of Cirq's failures, with faults injected into the SDK process."""

from dataclasses import replace

import pytest
from support import find_matching_bugs

from qcross.cases import TestInput
from qcross.cases.call_sequence import make_default_call
from qcross.execution.executor import execute_input
from qcross.oracles.verdicts import FailureKind
from qcross.platforms.cirq import PLATFORM
from qcross.platforms.qiskit import PLATFORM as QISKIT
from qcross.program import Block, Compute, If, Measure, Modifier, Operation, Program, Read, Register, Symbol
from qcross.runtime.protocol import Request
from qcross.triage.localization import check_writer_output

KEY = Register("c", 1, "key")
MEASURE, X_GATE = Measure((0,), KEY.bits), Operation("x", (0,))
SYMBOLIC_RX = Operation("rx", (0,), (Symbol("t", 0.3),))


def execute_steps(sdk_processes, program, *steps):
    calls = (make_default_call(PLATFORM, name, {"shots": 20, "seed": 1}) for name in ("Circuit", *steps))
    return execute_input(TestInput(program, tuple(calls)), sdk_processes)


@pytest.fixture(name="fault_injector")
def provide_fault_injector(sdk_processes):
    """Return a function that patches an attribute in the SDK process until the test ends."""

    def run_code(code):
        assert (
            not sdk_processes["cirq"]
            .run(Request(code, reset_namespace=True), sdk_processes.timeout_seconds)
            .error
        )

    yield lambda target, value: run_code(
        f"import cirq, dataclasses, unittest.mock\nunittest.mock.patch({target!r}, {value}).start()"
    )
    run_code("import unittest.mock\nunittest.mock.patch.stopall()")


@pytest.mark.parametrize(("name", "gate"), [("eject_z", "z_pow"), ("eject_phased_paulis", "x_pow")])
def test_qudit_ejection_matches_one_bug_in_both_modes(name, gate):
    qubit_program = Program(1, (Operation(gate, (0,), (1.0,), data=(0.0,)),))
    qutrit_program = replace(qubit_program, dimensions=(3,))
    [key] = find_matching_bugs(PLATFORM, name, qutrit_program)
    assert find_matching_bugs(PLATFORM, name, qutrit_program, "Wrong shape of qids") == [key]
    assert not find_matching_bugs(PLATFORM, name, qubit_program)


def test_build_detects_missing_parameter_names(sdk_processes, fault_injector):
    fault_injector("cirq.EigenGate._parameter_names_", "lambda self: set()")
    assert (
        execute_steps(sdk_processes, Program(1, (Block((SYMBOLIC_RX,), (0,)),))).failure.kind
        is FailureKind.POSTCONDITION
    )


X_PROGRAM, HT_PROGRAM = Program(1, (X_GATE,)), Program(1, (Operation("h", (0,)), Operation("t", (0,))))
PAULIS = Program(1, (X_GATE, Operation("z", (0,))))


@pytest.mark.parametrize(
    ("step", "program", "target", "fault"),
    [
        ("PauliString.__mul__", PAULIS, "PauliString.__mul__", "lambda self, other: self"),
        ("PauliSum.__pow__", PAULIS, "PauliSum.__pow__", "lambda self, power: self * self"),
        ("PauliSumExponential", X_PROGRAM, "PauliSumExponential.__iter__", "lambda self: iter(())"),
        (
            "pauli_expansion",
            X_PROGRAM,
            "XPowGate._pauli_expansion_",
            "lambda self: cirq.LinearDict({'Y': 1})",
        ),
        (
            "kraus",
            X_PROGRAM,
            "choi_to_superoperator",
            "lambda choi: choi * 0 + cirq.eye_tensor((4,), dtype=complex)",
        ),
        ("trace_distance_bound", X_PROGRAM, "XPowGate._trace_distance_bound_", "lambda self: 0.5"),
        ("commutes", HT_PROGRAM, "commutes", "lambda *_, **__: True"),
        (
            "equal_up_to_global_phase",
            Program(2, (Operation("cx", (0, 1)),)),
            "equal_up_to_global_phase",
            "lambda *_: True",
        ),
        (
            "BooleanHamiltonianGate",
            X_PROGRAM,
            "BooleanHamiltonianGate._decompose_",
            "lambda self, qubits: []",
        ),
        ("quirk", X_PROGRAM, "contrib.quirk.quirk_gate.angle_to_exponent_key", "lambda exponent: '^½'"),
    ],
)
def test_step_detects_injected_fault(sdk_processes, fault_injector, step, program, target, fault):
    assert execute_steps(sdk_processes, program, step).verdict is None
    fault_injector(f"cirq.{target}", fault)
    assert execute_steps(sdk_processes, program, step).failure.kind in (
        FailureKind.WRONG_RESULT,
        FailureKind.POSTCONDITION,
    )


def test_undefined_gate_is_writer_failure_only_if_reader_rejects_it(sdk_processes, fault_injector):
    program, steps = Program(1, (Operation("sxdg", (0,)), X_GATE)), ("to_qasm-3", "circuit_from_qasm-3")
    fault_injector("cirq.XPowGate._qasm_", "lambda *_, **__: 'sxdg q[0];'")
    execution = execute_steps(sdk_processes, program, *steps)
    assert execution.failure.kind is FailureKind.WRONG_RESULT
    assert check_writer_output(execution) is None
    fault_injector("cirq.XPowGate._qasm_", "lambda *_, **__: 'unheard_of q[0];'")
    assert (
        check_writer_output(execute_steps(sdk_processes, program, *steps)).kind is FailureKind.INVALID_OUTPUT
    )


@pytest.mark.parametrize(
    ("version", "conditional", "reason"),
    [
        ("", If(Read(KEY.bits), (X_GATE,)), None),
        ("", If(Read(KEY.bits), (Operation("reset", (0,)),)), "a conditional reset"),
        ("-3", If(Compute("==", (Read(KEY.bits), 1)), (X_GATE,), style=("sympy",)), None),
        ("-3", If(Read(KEY.bits), (X_GATE,)), "written with !="),
    ],
)
def test_reader_skips_conditions_outside_its_grammar(sdk_processes, version, conditional, reason):
    program = Program(1, (MEASURE, conditional), (KEY,))
    verdict = execute_steps(
        sdk_processes, program, f"to_qasm{version}", f"circuit_from_qasm{version}"
    ).verdict
    assert verdict.reason.endswith(reason) if reason else verdict is None


def test_reader_skips_unregistered_bits(sdk_processes):
    """Qiskit writes them as one register of a new name, of which Cirq imports only the measured bits."""
    program = Program(1, (MEASURE,), (Register("c", 2, "loose"),))
    export_calls = (make_default_call(QISKIT, name) for name in ("QuantumCircuit", "qasm2.dumps"))
    test_input = TestInput(program, (*export_calls, make_default_call(PLATFORM, "circuit_from_qasm")))
    assert execute_input(test_input, sdk_processes).verdict.reason.endswith("does not support loose-bit")


def test_build_accepts_cancelled_symbol(sdk_processes):
    identity = replace(SYMBOLIC_RX, modifiers=(Modifier("power", exponent=0.0),))
    assert execute_steps(sdk_processes, Program(1, (identity,))).verdict is None


@pytest.mark.parametrize(("index", "is_correct"), [("self.index", True), ("-1", False)])
def test_replace_key_is_checked_in_subcircuits(sdk_processes, fault_injector, index, is_correct):
    fault_injector("cirq.KeyCondition.replace_key", f"lambda self, old, new: cirq.KeyCondition(new, {index})")
    block = Block((If(Read(KEY.bits, 0), (X_GATE,)),), (0,), KEY.bits)
    program = Program(1, (MEASURE, X_GATE, MEASURE, block), (KEY,))
    execution = execute_steps(sdk_processes, program, "KeyCondition.replace_key-in-sub-circuits")
    assert len(execution.call_results) == 2
    assert (execution.verdict is None) if is_correct else (execution.failure.kind is FailureKind.WRONG_RESULT)


def test_to_qasm_error_on_earlier_record_is_expected(sdk_processes):
    program = Program(1, (MEASURE, X_GATE, MEASURE, If(Read(KEY.bits, 0), (X_GATE,))), (KEY,))
    assert (
        "the condition has no QASM representation"
        in execute_steps(sdk_processes, program, "to_qasm").verdict.reason
    )


CONTROLLED_SUBCIRCUIT = Block((SYMBOLIC_RX,), (1, 0), modifiers=(Modifier("control", state=(1,)),))
PHASED_SUBCIRCUIT = Block((Operation("gphase", (), (1.0,)), X_GATE), (0,))


@pytest.mark.parametrize(
    ("subcircuit", "step_names", "expected_key"),
    [
        (CONTROLLED_SUBCIRCUIT, ["Simulator.simulate"], "ignores param_resolver"),
        (Block((SYMBOLIC_RX,), (0,)), ["resolve_parameters", "unitary"], "ignores param_resolver"),
        (PHASED_SUBCIRCUIT, ["unitary"], "1x1 global phase"),
    ],
)
def test_one_qubit_subcircuit_error_matches_known_bug(sdk_processes, subcircuit, step_names, expected_key):
    program = Program(2, (subcircuit,))
    message = execute_steps(sdk_processes, program, *step_names).failure.error.message
    [key] = find_matching_bugs(PLATFORM, step_names[-1], program, message)
    assert key.endswith(expected_key)

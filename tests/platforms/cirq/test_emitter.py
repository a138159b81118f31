"""Tests that emitted circuits import correctly and agree with Cirq's simulators."""

from random import Random

import pytest

from qcross.cases import TestInput
from qcross.cases.call_sequence import make_default_call
from qcross.execution.executor import execute_input
from qcross.oracles.verdicts import Skip
from qcross.platforms.cirq import PLATFORM
from qcross.platforms.cirq.emitter.circuit import check_expressible, emit_circuit
from qcross.program import (
    INVERSE,
    Block,
    Compute,
    For,
    Formula,
    If,
    Measure,
    Modifier,
    Operation,
    Program,
    Read,
    Register,
    Symbol,
    While,
    make_control,
)
from qcross.program.gates import GATE_DEFINITIONS

GATES = sorted(name.removeprefix("gate:") for name in PLATFORM.capabilities if name.startswith("gate:"))
KEY_A, KEY_B = Register("a", 2, "key"), Register("b", 1, "key")
ROTATIONS = tuple(Operation("ry", (qubit,), (0.9 + qubit,)) for qubit in range(3))
X_GATE = Operation("x", (2,))
MEASURE_A, MEASURE_B = Measure((0, 1), KEY_A.bits), Measure((2,), KEY_B.bits)


def execute_steps(sdk_processes, program, *steps):
    calls = [make_default_call(PLATFORM, name, {"shots": 150, "seed": 1}) for name in ("Circuit", *steps)]
    return execute_input(TestInput(program, tuple(calls)), sdk_processes)


def sample_operation(name, dimension=2):
    rng, definition = Random(name), GATE_DEFINITIONS[name]
    qubit_count = 2 if definition.num_qubits is None else definition.num_qubits
    gate_data = definition.sample_data(rng, (dimension,) * qubit_count) if definition.sample_data else ()
    angles = [rng.uniform(-7, 7) for _ in range(definition.num_params)]
    return Operation(
        name,
        rng.sample(range(qubit_count), qubit_count),
        angles,
        data=gate_data.replace("I", "Y") if isinstance(gate_data, str) else gate_data,
    )


@pytest.mark.parametrize("name", GATES)
def test_gate_matches_reference(sdk_processes, name):
    node = sample_operation(name)
    if GATE_DEFINITIONS[name].is_unitary:
        execution = execute_steps(sdk_processes, Program(max(1, len(node.qubits)), (node,)), "unitary")
    else:
        execution = execute_steps(
            sdk_processes, Program(3, (*ROTATIONS, node)), "DensityMatrixSimulator.simulate"
        )
    assert execution.verdict is None


@pytest.mark.parametrize("name", ["x_pow", "z_pow", "unitary"])
def test_qudit_gates_match_reference(sdk_processes, name):
    node = sample_operation(name, dimension=3)
    program = Program(len(node.qubits), (node,), dimensions=(3,) * len(node.qubits))
    assert execute_steps(sdk_processes, program, "unitary").verdict is None


@pytest.mark.parametrize("style", [(), ("generic-control",), ("sum-of-products",), ("tagged",)])
def test_stacked_modifiers_on_composite_gate_match_reference(sdk_processes, style):
    modifiers = (make_control(0), INVERSE, Modifier("power", exponent=2), make_control(1))
    node = Operation("u", (2, 0, 1), (0.3, 0.5, Formula("sin", (0.7,))), modifiers, style=style)
    assert execute_steps(sdk_processes, Program(3, (node,)), "unitary").verdict is None


def test_formula_stays_symbolic_until_resolved(sdk_processes):
    theta, keyword = Symbol("theta", 0.4), Symbol("lambda", -1.1)
    program = Program(1, (Operation("p", (0,), (Formula("cos", (theta * keyword,)) + theta,)),))
    execution = execute_steps(sdk_processes, program, "resolve_parameters", "unitary")
    assert execution.verdict is None
    assert {symbol.name for symbol in execution.call_results[0].output_program.symbols} == {"theta", "lambda"}
    assert not execution.call_results[1].output_program.symbols


def test_partially_measured_register_has_one_key_per_bit(sdk_processes):
    program = Program(3, (*ROTATIONS, Measure((0, 2), (("c", 2), ("c", 0)))), (Register("c", 3),))
    execution = execute_steps(sdk_processes, program, "Simulator.run")
    assert execution.verdict is None
    assert execution.call_results[0].bit_map["c", 2] == ("c_2", 0)


@pytest.mark.parametrize(
    ("condition", "style", "expected_source"),
    [
        (Read(KEY_A.bits), (), '("a")'),
        (Compute("==", (Read(KEY_A.bits), 1)), (), 'sympy.Eq(sympy.Symbol("a"), 2)'),
        (Read(KEY_A.bits, record=0), (), "index=0"),
        (Read(KEY_A.bits[:1]), ("bitmask",), "bitmask=2"),
        (Read(KEY_A.bits[1:]), ("indexed",), 'IndexedBase("a")[1]'),
        (Compute("<", (Read(KEY_A.bits, record=-2), 3)), ("bitmask",), "index=-2, target_value=3"),
        (Compute("^", (Read(KEY_A.bits[:1]), Read(KEY_B.bits))), (), " | "),
    ],
)
def test_conditions_match_reference(sdk_processes, condition, style, expected_source):
    branch = If(condition, (X_GATE,), style=style)
    program = Program(
        3, (*ROTATIONS, MEASURE_A, MEASURE_B, *ROTATIONS[:2], MEASURE_A, branch, MEASURE_B), (KEY_A, KEY_B)
    )
    execution = execute_steps(sdk_processes, program, "Simulator.run")
    assert execution.verdict is None
    assert expected_source in execution.call_results[0].source


@pytest.mark.parametrize("style", ["tagged", "qubit-map", "key-map", "param-resolver", "repetition-ids"])
def test_loop_styles_match_reference(sdk_processes, style):
    body = (ROTATIONS[0], MEASURE_A, If(Read(KEY_A.bits), (X_GATE,)), MEASURE_B)
    program = Program(3, (For(body, (0, 1), style=(style,)),), (KEY_A, KEY_B))
    execution = execute_steps(sdk_processes, program, "Simulator.run")
    assert execution.verdict is None
    keys = [register.name for register in execution.call_results[0].output_program.registers]
    assert keys == (["0:a", "0:b", "1:a", "1:b"] if style == "repetition-ids" else ["a", "b"])


def test_while_loop_repeats_until_condition(sdk_processes):
    loop = While((X_GATE, MEASURE_B), Read(KEY_B.bits), test_last=True)
    program = Program(3, (ROTATIONS[2], Block((loop,), (2,), KEY_B.bits)), (KEY_B,))
    execution = execute_steps(sdk_processes, program, "Simulator.run")
    assert execution.verdict is None
    assert set(execution.call_results[-1].value) == {"0", "10"}


@pytest.mark.parametrize(
    "measure",
    [
        Measure((0, 1), KEY_A.bits, invert=(1,)),
        Measure((0, 2), KEY_B.bits, pauli="XZ", invert=(0,)),
        Measure((1,), KEY_B.bits, confusion=((1.0, 0.0), (0.75, 0.25))),
    ],
)
def test_measurement_kinds_match_reference(sdk_processes, measure):
    assert (
        execute_steps(
            sdk_processes, Program(3, (*ROTATIONS, measure), (KEY_A, KEY_B)), "Simulator.run"
        ).verdict
        is None
    )


@pytest.mark.parametrize(
    "operations",
    [
        (If(Read(KEY_B.bits), (X_GATE,)),),
        (MEASURE_B, If(Read(KEY_B.bits, record=1), (X_GATE,))),
        (MEASURE_B, If(Read(KEY_B.bits), (MEASURE_A,))),
        (MEASURE_B, While((X_GATE, MEASURE_B), Read(KEY_B.bits))),
    ],
)
def test_unsupported_program_is_skipped(sdk_processes, operations):
    program = Program(3, operations, (KEY_A, KEY_B))
    assert check_expressible(program, {})
    assert isinstance(execute_steps(sdk_processes, program).verdict, Skip)


def test_bitmask_condition_requires_release_1_5():
    program = Program(3, (MEASURE_B, If(Read(KEY_B.bits), (X_GATE,), style=("bitmask",))), (KEY_B,))
    assert emit_circuit(program).has_identifier("BitMaskKeyCondition")
    options = make_default_call(PLATFORM, "Circuit").options
    assert PLATFORM.build.get_release_skip_reason("1.2.0", program, options) == "needs release 1.5"
    assert PLATFORM.build.get_release_skip_reason("1.5.0", program, options) is None

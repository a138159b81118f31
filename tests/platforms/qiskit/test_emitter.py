"""Tests of the emitter against Qiskit's simulators, which are independent of the importer."""

from dataclasses import replace
from random import Random

import pytest
from random_programs import generate_programs

from qcross.cases import plugins
from qcross.cases.pipelines import get_platform_constraints
from qcross.oracles.verdicts import FailureKind, Skip
from qcross.program import (
    INVERSE,
    Block,
    Compute,
    For,
    Formula,
    If,
    Jump,
    Measure,
    Modifier,
    Operation,
    Program,
    Read,
    Register,
    Store,
    Switch,
    Symbol,
    While,
    make_control,
)
from qcross.program.editing import measure_all
from qcross.program.features import GATE_PREFIX
from qcross.program.gates import GATE_DEFINITIONS

QISKIT = plugins.load_platforms()["qiskit"]
GATE_NAMES = sorted(
    feature.removeprefix(GATE_PREFIX) for feature in QISKIT.capabilities if feature.startswith(GATE_PREFIX)
)
REGISTER = Register("c", 3)
LOW_BIT, MIDDLE_BIT, HIGH_BIT = (Read((bit,)) for bit in REGISTER.bits)


def make_operation(name, modifiers=(), style=()):
    """Use descending qubits, and generic angles and data."""
    definition = GATE_DEFINITIONS[name]
    qubit_count = 3 if definition.num_qubits is None else definition.num_qubits
    gate_data = definition.sample_data(Random(5), (2,) * qubit_count) if definition.sample_data else ()
    qubits = tuple(range(qubit_count + sum(modifier.num_qubits for modifier in modifiers)))[::-1]
    params = tuple(0.5 + index for index in range(definition.num_params))
    return Operation(name, qubits, params, modifiers, gate_data, style=style)


def make_program(node):
    qubit_count = max(1, len(node.qubits))
    return Program(
        qubit_count,
        (*(Operation("u", (qubit,), (1.0 + qubit, 0.4, 0.9)) for qubit in range(qubit_count)), node),
    )


@pytest.mark.parametrize("name", GATE_NAMES)
def test_operation_matches_quantum_info(step_runner, name):
    program = Program(3, (make_operation(name),)) if name == "prepare" else make_program(make_operation(name))
    assert (
        step_runner(program, "Operator" if GATE_DEFINITIONS[name].is_unitary else "DensityMatrix").verdict
        is None
    )


@pytest.mark.parametrize("style", [(), ("annotated",), ("annotated-argument",), ("ctrl_state",)])
@pytest.mark.parametrize(
    "modifiers",
    [
        (make_control(0, 1),),
        (make_control(1), make_control(0)),
        (INVERSE, make_control(0)),
        (Modifier("power", exponent=-2),),
    ],
)
@pytest.mark.parametrize("name", ["x", "ry", "p", "pauli_rotation"])
def test_modifiers_match_quantum_info(step_runner, name, modifiers, style):
    assert step_runner(make_program(make_operation(name, modifiers, style)), "Operator").verdict is None


@pytest.mark.parametrize("style", ["instruction", "composed", "same-name", "clifford", "linear"])
def test_block_maps_permuted_qubits(step_runner, style):
    block = Block((Operation("cx", (2, 0)), Operation("cx", (0, 1))), (1, 2, 0), style=(style,))
    assert step_runner(make_program(block), "Statevector.probabilities", pick=5).verdict is None


X_BODY = (Operation("x", (2,)),)
DYNAMIC_NODES = {
    "bit": If(LOW_BIT, X_BODY),
    "register": If(Compute("==", (Read(REGISTER.bits), 2)), X_BODY, (Operation("h", (2,)),)),
    "logic": If(Compute("and", (LOW_BIT, Compute("not", (MIDDLE_BIT,)))), X_BODY),
    "mask": If(Compute("<", (Compute("&", (Read(REGISTER.bits), 6)), 2)), X_BODY),
    "own-wires": If(MIDDLE_BIT, (Operation("cx", (0, 2)),), X_BODY, style=("own-wires",)),
    "index": For((Operation("rx", (2,), (Formula("*", (Symbol("i"), 0.4)),)),), (3, 1), "i"),
    "break": For((If(LOW_BIT, (Jump("break"),)), Operation("ry", (2,), (0.9,))), (0, 1)),
    "while": While((Operation("h", (0,)), Measure((0,), LOW_BIT.bits), Operation("sx", (2,))), LOW_BIT),
    "switch": Switch(Read(REGISTER.bits), (((1, 2), X_BODY), ((), (Operation("h", (2,)),)))),
    "block": Block((*X_BODY, Measure((2,), HIGH_BIT.bits)), (2, 0), (*HIGH_BIT.bits, *LOW_BIT.bits)),
}


def make_dynamic_program(*nodes, registers=(REGISTER,)):
    random_measurements = (
        Operation("h", (0,)),
        Operation("ry", (1,), (1.0,)),
        Measure((0, 1), REGISTER.bits[:2]),
    )
    return Program(3, (*random_measurements, *nodes), registers)


@pytest.mark.parametrize("name", DYNAMIC_NODES)
def test_dynamic_program_matches_aer(step_runner, name):
    step = "aer-statevector-with-options" if name == "break" else "aer-statevector"
    assert step_runner(measure_all(make_dynamic_program(DYNAMIC_NODES[name])), step).verdict is None


@pytest.mark.parametrize("operator", ["+", "-", "*", "<<", ">>", "^", ">=", "or"])
@pytest.mark.parametrize("right_operand", [1, 5, MIDDLE_BIT, Read(REGISTER.bits[1::-1])])
def test_expression_overflows_at_same_width(step_runner, operator, right_operand):
    scratch_register = Register("scratch", 4, "variable")
    value = Compute("~", (Compute(operator, (Read(REGISTER.bits), right_operand)),))
    stores = (Store(scratch_register.bits, value), Store(REGISTER.bits, Read(scratch_register.bits[1:])))
    assert step_runner(make_dynamic_program(*stores, registers=(REGISTER, scratch_register))).verdict is None


def test_register_name_is_escaped(step_runner):
    name = 'a"b\\'
    execution = step_runner(Program(1, (Measure((0,), ((name, 0),)),), (Register(name, 1),)))
    assert execution.call_results[0].output_program.bits == ((name, 0),)


def test_imported_program_can_be_rebuilt(step_runner):
    constraints = replace(get_platform_constraints(QISKIT), max_qubits=4)
    rebuilt_count = 0
    for program in generate_programs("swarm", constraints, 150):
        execution = step_runner(program)
        if execution.verdict is None:
            rebuild_execution = step_runner(execution.call_results[0].output_program)
            rebuilt_count += rebuild_execution.verdict is None
            execution = rebuild_execution
        # Qiskit's known build bugs do not affect the results of these programs.
        assert (
            isinstance(execution.verdict, Skip | None)
            or execution.verdict.kind is not FailureKind.WRONG_RESULT
        )
    assert rebuilt_count > 120

"""Tests specific to pytket. tests/platforms/test_contract.py has the tests for every platform."""

import json
import math
import sys
from random import Random

import numpy as np
import pytest

pytest.importorskip("pytket", reason="The pytket extra is not installed.")

from pytket import passes
from pytket.architecture import Architecture
from pytket.circuit import (
    CircBox,
    Circuit,
    ConjugationBox,
    MultiplexedTensoredU2Box,
    MultiplexorBox,
    Op,
    OpType,
    PauliExpCommutingSetBox,
    PauliExpPairBox,
    StatePreparationBox,
    ToffoliBox,
)
from pytket.pauli import Pauli
from pytket.transform import Transform

from qcross import reference
from qcross.cases import TestInput, plugins
from qcross.cases.call_sequence import make_default_call
from qcross.cases.pipelines import get_platform_constraints
from qcross.errors import BadInput
from qcross.execution.executor import execute_input
from qcross.oracles.statistics import FLAG_LEVEL, compute_fit_p_value
from qcross.platforms.pytket import PLATFORM
from qcross.platforms.pytket.lowering import lower_program
from qcross.platforms.pytket.runtime.importer import copy_circuit
from qcross.platforms.pytket.translation import DECOMPOSITIONS
from qcross.program import (
    Compute,
    If,
    Measure,
    Operation,
    Program,
    Read,
    Register,
    Store,
    Symbol,
    While,
    walk,
)
from qcross.program.codec import from_data
from qcross.program.gates import GATE_DEFINITIONS
from qcross.runtime.invocation import create_namespace
from qcross.testing import check_transform
from qcross.testing.sdks import load_importer
from qcross.translation.files import CircuitSource
from qcross.translation.translator import translate_source
from qcross.triage.confirmation import ScriptRunner

REGISTER = Register("c", 2)
FIRST_BIT, SECOND_BIT = REGISTER.bits
RANDOM_MEASUREMENTS = (Operation("h", (0,)), Operation("ry", (1,), (1.0,)), Measure((0, 1), REGISTER.bits))
X, H = Op.create(OpType.X), Op.create(OpType.H)


def import_program(circuit):
    return from_data(load_importer(PLATFORM)({"circuit": circuit}))


def generate_dynamic_programs(program_count):
    constraints = get_platform_constraints(PLATFORM).exclude_features(
        frozenset({"symbol", "style:shared-bit", "open-control"})
    )
    programs = (
        plugins.load_generators()["swarm"].generate_program(Random(seed), constraints)
        for seed in range(program_count)
    )
    return [
        program
        for program in programs
        if program and constraints.is_satisfied_by(program) and program.features & {"if", "store"}
    ]


@pytest.mark.parametrize(
    "box",
    [
        ConjugationBox(Op.create(OpType.T), H),
        MultiplexorBox({(True, False): X, (False, False): H}),
        MultiplexorBox({(False,): Op.create(OpType.Rx, 0.3), (True,): Op.create(OpType.Rx, 0.9)}),
        MultiplexedTensoredU2Box({(False,): [X, H], (True,): [H, Op.create(OpType.T)]}),
        PauliExpPairBox([Pauli.X, Pauli.Y], 0.3, [Pauli.Z, Pauli.I], 0.7),
        PauliExpCommutingSetBox([([Pauli.X, Pauli.Y], 0.3), ([Pauli.Y, Pauli.X], 0.7)]),
        StatePreparationBox(np.array([0.6, 0, 0, 0.8j]), is_inverse=True),
        ToffoliBox({(False, True): (True, True), (True, True): (False, True)}),
    ],
    ids=lambda box: box.type.name,
)
def test_importer_matches_box_unitary(box):
    circuit = Circuit(box.n_qubits).add_gate(box, list(range(box.n_qubits))[::-1])
    assert np.allclose(reference.unitary(import_program(circuit)), circuit.get_unitary())


def test_importer_keeps_measurements_terminal_after_wire_swaps():
    circuit = Circuit(3).H(0).CX(0, 1).SWAP(0, 1).SWAP(1, 2).T(2)
    circuit.replace_SWAPs()
    assert np.allclose(reference.unitary(import_program(circuit)), circuit.get_unitary())
    assert "mid-measure" not in import_program(circuit.measure_all()).features


def test_importer_indexes_truth_tables_little_endian():
    circuit = Circuit(1, 4).add_c_setbits([True, False], [0, 1])
    circuit.add_c_predicate([False, True, False, False], [0, 1], 2)
    circuit.add_c_transform([0, 2, 1, 3], [2, 3])
    program = import_program(circuit)
    assert reference.distribution(program, [program.bits]) == {"1001": pytest.approx(1)}


def test_lowering_preserves_semantics_and_removes_else():
    programs = generate_dynamic_programs(250)
    assert len(programs) > 40
    for program in programs:
        lowered_program = lower_program(program)
        assert reference.difference(program, lowered_program, from_zeros=True).distance < 1e-6
        assert not any(node.otherwise for node in walk(lowered_program.operations) if isinstance(node, If))


def test_lowering_copies_condition_that_branch_overwrites():
    branch = If(
        Read((FIRST_BIT,)), (Store((FIRST_BIT,), 0), Operation("x", (1,)), Measure((1,), (SECOND_BIT,)))
    )
    program = Program(2, (*RANDOM_MEASUREMENTS, branch), (REGISTER,))
    assert reference.difference(program, lower_program(program)).distance < 1e-9


@pytest.mark.parametrize("operator", ["==", "<=", ">"])
def test_emitter_keeps_range_predicate_output_separate_from_inputs(operator):
    program = Program(
        2,
        (*RANDOM_MEASUREMENTS, Store((FIRST_BIT,), Compute(operator, (Read((FIRST_BIT,)), 0)))),
        (REGISTER,),
    )
    variables = {}
    exec(make_default_call(PLATFORM, "Circuit").render_source(program), variables)
    [predicate] = variables["circuit"].commands_of_type(OpType.RangePredicate)
    assert predicate.args[-1] not in predicate.args[:-1]
    assert reference.difference(program, import_program(variables["circuit"])).distance < 1e-9


def test_pass_is_skipped_only_for_declared_precondition(sdk_processes):
    program = Program(2, (*RANDOM_MEASUREMENTS, Operation("h", (0,))), (REGISTER,))
    calls = (
        make_default_call(PLATFORM, "Circuit"),
        make_default_call(PLATFORM, "DefaultMappingPass", {"delay": True}),
    )
    assert (
        "a precondition of the pass is not met"
        in execute_input(TestInput(program, calls), sdk_processes).verdict.reason
    )
    with pytest.raises(RuntimeError, match="Predicate requirements") as exception_info:
        passes.DelayMeasures(allow_partial=False).apply(Circuit(1, 1).Measure(0, 0).H(0))
    assert not any(
        expected_error.matches("RuntimeError", str(exception_info.value))
        for expected_error in PLATFORM.expected_errors
    )


def test_sampler_matches_reference_on_dynamic_circuits(sdk_processes):
    calls = (
        make_default_call(PLATFORM, "Circuit"),
        make_default_call(PLATFORM, PLATFORM.sampler, {"shots": 2048, "seed": 1}),
    )
    executions = [
        execute_input(TestInput(program, calls), sdk_processes) for program in generate_dynamic_programs(120)
    ]
    sampled_executions = [execution for execution in executions if len(execution.call_results) == 2]
    assert len(sampled_executions) > 20
    assert [execution.verdict for execution in sampled_executions if execution.failure] == []


def test_inlined_sampler_matches_reference_with_only_required_parts():
    line_counts = set()
    for program in generate_dynamic_programs(60):
        variables = create_namespace()
        exec(make_default_call(PLATFORM, "Circuit").render_source(program), variables)
        output = import_program(variables["circuit"])
        options = {"shots": 512, "seed": 1, "expected_program": output}
        source = make_default_call(PLATFORM, PLATFORM.sampler, options).render_source(output)
        exec(source, variables)
        assert (
            compute_fit_p_value(variables["result"], reference.distribution(output, [output.bits]))
            > FLAG_LEVEL
        )
        line_counts.add(source.count("\n"))
    assert len(line_counts) > 2


def test_inlined_sampler_supports_expected_program():
    output = Program(2, RANDOM_MEASUREMENTS, (REGISTER,))
    expected = Program(
        2, (*RANDOM_MEASUREMENTS, If(Read((FIRST_BIT,)), (Operation("x", (1,)),))), (REGISTER,)
    )
    code = make_default_call(
        PLATFORM, PLATFORM.sampler, {"shots": 1, "seed": 1, "expected_program": expected}
    ).render_source(output)
    assert "OpType.Conditional" in code
    assert "OpType.SetBits" not in code


@pytest.mark.parametrize("name", DECOMPOSITIONS)
def test_decomposition_matches_gate_matrix(name):
    gate = GATE_DEFINITIONS[name]
    qubit_count = gate.num_qubits or 3
    node = Operation(name, tuple(range(qubit_count))[::-1], (0.4, 1.3, -2.1)[: gate.num_params])
    expected, actual = (
        reference.unitary(Program(qubit_count, body)) for body in ((node,), DECOMPOSITIONS[name](node))
    )
    assert np.allclose(expected, actual)


def test_translation_samples_dynamic_circuit(tmp_path):
    parity = Compute("^", (Read((FIRST_BIT,)), Read((SECOND_BIT,))))
    branch = If(parity, (Operation("rx", (1,), (math.pi / 3,)),), (Operation("reset", (1,)),))
    program = Program(2, (*RANDOM_MEASUREMENTS, branch, Measure((1,), (SECOND_BIT,))), (REGISTER,))
    with ScriptRunner() as runner:
        run = runner.run(
            translate_source(CircuitSource(tmp_path / "a.qasm", program), PLATFORM).render_script(4096, 1),
            sys.executable,
        )
    assert (
        compute_fit_p_value(json.loads(run.last_line), reference.distribution(program, [REGISTER.bits[::-1]]))
        > FLAG_LEVEL
    )


@pytest.mark.parametrize("name", ["rng", "branches", "columns", "sample_branches", "sympy"])
def test_translation_allows_symbol_named_like_script_variable(tmp_path, capsys, name):
    program = Program(
        1, (Operation("rx", (0,), (Symbol(name, math.pi),)), Measure((0,), (FIRST_BIT,))), (REGISTER,)
    )
    exec(translate_source(CircuitSource(tmp_path / "a.qasm", program), PLATFORM).render_script(8, 1), {})
    assert json.loads(capsys.readouterr().out) == {"01": 8}


def test_translation_rejects_measurement_dependent_loop(tmp_path):
    program = Program(2, (*RANDOM_MEASUREMENTS, While(RANDOM_MEASUREMENTS, Read((FIRST_BIT,)))), (REGISTER,))
    with pytest.raises(BadInput, match="a loop that depends on a measurement"):
        translate_source(CircuitSource(tmp_path / "a.qasm", program), PLATFORM)


@pytest.mark.parametrize(
    "transform",
    [
        passes.FullPeepholeOptimise(),
        passes.RoutingPass(Architecture([(node, node + 1) for node in range(6)])),
        Transform.RebaseToQuil(),
    ],
    ids=["implicit swaps", "routing", "a Transform"],
)
def test_check_transform_accepts_pass_objects(transform):
    check_transform(transform, gates=["h", "t", "cx", "swap"], samples=15)


def test_simplify_initial_tolerates_nearly_classical_gate(sdk_processes):
    calls = (make_default_call(PLATFORM, "Circuit"), make_default_call(PLATFORM, "SimplifyInitial"))
    execution = execute_input(TestInput(Program(1, (Operation("ry", (0,), (8e-6,)),)), calls), sdk_processes)
    assert execution.verdict is None
    assert "gate:ry" not in execution.call_results[-1].output_program.features


def test_check_transform_detects_incorrect_pass():
    with pytest.raises(AssertionError):
        check_transform(passes.RoundAngles(1), gates=["rx", "cx"], samples=15)


def test_importer_keeps_wire_swaps_inside_box():
    box_circuit = Circuit(2).X(0).SWAP(0, 1)
    box_circuit.replace_SWAPs()
    assert np.allclose(
        reference.unitary(import_program(Circuit(2).add_gate(CircBox(box_circuit), [0, 1]))),
        box_circuit.get_unitary(),
    )


def test_rebase_source_lists_op_types():
    source = make_default_call(PLATFORM, "AutoRebase").render_source(Program(1, ()))
    assert "passes.AutoRebase(gateset={OpType.CX, OpType.TK1}, allow_swaps=False)" in source


def test_copy_circuit_is_independent_of_original():
    circuit = Circuit(2).CZ(0, 1)
    passes.RebaseTket().apply(copy_circuit(circuit))
    assert circuit == Circuit(2).CZ(0, 1)

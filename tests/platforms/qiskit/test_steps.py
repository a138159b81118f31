import inspect
from dataclasses import replace

import pytest
from qiskit import qasm2
from qiskit.transpiler import TransformationPass, passes

from qcross.cases import Call, TestInput, plugins
from qcross.execution.executor import execute_input
from qcross.platforms.qiskit.runtime.formats import read_legacy_qasm2
from qcross.platforms.qiskit.steps.expected_programs import remove_final_measurements
from qcross.platforms.qiskit.steps.passes import EXCLUDED_PASSES
from qcross.program import (
    INVERSE,
    For,
    If,
    Jump,
    Measure,
    Operation,
    Program,
    Read,
    Register,
    Symbol,
)

QISKIT = plugins.load_platforms()["qiskit"]
BELL_GATES = (Operation("h", (0,)), Operation("cx", (0, 1)))
REGISTER = Register("c", 2)


def test_transformation_passes_are_covered_or_excluded():
    exported_passes = {
        name
        for name, pass_class in inspect.getmembers(passes, inspect.isclass)
        if issubclass(pass_class, TransformationPass)
    }
    tested_passes = {step.name for step in QISKIT.steps if step.relation == "single-pass"} & exported_passes
    assert exported_passes - tested_passes == EXCLUDED_PASSES.keys()


@pytest.mark.parametrize(
    ("step", "options"),
    [
        ("control", {"state": "01"}),
        ("power", {"exponent": -2}),
        ("compose", {"shift": 1, "front": True}),
        ("tensor", {"swapped": True}),
        ("tensor", {"swapped": False}),
        ("reverse_bits", {}),
        ("LayoutTransformation", {"shift": 1}),
        ("aer-density_matrix-save_density_matrix-with-noise", {}),
        ("aer-density_matrix-save_density_matrix-with-qubits", {"pick": 5}),
        ("StatevectorEstimator", {"pick": 5}),
        ("aer-superop-save_superop", {}),
    ],
)
def test_expected_results_use_qiskit_qubit_order(step_runner, step, options):
    rotations = (Operation("u", (qubit,), (1.0 + qubit, 0.4, 0.9)) for qubit in range(3))
    assert (
        step_runner(Program(3, (*rotations, *BELL_GATES, Operation("cx", (1, 2)))), step, **options).verdict
        is None
    )


def test_remove_final_measurements_keeps_non_final_ones():
    first_measure, second_measure = (Measure((qubit,), (bit,)) for qubit, bit in enumerate(REGISTER.bits))
    program = Program(
        3, (first_measure, second_measure, If(Read(first_measure.bits), (Operation("x", (2,)),))), (REGISTER,)
    )
    assert remove_final_measurements(program, {}).operations == (first_measure, program.operations[-1])
    barrier_program = replace(
        program, operations=(first_measure, Operation("barrier", (0, 1)), Operation("x", (1,)))
    )
    assert remove_final_measurements(barrier_program, {}) == barrier_program


def test_unroll_basis_lists_only_used_gates(step_runner):
    program = Program(
        2, (*BELL_GATES, Operation("iswap", (0, 1)), Measure((0, 1), REGISTER.bits)), (REGISTER,)
    )
    assert 'basis_gates=["u", "cx", "h"]' in step_runner(program, "aer-statevector").call_results[1].source


def test_clifford_t_contract_is_exact():
    program, options = Program(2, BELL_GATES), {"level": 3}
    exact_tolerance, approximate_tolerance = (
        QISKIT.get_step(name).get_contract(program, options).compute_tolerance(program)
        for name in ("transpile-clifford-t", "transpile-to-clifford-t")
    )
    assert exact_tolerance < 1e-8 < 1e-4 < approximate_tolerance


def test_aer_samples_unrolled_loop_with_jump(step_runner):
    measure = Measure((0, 1), REGISTER.bits)
    body = (*BELL_GATES, Operation("iswap", (0, 1)), measure, If(Read(REGISTER.bits[:1]), (Jump("break"),)))
    execution = step_runner(Program(2, (For(body, (0, 1)), measure), (REGISTER,)), "aer-statevector")
    assert execution.verdict is None
    assert "BreakLoopOp" in execution.call_results[1].source


@pytest.mark.parametrize("step", ["copy", "transpile", "CommutativeCancellation", "aer-binding"])
def test_cancelled_symbol_reaches_step(step_runner, step):
    zero_angle = (Symbol("theta", 1.0) * 0.0,)
    assert step_runner(Program(1, (Operation("rx", (0,), zero_angle),)), step).verdict is None


@pytest.mark.parametrize(
    "step", ["aer-unitary-save_unitary", "aer-statevector-in-chunks", "aer-statevector-transpiled"]
)
def test_aer_applies_global_phase(step_runner, step):
    assert step_runner(Program(2, (*BELL_GATES, Operation("gphase", (), (0.7,)))), step).verdict is None


@pytest.mark.parametrize("step", ["copy", "qpy", "SabreSwap", "InverseCancellation"])
def test_structural_step_has_no_synthesis_tolerance(step):
    program = Program(1, (Operation("unitary", (0,), data=(0, 1, 1, 0)),))
    assert QISKIT.get_step(step).get_contract(program, {}).compute_tolerance(program) < 1e-8


PREPARATION = Operation("unitary", (0,), data=(0.6, -0.8, 0.8, 0.6), style=("preparation",))
PREPARE = Operation("prepare", (0, 1), data=(0.6, 0, 0, 0.8j))
INVERSE_PREPARE = replace(PREPARE, modifiers=(INVERSE,))


@pytest.mark.parametrize(
    ("operations", "is_checked"),
    [
        ((PREPARATION, *BELL_GATES), True),
        ((PREPARE, INVERSE_PREPARE, *BELL_GATES), True),
        ((BELL_GATES[0], PREPARATION), False),
        ((replace(PREPARATION, style=("unpreparation",)),), False),
        ((INVERSE_PREPARE,), False),
    ],
)
def test_build_checks_output_that_no_completion_changes(step_runner, operations, is_checked):
    program = Program(2, operations)
    assert (QISKIT.build.get_contract(program, {}).tolerance < 1e-3) == is_checked
    assert step_runner(program).verdict is None


@pytest.mark.parametrize("step", ["SuperOp", "aer-superop-save_superop-with-options"])
def test_superoperator_includes_channels(step_runner, step):
    program = Program(2, (Operation("u", (0,), (1.0, 0.4, 0.9)), *BELL_GATES, Operation("reset", (0,))))
    assert step_runner(program, step).verdict is None


@pytest.mark.parametrize("subset_size", [0, 2, 3])
def test_initialize_loads_entangled_state_in_mid_circuit(step_runner, subset_size):
    options = {
        "subset_size": subset_size,
        "mid_circuit": True,
        "entangled": True,
        "shuffled": True,
        "pick": 3,
    }
    program = Program(3, (*BELL_GATES, Operation("cx", (0, 2))))
    execution = step_runner(program, "aer-statevector-initialize", **options)
    assert execution.verdict is None
    assert execution.call_results[1].value.size == 2 ** (3 + subset_size)


@pytest.mark.parametrize("offsets", [[0], [1, 0], [1, 0, 2]])
def test_binding_checks_result_at_zero_offset(step_runner, offsets):
    program = Program(1, (Operation("rx", (0,), (Symbol("theta", 1.0),)),))
    assert (
        step_runner(program, "aer-statevector-save_statevector-with-options", offsets=offsets).verdict is None
    )


def test_user_built_target_supports_jump_on_mixed_edges(step_runner):
    loop = For((Operation("ccx", (0, 1, 2)), Jump("break")), (0, 1))
    options = {"mixed_edges": True, "error_rates": True, "pick": 2}
    assert step_runner(Program(3, (*BELL_GATES, loop)), "transpile-to-target", **options).verdict is None


def test_stored_call_without_later_options_uses_defaults(sdk_processes):
    step_name = "aer-statevector-save_statevector-with-options"
    calls = (Call("qiskit", QISKIT.build.name), Call("qiskit", step_name, {"fusion_threshold": 1}))
    execution = execute_input(TestInput(Program(2, BELL_GATES), calls), sdk_processes)
    assert execution.verdict is None
    assert 'AerSimulator(method="statevector", fusion_threshold=1)' in execution.call_results[1].source


def test_native_importer_writer_replaces_u_with_u3(step_runner):
    program = Program(1, (Operation("u", (0,), (1.0, 0.4, 0.9)),))
    execution = step_runner(program, "our basic OpenQASM 3", "qasm3.loads_experimental")
    assert execution.verdict is None
    assert "u3(" in execution.call_results[1].value


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        (("qasm3.dumps", "qasm3.loads"), "share their wires"),
        (("qasm2.dumps", "qasm2.loads"), "aliased"),
        (("LayoutTransformation",), "aliased"),
    ],
)
def test_aliased_registers_skip_unsupported_steps(step_runner, steps, reason):
    calls = (Program(2, BELL_GATES), "our OpenQASM 3", "qasm3.loads", *steps)
    assert step_runner(*calls).verdict is None
    assert reason in step_runner(*calls, aliases="whole").verdict.reason


def test_parameterized_gate_translation_accepts_indexed_loop(step_runner):
    loop = For((Operation("r", (0,), (Symbol("phi", 0.4), Symbol("i"))),), (0, 1), "i")
    assert step_runner(Program(1, (loop,)), "TranslateParameterizedGates").verdict is None


@pytest.mark.parametrize(("name", "is_expected"), [("c3x", True), ("u0", True), ("h", False)])
def test_legacy_importer_expects_only_collisions_with_its_builtins(name, is_expected):
    with pytest.raises(qasm2.QASM2ParseError) as raised:
        read_legacy_qasm2(f'OPENQASM 2.0; include "qelib1.inc"; qreg {name}[1];')
    errors = QISKIT.get_step("qasm2.loads").expected_errors
    assert any(error.matches(raised.typename, str(raised.value)) for error in errors) == is_expected


@pytest.mark.parametrize(("name", "is_skipped"), [("cswap", True), ("u0", True), ("h", False)])
def test_legacy_round_trip_skips_only_registers_named_like_builtins(step_runner, name, is_skipped):
    program = Program(2, BELL_GATES, (Register(name, 1),))
    execution = step_runner(program, "qasm2.dumps", "qasm2.loads")
    assert ("built-in custom instruction" in str(execution.verdict)) == is_skipped

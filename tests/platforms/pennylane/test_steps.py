"""Tests of PennyLane's steps, from the build call to the output check."""

from dataclasses import replace
from importlib.util import find_spec
from random import Random

import pytest

from qcross import reference
from qcross.cases import TestInput
from qcross.cases.call_sequence import make_default_call
from qcross.execution.executor import execute_input
from qcross.oracles.verdicts import FailureKind, Skip
from qcross.platforms.invocations import make_invocation, render_matrix_source
from qcross.platforms.pennylane import PLATFORM
from qcross.platforms.pennylane.gates import SDK_GATES
from qcross.platforms.scripts import assemble_script
from qcross.program import Compute, If, Measure, Modifier, Operation, Program, Read, Register
from qcross.runtime.protocol import Request

pytestmark = pytest.mark.skipif(not find_spec("pennylane"), reason="The pennylane extra is not installed.")

REGISTER = Register("c", 3)
ROTATIONS = tuple(Operation("ry", (qubit,), (1.0 + qubit,)) for qubit in range(3))


def run_steps(sdk_processes, program, *steps, **options):
    calls = [make_default_call(PLATFORM, name, options) for name in (PLATFORM.build.name, *steps)]
    return execute_input(TestInput(program, tuple(calls)), sdk_processes)


def patch_step(monkeypatch, name, code):
    """Replace the call of the step `name` with the source text `code`."""
    monkeypatch.setitem(
        PLATFORM._steps_by_name, name, replace(PLATFORM.get_step(name), call="", template=code)
    )


@pytest.mark.parametrize("name", [name for name, gate in SDK_GATES.items() if not gate.definition.is_unitary])
def test_channel_matches_default_mixed(sdk_processes, name):
    value_count = len(SDK_GATES[name].definition.sample_data(Random(0), (2,)))
    program = Program(1, (ROTATIONS[0], Operation(name, (0,), data=(0.3, 0.1)[:value_count])))
    assert run_steps(sdk_processes, program, "default.mixed density_matrix").verdict is None


@pytest.mark.parametrize("labels", ["range", "reversed", "names", "mixed"])
@pytest.mark.parametrize("operator", ["==", "<", "^", "&"])
def test_condition_is_built_imported_and_sampled(sdk_processes, labels, operator):
    condition = Compute(operator, (Read(REGISTER.bits[:2]), 2))
    branches = If(condition, (Operation("x", (2,)),), (Operation("h", (2,)),))
    body = (*ROTATIONS, Measure((1, 0), REGISTER.bits[:2]), branches, Measure((2,), REGISTER.bits[2:]))
    assert (
        run_steps(
            sdk_processes, Program(3, body, (REGISTER,)), "execute", labels=labels, shots=4000, seed=1
        ).verdict
        is None
    )


def test_build_removes_unwritten_bits(sdk_processes):
    execution = run_steps(
        sdk_processes,
        Program(3, (*ROTATIONS, Measure((2, 0), (REGISTER.bits[0], REGISTER.bits[2]))), (REGISTER,)),
    )
    assert execution.verdict is None
    assert len(execution.call_results[0].output_program.bits) == 2


@pytest.mark.parametrize(
    "node",
    [
        Operation("rx", (0,), (7.0,), (Modifier("power", exponent=0.5),)),
        Operation("prepare", (0,), data=(0.6, 0.8)),
        If(Read(REGISTER.bits[:1]), (Measure((1,), REGISTER.bits[1:2]),)),
    ],
    ids=["an ambiguous root", "a late preparation", "a conditional measurement"],
)
def test_build_skips_undefined_programs(sdk_processes, node):
    program = Program(3, (*ROTATIONS, Measure((0,), REGISTER.bits[:1]), node), (REGISTER,))
    assert isinstance(run_steps(sdk_processes, program).verdict, Skip)


def test_graph_is_disabled_after_an_error(sdk_processes):
    call = make_default_call(PLATFORM, "decompose-by-graph")
    invocation = make_invocation(PLATFORM, call.step, Program(1, ()), call.options)
    process, timeout_seconds = sdk_processes["pennylane"], sdk_processes.timeout_seconds
    build_source = "import pennylane as qml\nwires = [0]\ncircuit = qml.tape.QuantumScript([qml.H(0), None])"
    assert not process.run(Request(build_source, reset_namespace=True), timeout_seconds).error
    assert process.run(Request(invocation), timeout_seconds).error.frames
    assert not process.run(Request("assert not qml.decomposition.enabled_graph()"), timeout_seconds).error


def test_unresolved_work_wire_is_an_sdk_failure(sdk_processes, monkeypatch):
    code = (
        "from qcross.platforms.pennylane.runtime.compilers import resolve_work_wires\n"
        "allocation = qml.ops.Controlled(qml.allocation.Allocate.from_num_wires(1), 0)\n"
        "circuit, wires = resolve_work_wires(circuit.copy(operations=[allocation]), wires)"
    )
    patch_step(monkeypatch, "rules", code)
    assert run_steps(sdk_processes, Program(1, ROTATIONS[:1]), "rules").failure.error.type == "WireError"


def test_transpile_is_checked_with_its_layout(sdk_processes, monkeypatch):
    program = Program(3, (*ROTATIONS, Operation("cx", (0, 2))))
    execution = run_steps(sdk_processes, program, "transpile")
    assert execution.verdict is None
    assert execution.call_results[-1].layout.final == (0, 2, 1)
    patch_step(monkeypatch, "transpile", execution.call_results[-1].source + "\nfinal_layout = [0, 1, 2]")
    assert run_steps(sdk_processes, program, "transpile").failure.kind is FailureKind.WRONG_RESULT


def test_unrouted_gate_violates_the_postcondition(sdk_processes, monkeypatch):
    patch_step(monkeypatch, "transpile", "final_layout = [0, 1, 2]")
    failure = run_steps(sdk_processes, Program(3, (Operation("cx", (0, 2)),)), "transpile").failure
    assert failure.kind is FailureKind.POSTCONDITION


def test_transpile_reproducer_matrix_applies_the_layout(sdk_processes):
    program = Program(3, (*ROTATIONS, Operation("cx", (0, 2))))
    sources = [result.source for result in run_steps(sdk_processes, program, "transpile").call_results]
    namespace = {}
    exec(assemble_script([*sources, render_matrix_source(PLATFORM, program, "actual", 3, True)]), namespace)
    assert namespace["actual"] == pytest.approx(reference.unitary(program))


@pytest.mark.parametrize(("step", "has_phase"), [("to_openqasm", False), ("to_openqasm-with-phases", True)])
def test_only_the_phase_step_exports_gphase(step, has_phase):
    program = Program(1, (Operation("h", (0,)), Operation("gphase", (), (1.0,))))
    sources = [make_default_call(PLATFORM, name).render_source(program) for name in ("make_qscript", step)]
    namespace = {}
    exec(assemble_script(sources), namespace)
    assert "h q[0];" in namespace["text"]
    assert "measure" not in namespace["text"]
    assert ("gphase" in namespace["text"]) == has_phase


def test_non_list_decomposition_is_an_sdk_failure(sdk_processes, monkeypatch):
    program = Program(1, (Operation("h", (0,)),))
    source = run_steps(sdk_processes, program, "decomposition").call_results[-1].source
    patch_step(monkeypatch, "decomposition", source.replace("op.decomposition()", "op"))
    assert run_steps(sdk_processes, program, "decomposition").failure.error.type == "TypeError"


def test_simplified_sum_of_interleaved_products_is_imported(sdk_processes):
    cubed_swap = Operation("swap", (2, 1), modifiers=(Modifier("power", exponent=3),))
    execution = run_steps(
        sdk_processes, Program(3, (Operation("cx", (0, 1)), cubed_swap)), "simplify-product"
    )
    assert execution.verdict is None
    assert "style:sum" in execution.call_results[-1].output_program.features


def test_qasm3_writers_exclude_aliases():
    writers = [step for step in PLATFORM.steps if step.name.startswith("our OpenQASM 3")]
    assert writers
    assert all(len(step.options.get("aliases", ())) < 2 for step in writers)


def test_only_diagonalization_expects_commutation_errors():
    def expects_error(step):
        return any(
            error.matches("ValueError", "They do not commute")
            for error in PLATFORM.get_step(step).expected_errors
        )

    assert expects_error("diagonalize_measurements")
    assert not expects_error("split_non_commuting")

import numpy as np
import pytest
from support import find_matching_bugs

from bloqs import GATES
from qcross import reference
from qcross.cases import plugins
from qcross.oracles.exact import reverse_qubits
from qcross.platforms import Reader, Writer
from qcross.platforms.invocations import render_matrix_source
from qcross.platforms.pyquil.gates import NATIVE_GATES
from qcross.platforms.pyquil.steps import library
from qcross.program import INVERSE, Block, Formula, Operation, Program, Symbol, make_control
from qcross.program.editing import measure_all
from qcross.program.gates import GATE_DEFINITIONS
from qcross.runtime.protocol import Request

PLATFORM = plugins.load_platforms()["pyquil"]
BUILD_OPTIONS = [{}, {"defgate": True}, {"defgate": True, "parametric": True}]
ALWAYS_FAILING_STEPS = (
    "PyQVM(memory_map)",
    "PyQVM(MOVE)",
    "Program.calibrate(MEASURE)",
)  # Fails in every release.
ENTANGLING_GATES = (Operation("h", (0,)), Operation("ry", (2,), (0.7,)), Operation("cx", (0, 1)))


def make_gate_program(name):
    """Return the gate on descending qubits, between rotations that make its effect measurable."""
    qubit_count, num_params = GATE_DEFINITIONS[name].num_qubits, GATE_DEFINITIONS[name].num_params
    rotations = tuple(Operation("u", (qubit,), (1.0 + qubit, 0.4, 0.9)) for qubit in range(qubit_count))
    gate = Operation(name, tuple(range(qubit_count))[::-1], tuple(0.5 + index for index in range(num_params)))
    return Program(qubit_count, (*rotations, gate, *rotations))


@pytest.mark.parametrize("build_options", BUILD_OPTIONS)
@pytest.mark.parametrize("name", GATES)
def test_default_sampler_runs_every_gate(step_runner, name, build_options):
    assert (
        step_runner(measure_all(make_gate_program(name)), PLATFORM.sampler, **build_options).verdict is None
    )


@pytest.mark.parametrize("name", sorted(NATIVE_GATES.keys() - {"piswap", "sqisw", "barenco"}))
def test_native_gate_matches_program_unitary(step_runner, name):
    assert step_runner(make_gate_program(name), "program_unitary").verdict is None


@pytest.mark.parametrize("name", ["piswap", "sqisw", "barenco"])
def test_unsimulated_gate_is_unitary(name):
    matrix = reference.unitary(make_gate_program(name))
    np.testing.assert_allclose(matrix @ matrix.conj().T, np.eye(4), atol=1e-12)


@pytest.mark.parametrize("build_options", BUILD_OPTIONS)
def test_default_sampler_applies_modifiers(step_runner, build_options):
    body = (
        Operation("sx", (0,)),
        Operation("crx", (0, 1), (1.1,)),
        Operation("t", (2, 1), (), (make_control(1),)),
    )
    block = Block(body, (0, 1, 2))
    program = measure_all(Program(3, (Operation("x", (2,)), block, Block(body, (0, 1, 2), (), (INVERSE,)))))
    execution = step_runner(program, PLATFORM.sampler, **build_options)
    assert execution.call_results[-1].value == {"001": 256}


@pytest.mark.parametrize("build_options", BUILD_OPTIONS)
def test_matrix_source_computes_unitary(step_runner, sdk_processes, build_options):
    angle = Formula("tan", (Symbol("theta", 0.4),))
    program = Program(
        3, (*ENTANGLING_GATES, Operation("rzx", (2, 0), (angle,), (INVERSE,)), Operation("sx", (1,)))
    )
    (build_result,) = step_runner(program, **build_options).call_results
    code = render_matrix_source(PLATFORM, build_result.output_program, "result", 3, has_layout=False)
    shape, gate_data = (
        sdk_processes["pyquil"]
        .run(Request(code, "result", reset_namespace=False), sdk_processes.timeout_seconds)
        .value
    )
    expected = reference.unitary(reverse_qubits(program))
    np.testing.assert_allclose(np.frombuffer(gate_data, dtype=complex).reshape(shape), expected, atol=1e-12)


def supports_simple_program(step):
    is_simple = step.requires <= {"measure", "symbol", "formula"} and step not in library.STEPS
    return (
        is_simple
        and not step.service
        and not isinstance(step, Reader)
        and step.name not in ALWAYS_FAILING_STEPS
    )


@pytest.mark.parametrize(
    "step", [step for step in PLATFORM.steps if supports_simple_program(step)], ids=lambda step: step.name
)
def test_step_passes_on_simple_program(step_runner, step):
    angle = Symbol("theta", 0.3) * 2.0 if step.requires & {"symbol", "formula"} else 0.6
    program = Program(3, (*ENTANGLING_GATES, Operation("rx", (1,), (angle,))))
    names = [step.name, "Program.parse"] if isinstance(step, Writer) else [step.name]
    execution = step_runner(measure_all(program) if "measure" in step.requires else program, *names)
    assert execution.verdict is None
    assert execution.call_results[-1].call.step_name == names[-1]


@pytest.mark.parametrize("step", library.STEPS, ids=lambda step: step.name)
def test_pauli_step_detects_faulty_constructor(step_runner, sdk_processes, step):
    def run_code(code):
        assert (
            not sdk_processes["pyquil"]
            .run(Request(code, reset_namespace=True), sdk_processes.timeout_seconds)
            .error
        )

    program = Program(2, (Operation("x", (0,)), Operation("y", (1,)), Operation("z", (0,))))
    assert step_runner(program, step.name).verdict is None
    run_code(
        "import pyquil.paulis, unittest.mock\n"
        "unittest.mock.patch('pyquil.paulis.sY', lambda qubit: pyquil.paulis.sX(qubit)).start()"
    )
    try:
        assert step_runner(program, step.name).failure
    finally:
        run_code("import unittest.mock\nunittest.mock.patch.stopall()")


def test_build_keeps_idle_last_qubit(step_runner):
    assert step_runner(Program(3, (Operation("h", (0,)),))).call_results[0].output_program.num_qubits == 3


def test_power_in_exponent_fails_as_a_known_bug(step_runner):
    theta = Symbol("theta", 1.2)
    power = Formula("**", (theta, 2.0))
    nested_power, square = (
        Program(1, (Operation("rx", (0,), (Formula("**", operands),)),))
        for operands in ((theta, power), (power, 2.0))
    )
    assert step_runner(nested_power).failure
    assert find_matching_bugs(PLATFORM, "Program", nested_power) == ["38c1921"]
    assert step_runner(square).verdict is None

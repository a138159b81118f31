"""Tests that every step runs, and that the steps cover the exports of `cirq.transformers`."""

import inspect
import re

import cirq
import numpy as np
import pytest

from qcross import reference
from qcross.cases import TestInput
from qcross.cases.call_sequence import make_default_call
from qcross.execution.executor import execute_input
from qcross.oracles.verdicts import FailureKind
from qcross.platforms import Reader, Writer
from qcross.platforms.cirq import PLATFORM
from qcross.platforms.invocations import render_matrix_source, to_source
from qcross.platforms.scripts import assemble_script
from qcross.program import Block, If, Measure, Operation, Program, Read, Register, Symbol
from qcross.program.editing import measure_all

H, S, X, CX = Operation("h", (0,)), Operation("s", (0,)), Operation("x", (0,)), Operation("cx", (0, 1))
RY = Operation("ry", (1,), (0.7,))
SYMBOLIC_GATE = Operation("cp", (0, 1), (Symbol("t", 0.3),))
UNITARIES = [
    Program(2, (H, RY, CX, S)),
    Program(2, (H, CX, S)),
    Program(2, (X, CX)),
    Program(2, (H, RY, SYMBOLIC_GATE)),
    Program(1, (H, S)),
    Program(3, (H, CX, Operation("ccx", (0, 1, 2)), RY)),
    Program(2, (H, Block((CX, S), (0, 1)))),
    Program(1, (X,)),
]
KEY = Register("c", 1, "key")
READOUT_PROGRAM = Program(1, (H, Measure((0,), KEY.bits, invert=(0,))), (KEY,))
FEEDBACK_PROGRAM = Program(1, (H, Measure((0,), KEY.bits), If(Read(KEY.bits), (X,))), (KEY,))
PROGRAMS = [*UNITARIES, *map(measure_all, UNITARIES), READOUT_PROGRAM, FEEDBACK_PROGRAM]
STEPS = [step for step in PLATFORM.steps if not isinstance(step, Reader)]

# The exports of `cirq.transformers` that no step calls.
EXCLUSION_REASONS = {
    "An abstract base, a type or a part of the transformer API.": """
        AbstractInitialMapper CompilationTargetGateset TwoQubitCompilationTargetGateset TRANSFORMER LogLevel
        TransformerLogger transformer create_transformer_with_kwargs ConstantGauge Gauge GaugeSelector
        GaugeTransformer MultiMomentGaugeTransformer TwoQubitGateSymbolizer
    """,
    "RouteCQC calls it.": "LineInitialMapper MappingManager",
    "It returns no circuit.": "compute_cphase_exponents_for_fsim_decomposition is_negligible_turn",
    "It renders a circuit, and adds a gate that only a diagram can show.": "routed_circuit_with_mapping",
    "It approximates by design, to an infidelity that the caller chooses.": """
        two_qubit_gate_product_tabulation TwoQubitGateTabulation TwoQubitGateTabulationResult
        two_qubit_gate_numerical_compilation TwoQubitNumericalCompiler TwoQubitNumericalCompilationResult
    """,
    "It changes the circuit's meaning at random, by design.": "RandomizedMeasurements",
    "It drops gates for free symbols. merge_single_qubit_gates_to_phxz_symbolized calls it.": """
        symbolize_single_qubit_gates_by_indexed_tags SymbolizeTag
    """,
}

EXCLUSIONS = {name: reason for reason, names in EXCLUSION_REASONS.items() for name in names.split()}


def make_call(name, **options):
    return make_default_call(PLATFORM, name, {"shots": 40, "seed": 1, **options})


def find_supported_program(step):
    return next(
        program for program in PROGRAMS if not step.get_skip_reason(program, make_call(step.name).options)
    )


@pytest.mark.parametrize("step", STEPS, ids=lambda step: step.name)
def test_step_passes_on_simple_program(sdk_processes, step):
    readers = [
        reader.name
        for reader in PLATFORM.steps
        if isinstance(reader, Reader) and isinstance(step, Writer) and reader.format == step.format
    ]
    execution = execute_input(
        TestInput(find_supported_program(step), tuple(map(make_call, ("Circuit", step.name, *readers)))),
        sdk_processes,
    )
    # A global-phase error in the Shannon decomposition is a finding for a campaign, not a test failure.
    assert execution.verdict is None or execution.verdict.kind is FailureKind.PHASE
    assert execution.call_results[1].call.step is step


@pytest.mark.parametrize(
    "step",
    [step for step in (PLATFORM.build, *STEPS) if getattr(step, "postconditions", None)],
    ids=lambda step: step.name,
)
def test_inlined_postconditions_hold(step):
    program = (
        find_supported_program(step) if step in STEPS else Program(2, (Block((SYMBOLIC_GATE,), (0, 1)),))
    )
    calls, namespace = [make_call("Circuit"), make_call(step.name)], {}
    [function] = step.postconditions.values()
    *setup, condition = to_source(calls[1].make_code(program, function)).split("\n")
    fragments = [*(call.render_source(program) for call in calls), "\n".join(setup), f"result = {condition}"]
    exec(assemble_script(fragments), namespace)
    assert namespace["result"] is True


def test_transformers_are_called_or_excluded():
    modules = (cirq.transformers, cirq.transformers.gauge_compiling)
    exported_names = {
        name
        for module in modules
        for name, value in vars(module).items()
        if name[0] != "_" and not inspect.ismodule(value)
    }
    scripts = [
        make_call(
            step.name, **{name: choices[index] for name, choices in step.options.items()}
        ).render_source(find_supported_program(step))
        for step in STEPS
        for index in (0, -1)
        if not getattr(step, "is_builtin", False)
    ]
    called_names = set(re.findall(r"\.(\w+)", "\n".join(scripts)))
    assert exported_names - called_names == set(EXCLUSIONS)


@pytest.mark.parametrize("ancilla_count", [0, 1])
def test_matrix_source_undoes_layout(ancilla_count):
    program = Program(3, (H, CX, RY, Operation("cx", (2, 0)), Operation("cs", (1, 2))))
    fragments = [
        make_call("Circuit").render_source(program),
        make_call("RouteCQC", spare=ancilla_count).render_source(program),
    ]
    fragments.append(
        render_matrix_source(PLATFORM, Program(3 + ancilla_count, ()), "matrix", 3, has_layout=True)
    )
    namespace = {}
    exec(assemble_script(fragments), namespace)
    initial_layout, final_layout = namespace["layout"]
    assert initial_layout != final_layout
    assert np.allclose(namespace["matrix"], reference.unitary(program))


def test_repr_that_does_not_compile_is_sdk_failure(sdk_processes):
    key = Register("it's", 1, "key")
    program = Program(1, (Measure((0,), key.bits),), (key,))
    test_input = TestInput(program, (make_call("Circuit"), make_call("repr")))
    failure = execute_input(test_input, sdk_processes).failure
    assert (failure.kind, failure.error.type) == (FailureKind.CRASH, "SyntaxError")

"""Tests of `check_transform` without `gates`, where the inputs come from the campaign's generators."""

import math
from dataclasses import replace
from functools import partial

import cirq
import numpy as np
import pytest
import sympy

from qcross import Operation, Program
from qcross.program import Block, For, If, Measure, Register, Switch, Symbol, While, walk
from qcross.program.editing import edit_program
from qcross.program.instructions import get_qubits
from qcross.runtime.transforms.exceptions import describe_exception
from qcross.testing import BadInput, TransformFailed, check_transform, sdks
from qcross.testing.calls import LocalCaller
from qcross.testing.checker import CheckConfig, Outcome, TransformFailure
from qcross.testing.comparison import ComparisonOptions
from qcross.testing.watchdog import Watchdog


def get_failure_report(transform, **options):
    with pytest.raises(TransformFailed) as exc_info:
        check_transform(transform, **options)
    return exc_info.value.report


def is_plain_gate(node, name):
    return isinstance(node, Operation) and node.name == name and not node.modifiers


def cancel_hadamards(program: Program, is_ignored=lambda node: False):
    """Cancel adjacent H gates. It is correct unless `is_ignored` holds for a node between them."""
    nodes = []
    for node in program.operations:
        blockers = [i for i, other in enumerate(nodes) if get_qubits([other]) & get_qubits([node])]
        blockers = [index for index in blockers if not is_ignored(nodes[index])]
        if is_plain_gate(node, "h") and blockers and nodes[blockers[-1]] == node:
            del nodes[blockers[-1]]
        else:
            nodes.append(node)
    return replace(program, operations=nodes)


@pytest.mark.parametrize(
    ("is_ignored", "feature"),
    [
        (lambda node: isinstance(node, If), "if"),
        (lambda node: isinstance(node, For), "for"),
        (lambda node: isinstance(node, While), "while"),
        (lambda node: isinstance(node, Switch), "switch"),
        (lambda node: isinstance(node, Block), "block"),
        (lambda node: isinstance(node, Measure), "measure"),
        (lambda node: is_plain_gate(node, "reset"), "gate:reset"),
        (lambda node: isinstance(node, Operation) and len(node.qubits) == 3, "wide-gate"),
        (
            lambda node: isinstance(node, Operation) and "control" in [m.kind for m in node.modifiers],
            "control",
        ),
    ],
)
def test_pass_that_cancels_across_a_feature_fails(is_ignored, feature):
    counterexample = get_failure_report(partial(cancel_hadamards, is_ignored=is_ignored)).counterexample
    assert counterexample.kind == "wrong" and feature in counterexample.program.features
    assert counterexample.program.size <= 6


def test_correct_pass_is_tested_on_every_feature_family():
    report = check_transform(cancel_hadamards, samples=300)
    assert report.changed and report.tested + report.skipped == 300 and report.skipped < 5
    assert len(report.features) == 6 and all(report.features.values())
    assert "control flow" in str(report)


def drop_small_rotations(program: Program, is_small):
    def edit_node(node):
        return [] if is_plain_gate(node, "rx") and is_small(node.params[0]) else [node]

    return edit_program(program, edit_node)


def test_pass_that_assumes_numeric_angles_fails():
    report = get_failure_report(partial(drop_small_rotations, is_small=lambda angle: float(angle) == 0))
    assert report.counterexample.kind == "raised" and report.counterexample.program.size <= 2
    assert "raise NotImplementedError" in str(report)


def test_pass_that_drops_tiny_angles_fails():
    transform = partial(
        drop_small_rotations, is_small=lambda angle: isinstance(angle, float) and abs(angle) < 1e-4
    )
    counterexample = get_failure_report(transform).counterexample
    assert counterexample.kind == "wrong" and 1e-6 < counterexample.distance < 1e-4


def test_library_rounding_is_tolerated_unless_tol_is_explicit():
    transform = partial(drop_small_rotations, is_small=lambda angle: np.isclose(angle, math.tau))
    options = {"samples": 1, "corpus": [Program(1, [Operation("rx", [0], [math.tau + 4e-5])])]}
    assert check_transform(transform, **options).changed == 1
    assert get_failure_report(transform, tol=1e-6, **options).counterexample.kind == "wrong"


def test_only_outcomes_are_compared_after_final_measurement():
    def append_flip(program: Program):
        return replace(program, operations=(*program.operations, Operation("x", [0])))

    config = CheckConfig(append_flip, None, ComparisonOptions(), measure=False, timeout=30)
    check_program = partial(config.create_checker().check_program, is_generated=True)
    measure, registers = Measure((0,), (("c", 0),)), (Register("c", 1),)
    assert check_program(Program(2, [Operation("h", [1]), measure], registers)) is Outcome.CHANGED
    assert isinstance(check_program(Program(2, [measure, Operation("z", [0])], registers)), TransformFailure)


def test_refusal_is_counted_and_its_feature_is_reported_as_untested():
    def refuse_control_flow(program: Program):
        if any(isinstance(node, If | For | While | Switch) for node in walk(program.operations)):
            raise ValueError(f"Control flow is not supported (in {program.size} nodes).")
        return program

    report = check_transform(refuse_control_flow, samples=100)
    assert report.decline_reasons == {
        "ValueError: Control flow is not supported (in … nodes).": report.declined
    }
    assert report.declined and "control flow none" in str(report) and "is not supported" in str(report)


def raise_error(error):
    raise error


@pytest.mark.parametrize(
    ("function", "is_refusal"),
    [
        (lambda: raise_error(ValueError("cannot route a wide gate")), True),
        (lambda: raise_error(TypeError("expected a unitary gate")), True),
        (lambda: raise_error(AssertionError("symbols are not supported")), True),
        (lambda: raise_error(ValueError("found a mid-circuit measurement")), True),
        (lambda: raise_error(RuntimeError("lost track of a qubit")), False),
        (lambda: raise_error(AssertionError("must be sorted")), False),
        (lambda: {}["unsupported"], False),
        (lambda: None + 1, False),
        (lambda: divmod(*[None, 1]), False),
        (lambda: dict([(1, 2, 3)]), False),
        (lambda: float(sympy.Symbol("t")), False),
        (lambda: bool(sympy.Symbol("t") < 1), False),
    ],
)
def test_only_deliberate_exceptions_are_refusals(function, is_refusal):
    with pytest.raises(Exception) as exc_info:
        function()
    assert describe_exception(exc_info.value, sdks.get_sdk_index()).is_refusal == is_refusal


def test_inputs_are_seeded_and_match_the_options():
    def record_inputs(seed):
        inputs = []
        options = {"qubits": 2, "min_gates": 3, "max_gates": 6, "samples": 80, "seed": seed}
        check_transform(lambda program: inputs.append(program) or program, **options)
        return inputs

    inputs = record_inputs(1)
    assert inputs == record_inputs(1) != record_inputs(2)
    assert {program.num_qubits for program in inputs} == {2}
    gate_counts = {sum(isinstance(node, Operation) for node in walk(item.operations)) for item in inputs}
    assert gate_counts == {3, 4, 5, 6}


def test_corpus_circuit_is_checked_whole_and_reduced():
    def drop_wide_gates(program: Program):
        return edit_program(program, lambda node: [] if is_plain_gate(node, "c4x") else [node])

    corpus = [Program(6, [Operation("h", [5]), Operation("c4x", range(5)), Operation("t", [0])])]
    report = get_failure_report(drop_wide_gates, samples=20, corpus=corpus)
    assert [node.name for node in report.counterexample.program.operations] == ["c4x"]
    with pytest.raises(BadInput, match="cannot be combined"):
        check_transform(drop_wide_gates, corpus=corpus, gates="h")


def test_sdk_symbols_take_their_generated_values():
    caller = LocalCaller(lambda circuit: circuit, "cirq", Watchdog(30))
    call = caller.call_transform(Program(1, [Operation("rx", [0], [Symbol("t", 0.25)])]))
    assert caller.import_output(call.output).program.symbols == (Symbol("t", 0.25),)


def test_sdk_bug_is_skipped_but_a_transform_bug_is_not():
    """`MatrixGate._phase_by_` raises for a matrix of integers, which `eject_z` reaches."""

    def eject_and_drop_resets(circuit: cirq.Circuit):
        operations = cirq.eject_z(circuit).all_operations()
        return cirq.Circuit(operation for operation in operations if operation.gate != cirq.ResetChannel())

    config = CheckConfig(eject_and_drop_resets, None, ComparisonOptions(), measure=False, timeout=30)
    checker = config.create_checker()
    try:
        program = Program(1, [Operation("t", [0]), Operation("unitary", [0], data=(0j, 1 + 0j, 1 + 0j, 0j))])
        assert "Cirq's own eject_z" in checker.check_program(program, is_generated=True).reason
        assert checker.check_program(Program(1, [Operation("reset", [0])]), is_generated=True).kind == "wrong"
    finally:
        checker.close()

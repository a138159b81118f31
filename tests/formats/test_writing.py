import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from qcross import reference
from qcross.cases import ProgramConstraints, TestInput, plugins
from qcross.cases.call_sequence import make_default_call
from qcross.cases.pipelines import list_pipelines
from qcross.execution.executor import execute_input
from qcross.formats import READERS
from qcross.formats.writing import QASM2, QASM3
from qcross.formats.writing.options import DEFAULT_VARIANT
from qcross.oracles.verdicts import FailureKind
from qcross.platforms.reference_writer import ReferenceWriter, make_reference_writer
from qcross.program import If, Measure, Operation, Program, Read, Register
from qcross.triage.localization import check_writer_output

FEATURES = """
    wide-gate symbol formula measure mid-measure partial-measure unwritten-bit rewritten-bit inner-measure
    qubit-registers odd-name channel block nested empty-body control open-control multi-control inverse power
    stacked-modifiers if else wide-read for loop-index while jump break continue
"""
PIPELINES = {
    pipeline.name: pipeline
    for pipeline in list_pipelines(plugins.load_relations()["text-import"], ["qiskit", "cirq", "pyquil"])
    if isinstance(pipeline.step_refs[0].step, ReferenceWriter)
}
QUIL_WRITER = plugins.load_platforms()["pyquil"].get_step("our Quil")
PYQUIL_UNSUPPORTED_VARIANTS = {
    ("signs", "double"),
    ("unary_plus", "leading"),
    ("unary_plus", "factor"),
    ("powers", "tower"),
    ("spacing", "tabs"),
    ("spacing", "wide"),
    ("inner_comments", "everywhere"),
}
"""Valid Quil variants that PyQuil's parser is not required to accept."""


def get_variants(writer):
    return [
        (option, variant)
        for option, choices in writer.options.items()
        for variant in dict.fromkeys(choices)
        if variant != DEFAULT_VARIANT
    ]


def generate_cases(writer, constraints, variants, round_count):
    """Yield (program, options) for each of `variants`, such that the variant changes the text."""
    rng = Random(writer.name)
    for option, variant in variants * round_count:
        for _ in range(3000):
            options = (
                dict.fromkeys(writer.options, DEFAULT_VARIANT)
                | dict(rng.sample(variants, 5))
                | {option: variant}
            )
            program = plugins.load_generators()["swarm"].generate_program(rng, constraints)
            default_options = options | {option: DEFAULT_VARIANT}
            is_writable = program and not (
                writer.get_skip_reason(program, options) or writer.get_skip_reason(program, default_options)
            )
            if is_writable and writer.write_text(program, options) != writer.write_text(
                program, default_options
            ):
                yield program, options
                break
        else:
            pytest.fail(f"{option}={variant} never changes the text")


@pytest.mark.parametrize(("language", "round_count"), [(QASM2, 10), (QASM3, 2)], ids=["qasm2", "qasm3"])
def test_qasm_writer_round_trips_every_variant(language, round_count):
    writer = make_reference_writer(language)
    constraints = ProgramConstraints(writer.gates.union(FEATURES.split()) - writer.rejects, max_qubits=4)
    for program, options in generate_cases(writer, constraints, get_variants(writer), round_count):
        text = writer.write_text(program, options)
        actual = READERS[writer.format](text, {symbol.name: symbol.value for symbol in program.symbols})
        with suppress(reference.Intractable):
            assert reference.difference(program, actual).distance < 1e-9, text


def run_import(pipeline, program, options, sdk_processes):
    platform, (writer, reader) = pipeline.platform, (step_ref.step.name for step_ref in pipeline.step_refs)
    calls = make_default_call(platform, platform.build.name), make_default_call(platform, writer, options)
    return execute_input(TestInput(program, (*calls, make_default_call(platform, reader))), sdk_processes)


def test_quil_writer_round_trips_through_pyquil(sdk_processes):
    (pipeline,) = (pipeline for pipeline in PIPELINES.values() if pipeline.step_refs[0].step is QUIL_WRITER)
    variants = [
        variant for variant in get_variants(QUIL_WRITER) if variant not in PYQUIL_UNSUPPORTED_VARIANTS
    ]
    checked_count = 0
    for program, options in generate_cases(QUIL_WRITER, pipeline.constraints, variants, round_count=5):
        execution = run_import(pipeline, program, options, sdk_processes)
        if len(execution.call_results) == 3:
            assert execution.failure is None, execution.call_results[1].value
            checked_count += 1
    assert checked_count > 4 * len(variants)


@pytest.mark.parametrize(
    ("text", "expected_kind"),
    [("RX(0.5) 0", None), ("RX(-0.5) 0", FailureKind.WRONG_RESULT), ("RX(0.5)", FailureKind.INVALID_OUTPUT)],
)
def test_triage_classifies_exported_quil(sdk_processes, text, expected_kind):
    names = "Program", "Program.out", "Program.parse"
    calls = tuple(make_default_call(plugins.load_platforms()["pyquil"], name) for name in names)
    execution = execute_input(TestInput(Program(1, [Operation("rx", [0], [0.5])]), calls), sdk_processes)
    build_result, writer, reader = execution.call_results
    failure = check_writer_output(
        replace(execution, call_results=(build_result, replace(writer, value=text), reader))
    )
    assert failure is False if expected_kind is None else failure.kind is expected_kind


def test_quil_writer_round_trips_every_variant():
    (pipeline,) = (pipeline for pipeline in PIPELINES.values() if pipeline.step_refs[0].step is QUIL_WRITER)
    compared_count, variants = 0, get_variants(QUIL_WRITER)
    for program, options in generate_cases(QUIL_WRITER, pipeline.constraints, variants, round_count=2):
        text = QUIL_WRITER.write_text(program, options)
        actual = READERS["quil"](text, {symbol.name: symbol.value for symbol in program.symbols})
        # Quil has no idle qubits, and orders its regions by name.
        assert set(actual.registers) == set(program.registers), text
        actual = Program(program.num_qubits, actual.operations, program.registers)
        with suppress(reference.Intractable):
            assert reference.difference(program, actual).distance < 1e-9, text
            compared_count += 1
    assert compared_count > 1.5 * len(variants)


@pytest.mark.parametrize("name", PIPELINES)
def test_sdk_importer_accepts_default_syntax(name, sdk_processes):
    gates = [Operation("h", [0]), Operation("cx", [0, 1]), Operation("ry", [1], [-0.3])]
    program = Program(2, [*gates, Measure((1,), (("c", 0),))], (Register("c", 1),))
    execution = run_import(PIPELINES[name], program, {}, sdk_processes)
    assert (execution.verdict, len(execution.call_results)) == (None, 3)
    assert execution.call_results[1].source.startswith('text = """')


def test_qasm3_writer_compensates_controlled_u_phase():
    program = Program(2, [Operation("cu3", [1, 0], [1.0, 2.0, 3.0])])
    assert make_reference_writer(QASM3).write_text(program, {"controlled_u": "u"}).splitlines()[-2:] == [
        "ctrl @ U(1.0, 2.0, 3.0) q[1], q[0];",
        "ctrl @ gphase(-0.5) q[1];",
    ]


def test_writer_skips_unsupported_programs():
    bit = ("c", 0)
    branch = If(Read((bit,)), (Measure((0,), (bit,)), Operation("x", [0])))
    writer = make_reference_writer(QASM2)
    assert "condition" in writer.get_skip_reason(Program(1, [branch], (Register("c", 1),)), {})
    assert "identifier is invalid" in writer.get_skip_reason(Program(1, [], (Register("C", 1),)), {})
    assert make_reference_writer(QASM3).get_skip_reason(Program(1, [branch], (Register("c", 1),)), {}) is None


def test_docs_list_every_writer_option():
    page = (Path(__file__).parents[2] / "docs" / "formats.md").read_text()
    option_cells = "\n".join(re.findall(r"(?m)^\| `.*?\|", page))
    assert [
        name
        for name in {*QASM2.options, *QASM3.options, *QUIL_WRITER.options}
        if f"`{name}`" not in option_cells
    ] == []

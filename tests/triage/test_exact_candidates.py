"""Tests that a reproducer compares every input on which a state preparation is defined."""

from dataclasses import replace

from qcross.cases import TestInput, plugins
from qcross.cases.call_sequence import make_default_call
from qcross.execution.executor import execute_input
from qcross.platforms import Transform
from qcross.program import Operation, Program
from qcross.records.findings import Origin
from qcross.triage.confirmation import ScriptRunner
from qcross.triage.triager import Triager


def append_phase_flip(program, _options):
    """With a preparation on qubit 0 of two, the expected program differs only if qubit 1 starts at one."""
    is_triggered = program.num_qubits == 2 and [node.qubits for node in program.operations] == [(0,)]
    return replace(program, operations=(*program.operations, *[Operation("cz", (1, 0))] * is_triggered))


def test_reproducer_covers_unprepared_qubits(sdk_processes, monkeypatch):
    faulty_step = Transform(
        "planted",
        template="pass",
        get_expected_program=append_phase_flip,
        requires=frozenset({"gate:prepare"}),
    )
    platform = plugins.load_platforms()["pennylane"]
    platform = replace(platform, steps=(*platform.steps, faulty_step))
    monkeypatch.setitem(plugins.load_platforms(), "pennylane", platform)
    program = Program(2, [Operation("prepare", [0], data=(0.6 + 0j, 0.8 + 0j))])
    test_input = TestInput(
        program,
        (make_default_call(platform, platform.build.name), make_default_call(platform, faulty_step.name)),
    )
    with ScriptRunner() as script_runner:
        finding = (
            Triager(sdk_processes, script_runner)
            .triage_failure(execute_input(test_input, sdk_processes), Origin(0, 0, (), test_input))
            .finding
        )
    assert (finding.component, finding.unconfirmed_reason) == ("planted", "")
    assert "[:, [0, 1]]" in finding.script

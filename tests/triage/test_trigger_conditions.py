"""Gate substitution, on a step that is declared to delete some gates but returns its input."""

from dataclasses import replace
from unittest.mock import patch

import pytest
from triage.helpers import execute_steps

from qcross.cases import plugins
from qcross.platforms import Transform
from qcross.platforms.known_bugs import compute_id
from qcross.program import Operation
from qcross.records.findings import Origin
from qcross.triage.catalog import CatalogMatcher
from qcross.triage.confirmation import ScriptRun, ScriptRunner
from qcross.triage.triager import Triager
from qcross.triage.trigger_conditions import CANDIDATE_GATES, generalize_gates
from qcross.triage.variant_runner import VariantRunner

PARAMETERIZED_GATES = {gate.name for gate in CANDIDATE_GATES if gate.params}


@pytest.fixture(name="faulty_step_executor")
def provide_faulty_step_executor(sdk_processes, monkeypatch):
    def execute_faulty_step(faulty_gates, operation):
        def drop_faulty_gates(program, _options):
            operations = tuple(node for node in program.operations if node.name not in faulty_gates)
            return replace(program, operations=operations)

        step = Transform("planted", template="pass", get_expected_program=drop_faulty_gates)
        platform = plugins.load_platforms()["qiskit"]
        monkeypatch.setitem(
            plugins.load_platforms(), "qiskit", replace(platform, steps=(*platform.steps, step))
        )
        return execute_steps(sdk_processes, [operation], "qiskit/planted")

    return execute_faulty_step


@pytest.mark.parametrize(
    ("faulty_gates", "operation"),
    [
        ({"csdg"}, Operation("csdg", (0, 1))),
        ({"h", "s", "sx"}, Operation("sx", (0,))),
        (PARAMETERIZED_GATES, Operation("rz", (0,), (1.0,))),
    ],
    ids=["one gate", "no representative gate", "several arities"],
)
def test_sampled_substitution_equals_exhaustive_with_half_the_runs(
    sdk_processes, faulty_step_executor, faulty_gates, operation
):
    execution = faulty_step_executor(faulty_gates, operation)
    runner, run_counts = VariantRunner(sdk_processes, execution.failure.kind), []
    for is_exhaustive in (False, True):
        with patch.object(runner, "run", wraps=runner.run) as run:
            _, [(_, substitutes)] = generalize_gates(execution, runner, is_exhaustive=is_exhaustive)
        assert substitutes == faulty_gates
        run_counts.append(run.call_count)
    assert run_counts[0] <= run_counts[1] / 2


def test_triager_substitutes_every_gate_if_catalog_entry_stops_matching(
    sdk_processes, faulty_step_executor, monkeypatch
):
    def find_bug_id(_matcher, execution, _location, _runner):
        return "1234567" if "gate:sx" in execution.test_input.program.features else None

    monkeypatch.setattr(CatalogMatcher, "find_bug_id", find_bug_id)
    monkeypatch.setattr(ScriptRunner, "run", lambda *_: ScriptRun("AssertionError", ""))
    # Without `cx` and `iswap`, sampled substitution would skip the other two-qubit gates.
    faulty_gates = {gate.name for gate in CANDIDATE_GATES if not gate.params} - {"id", "cx", "iswap"}
    execution = faulty_step_executor(faulty_gates, Operation("sx", (0,)))
    origin = Origin(0, 0, (), execution.test_input)
    result = Triager(sdk_processes, ScriptRunner()).triage_failure(execution, origin)
    assert result.id == compute_id("qiskit", "planted", "wrong result")
    assert result.trigger.needs == (frozenset(f"gate:{name}" for name in faulty_gates),)

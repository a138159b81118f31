from unittest.mock import Mock

import pytest
from triage.helpers import execute_steps, list_gates, list_steps

from qcross.cases import plugins
from qcross.cases.call_sequence import make_default_call
from qcross.oracles.verdicts import Failure, FailureKind
from qcross.program import Operation, Program, Symbol
from qcross.runtime.protocol import Frame, SdkError
from qcross.triage.isolation import isolate_failure, trace_to_base_step
from qcross.triage.variant_runner import VariantRunner

pytestmark = pytest.mark.xdist_group("faulty_processes")

H, ISWAP, CY = Operation("h", (0,)), Operation("iswap", (0, 1)), Operation("cy", (0, 1))
CRX, RYY = Operation("crx", (0, 1), (1.0,)), Operation("ryy", (0, 1), (1.0,))
CSWAP, CCX = Operation("cswap", (0, 1, 2)), Operation("ccx", (0, 1, 2))


@pytest.fixture(name="isolator")
def provide_isolator(faulty_processes):
    def isolate_steps(operations, *step_names, run_stage=isolate_failure, **options):
        execution = execute_steps(faulty_processes, operations, *step_names, **options)
        isolated_execution = run_stage(execution, VariantRunner(faulty_processes, execution.failure.kind))
        assert isolated_execution.failure
        return isolated_execution

    return isolate_steps


def test_isolation_rebuilds_input_of_failing_call(isolator):
    isolated_execution = isolator([H, H, ISWAP], "qiskit/InverseCancellation", "qiskit/qpy")
    assert (list_steps(isolated_execution), list_gates(isolated_execution)) == (["qiskit/qpy"], ["iswap"])


def test_isolation_keeps_required_preceding_call(isolator):
    assert list_steps(isolator([H], "qiskit/transpile", "qiskit/qpy")) == ["qiskit/transpile", "qiskit/qpy"]


def test_isolation_replaces_pipeline_by_faulty_pass(isolator):
    assert list_steps(isolator([H, RYY], "qiskit/transpile", level=1)) == ["qiskit/InverseCancellation"]


def test_isolation_uses_native_reader_for_faulty_writer(isolator):
    isolated_execution = isolator([CRX], "qiskit/qasm2.dumps", "cirq/circuit_from_qasm")
    assert list_steps(isolated_execution) == ["qiskit/qasm2.dumps", "qiskit/qasm2.loads"]


def test_isolation_keeps_faulty_reader(isolator):
    step_names = ["cirq/to_qasm-3", "qiskit/qasm3.loads"]
    assert list_steps(isolator([CY], *step_names)) == step_names


@pytest.mark.parametrize(
    ("operation", "step_name", "expected_step"),
    [(CSWAP, "cirq/expand_composite", "cirq/decompose_once"), (CCX, "cirq/eject_z", "cirq/eject_z")],
)
def test_trace_to_base_step_moves_only_to_faulty_step(isolator, operation, step_name, expected_step):
    assert list_steps(isolator([operation], step_name, run_stage=trace_to_base_step)) == [expected_step]


def make_crash(module):
    return Failure(FailureKind.CRASH, "", SdkError("QiskitError", "", (Frame(module, "function"),)))


@pytest.mark.parametrize(
    ("step_name", "failure", "expected_symbol_flags"),
    [
        ("aer-binding-and-sampling", Failure(FailureKind.WRONG_SAMPLES, ""), [False]),
        ("aer-statevector-branching", Failure(FailureKind.WRONG_SAMPLES, ""), [True]),
        ("aer-statevector-branching", make_crash("qiskit.result.result"), [True]),
        ("aer-statevector-branching", make_crash("qiskit.circuit"), []),
    ],
)
def test_specialized_sampler_is_compared_with_plain_sampler(step_name, failure, expected_symbol_flags):
    platform = plugins.load_platforms()["qiskit"]
    calls = [make_default_call(platform, name) for name in (platform.build.name, step_name)]
    program = Program(1, (Operation("rx", (0,), (Symbol("theta", 1.0),)),))
    result = Mock(call=calls[1], call_index=1, input_program=program)
    execution = Mock(failure=failure, checked_results=[result], test_input=Mock(calls=calls))
    runner = Mock(**{"run.return_value.failure": None})
    assert trace_to_base_step(execution, runner) is execution
    test_inputs = [call.args[0] for call in runner.run.call_args_list]
    plain_inputs = [
        item for item in test_inputs if item.calls[-1].step_name == "aer-statevector-with-options"
    ]
    assert ["symbol" in item.program.features for item in plain_inputs] == expected_symbol_flags

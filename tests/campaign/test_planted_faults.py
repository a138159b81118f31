"""Tests of each oracle, with faults injected into the SDKs."""

from contextlib import contextmanager
from random import Random

import pytest
from support import make_fault_environment

from qcross.campaign import self_test
from qcross.campaign.case_runner import check_case
from qcross.cases import Case, Run, TestInput, plugins
from qcross.cases.call_sequence import CallSequenceBuilder, make_default_call
from qcross.errors import BadInput, HarnessError
from qcross.execution.executor import execute_input
from qcross.execution.sdk_process import SdkProcessPool
from qcross.oracles.verdicts import FailureKind
from qcross.program import Measure, Operation, Program, Register
from qcross.program.editing import measure_all
from qcross.records.findings import Origin
from qcross.records.metrics import Metric
from qcross.runtime.protocol import Request
from qcross.triage.confirmation import ScriptRunner
from qcross.triage.triager import Triager


@pytest.fixture(name="faulty_pool_factory")
def provide_faulty_pool_factory(monkeypatch):
    @contextmanager
    def create_pool(*faults, **limits):
        for name, value in make_fault_environment(*faults).items():
            monkeypatch.setenv(name, value)
        with SdkProcessPool(**limits) as sdk_processes:
            yield sdk_processes

    return create_pool


def make_input(platform, program, *steps, **options):
    platform = plugins.load_platforms()[platform]
    return TestInput(
        program,
        (
            make_default_call(platform, platform.build.name),
            *(make_default_call(platform, step, options) for step in steps),
        ),
    )


def make_gate_program(name, qubit_count):
    return Program(qubit_count, [Operation(name, range(qubit_count))])


BELL_PROGRAM = measure_all(Program(2, [Operation("h", [0]), Operation("cx", [0, 1])]))


@pytest.mark.parametrize(
    ("fault", "failing_input", "expected_kind"),
    [
        (
            "qpy_drops_iswap",
            make_input("qiskit", make_gate_program("iswap", 2), "qpy"),
            FailureKind.WRONG_RESULT,
        ),
        (
            "transformer_raises_on_ccz",
            make_input("cirq", make_gate_program("ccz", 3), "drop_negligible_operations"),
            FailureKind.CRASH,
        ),
        (
            "pass_segfaults_on_dcx",
            make_input("qiskit", make_gate_program("dcx", 2), "transpile", level=2),
            FailureKind.CRASH,
        ),
        (
            "transformer_hangs_on_cswap",
            make_input("cirq", make_gate_program("cswap", 3), "eject_phased_paulis"),
            FailureKind.HANG,
        ),
        (
            "sampler_is_biased",
            make_input("cirq", BELL_PROGRAM, "DensityMatrixSimulator.run", shots=512, seed=1),
            FailureKind.WRONG_SAMPLES,
        ),
    ],
)
def test_injected_fault_is_detected_and_next_input_passes(
    sdk_processes, faulty_pool_factory, fault, failing_input, expected_kind
):
    assert execute_input(failing_input, sdk_processes).verdict is None
    with faulty_pool_factory(
        fault, timeout_seconds=2 if expected_kind is FailureKind.HANG else 120
    ) as faulty_pool:
        assert execute_input(failing_input, faulty_pool).failure.kind is expected_kind
        assert (
            execute_input(
                make_input(failing_input.calls[0].platform_name, BELL_PROGRAM),
                faulty_pool,
                timeout_seconds=120,
            ).verdict
            is None
        )


def test_deadlock_times_out_early_and_busy_loop_does_not(sdk_processes):
    deadlock = Request("import threading\nthreading.Event().wait()", reset_namespace=True, is_cpu_bound=True)
    assert sdk_processes["qiskit"].run(deadlock, timeout_seconds=3600).error.is_timeout
    busy_loop = "import time\nend = time.monotonic() + 3\nwhile time.monotonic() < end: pass"
    request = Request(busy_loop, reset_namespace=True, is_cpu_bound=True)
    assert sdk_processes["qiskit"].run(request, timeout_seconds=3600).error is None


def test_native_hang_times_out(sdk_processes):
    reply = sdk_processes["pyquil"].run(
        Request("import itertools\nsum(itertools.repeat(1))", reset_namespace=True), timeout_seconds=0.5
    )
    assert reply.error.is_timeout
    assert sdk_processes["pyquil"].run(
        Request("result = [2]", "result", reset_namespace=True), timeout_seconds=60
    ).value[0] == (1,)


def test_sdk_process_is_usable_after_panic_and_stdout_output(sdk_processes):
    code = 'print("noise" * 99999)\nfrom qiskit import qasm2\nqasm2.loads("qreg q[1]; U(0,0,0) q[" + "9" * 23 + "];")'
    assert (
        sdk_processes["qiskit"]
        .run(Request(code, reset_namespace=True), timeout_seconds=60)
        .error.frames[0]
        .package
        == "qiskit"
    )
    assert execute_input(make_input("qiskit", BELL_PROGRAM, "qpy"), sdk_processes).verdict is None


def test_memory_limit_raises_memory_error():
    with SdkProcessPool(memory_mb=2048) as limited_pool:
        reply = limited_pool["pyquil"].run(
            Request("np.ones(2**29)", reset_namespace=True), timeout_seconds=60
        )
    assert reply.error.type == "MemoryError"


def test_interpreter_without_sdk_is_reported(tmp_path):
    python = tmp_path / "python"
    python.write_text("#!/bin/sh\necho \"ModuleNotFoundError: No module named 'cirq'\" >&2; exit 1")
    python.chmod(0o755)
    with (
        SdkProcessPool({"cirq": str(python)}) as sdk_processes,
        pytest.raises(BadInput, match=r"Cirq failed to start.*No module"),
    ):
        execute_input(make_input("cirq", BELL_PROGRAM), sdk_processes)


@pytest.mark.parametrize(
    ("oracle", "passing_result"), [("check_circuit", None), ("compute_fit_p_value", 1.0)]
)
def test_self_test_fails_if_oracle_always_passes(sdk_processes, monkeypatch, oracle, passing_result):
    for platform in plugins.load_platforms().values():
        self_test.run_self_test(platform, sdk_processes)
    monkeypatch.setattr(self_test, oracle, lambda *_: passing_result)
    with pytest.raises(HarnessError, match="missed an injected fault"):
        self_test.run_self_test(plugins.load_platforms()["qiskit"], sdk_processes)


def make_sampled_run(platform, role, program, seed=0):
    builder = CallSequenceBuilder(plugins.load_platforms()[platform], program, Random(seed), shots=1024)
    builder.add_step(builder.platform.sampler)
    return Run(platform, role, (), (builder.build_input(),), ({bit: bit for bit in program.bits},))


def test_ks_test_compares_platform_pairs_in_same_bit_order(sdk_processes):
    program = measure_all(Program(3, [Operation("x", [0]), Operation("ry", [1], [1.0])]))
    runs = [
        make_sampled_run(name, role, program)
        for name in plugins.load_platforms()
        for role in ("source", "follow-up")
    ]
    metrics = check_case(Case(0, "", program, tuple(runs)), sdk_processes).metrics
    assert (metrics.get_value(Metric.KS_TESTS), metrics.get_value(Metric.KS_FLAGGED)) == (
        len(plugins.load_platforms()) ** 2,
        0,
    )


def test_ks_false_positive_is_cleared_by_resampling(sdk_processes):
    program = measure_all(Program(6, [Operation("h", [qubit]) for qubit in range(6)]))
    runs = [make_sampled_run("qiskit", "source", program, seed) for seed in range(16)]
    case_result = check_case(Case(0, "", program, tuple(runs)), sdk_processes)
    assert (
        case_result.metrics.get_value(Metric.KS_FLAGGED)
        == case_result.metrics.get_value(Metric.KS_CLEARED)
        > 0
    )
    assert not case_result.failures


def test_invalid_relation_raises_harness_error(sdk_processes):
    runs = (
        make_sampled_run("qiskit", "source", BELL_PROGRAM),
        make_sampled_run("qiskit", "follow-up", measure_all(make_gate_program("cx", 2))),
    )
    with pytest.raises(HarnessError, match="a relation is invalid"):
        check_case(Case(0, "", BELL_PROGRAM, runs), sdk_processes)


def test_failure_only_in_reused_process_is_unconfirmed(faulty_pool_factory):
    failing_input = make_input("qiskit", make_gate_program("y", 1), "transpile")
    with (
        faulty_pool_factory("transpile_fails_after_reuse", timeout_seconds=120) as faulty_pool,
        ScriptRunner() as script_runner,
    ):
        execution = [execute_input(failing_input, faulty_pool) for _ in range(4)][-1]
        unconfirmed_finding = (
            Triager(faulty_pool, script_runner)
            .triage_failure(execution, Origin(0, 0, (), failing_input))
            .finding
        )
    assert "fresh process" in unconfirmed_finding.unconfirmed_reason
    assert unconfirmed_finding.failed_runs == 0 < unconfirmed_finding.total_runs


def test_register_renamed_by_writer_is_skipped(sdk_processes):
    program = Program(1, [Measure((0,), (("h", 0),))], registers=(Register("h", 2),))
    writer_input = make_input("qiskit", program, "qasm3.dumps")
    calls = (*writer_input.calls, make_default_call(plugins.load_platforms()["cirq"], "circuit_from_qasm-3"))
    assert "renamed a register" in execute_input(TestInput(program, calls), sdk_processes).verdict.reason

"""Tests of quilc and the QVM, with mock servers on loopback and with the real executables if on PATH."""

import json
import os
import shlex
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from support import get_interpreter, make_command, run_qcross, run_qcross_json, run_standalone_script

from qcross.cases import TestInput, plugins
from qcross.cases.call_sequence import make_default_call, make_preparation_calls
from qcross.cases.planner import Planner
from qcross.cases.preset import load_preset
from qcross.cli.servers import open_services
from qcross.errors import BadInput
from qcross.execution.executor import execute_input
from qcross.execution.sdk_process import SdkProcessPool
from qcross.execution.servers import start_server
from qcross.oracles.verdicts import FailureKind, Skip
from qcross.program import Operation, Program, Symbol
from qcross.program.editing import measure_all
from qcross.records.findings import Origin
from qcross.triage.confirmation import ScriptRunner
from qcross.triage.signatures import compute_signature
from qcross.triage.triager import Triager

pytestmark = pytest.mark.xdist_group("servers")

PYQUIL = plugins.load_platforms()["pyquil"]
SERVICE_STEPS = [step for step in PYQUIL.steps if step.service]
MOCK_SERVERS_PATH = Path(__file__).with_name("mock_servers.py")
# On a line, the last gate takes two swaps, so the final rewiring is not its own inverse.
DISTANT_CNOT_PROGRAM = Program(
    4,
    (
        Operation("h", (0,)),
        Operation("ry", (1,), (0.7,)),
        Operation("rx", (2,), (2.1,)),
        Operation("cx", (0, 3)),
    ),
)


def format_mock_command(service_name, fault):
    return shlex.join(
        [get_interpreter("pyquil"), str(MOCK_SERVERS_PATH), service_name, "--fault", str(fault)]
    )


@contextmanager
def start_mock_servers(**faults):
    """Start a mock server for each service in `faults`, with that fault, and yield their URLs."""
    with ExitStack() as stack:
        urls = {}
        for name, fault in faults.items():
            command = f"{format_mock_command(name, fault)} --host {{host}} --port {{port}}"
            urls[name] = stack.enter_context(
                start_server(name, replace(PYQUIL.services[name], command=command))
            )
        yield urls


@contextmanager
def open_mock_pool(**faults):
    with (
        start_mock_servers(**faults) as urls,
        SdkProcessPool(timeout_seconds=120, services=urls) as sdk_processes,
    ):
        yield sdk_processes


@pytest.fixture(scope="module", name="correct_pool")
def provide_correct_pool(tmp_path_factory):
    """Correct servers, and an SDK process that would block if it read QCS's files and fail if it used a proxy."""
    fifo_path = tmp_path_factory.mktemp("qcs") / "pipe"
    os.mkfifo(fifo_path)
    with open_mock_pool(quilc=None, qvm=None) as sdk_processes, socket.socket() as closed_socket:
        closed_socket.bind(("127.0.0.1", 0))
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("QCS_SETTINGS_FILE_PATH", str(fifo_path))
            patch.setenv("QCS_SECRETS_FILE_PATH", str(fifo_path))
            patch.setenv("HTTP_PROXY", f"http://127.0.0.1:{closed_socket.getsockname()[1]}")
            assert sdk_processes["pyquil"].versions
        yield sdk_processes


def make_input(name, program=DISTANT_CNOT_PROGRAM, **options):
    call = make_default_call(PYQUIL, name, {"shots": 2048, "seed": 1, **options})
    program = measure_all(program) if "measure" in call.step.requires else program
    return TestInput(
        program, (make_default_call(PYQUIL, PYQUIL.build.name), *make_preparation_calls(call), call)
    )


def is_listening(url):
    with socket.socket() as client:
        return client.connect_ex((urlsplit(url).hostname, urlsplit(url).port)) == 0


@pytest.mark.parametrize("step", SERVICE_STEPS, ids=lambda step: step.name)
def test_step_passes_on_correct_servers(correct_pool, step):
    execution = execute_input(make_input(step.name), correct_pool)
    assert (execution.verdict, execution.call_results[-1].call.step) == (None, step)


def test_qvm_splits_shots_across_requests(correct_pool):
    assert execute_input(make_input("QVM.run", shots=70_000), correct_pool).verdict is None


def test_qvm_receives_memory_map(correct_pool):
    program = Program(1, (Operation("rx", (0,), (Symbol("theta", 2.0),)),))
    assert execute_input(make_input("QVM.run", program), correct_pool).verdict is None


def test_wavefunction_includes_idle_qubit(correct_pool):
    program = Program(3, (Operation("h", (2,)),))
    assert (
        execute_input(make_input("WavefunctionSimulator.wavefunction", program), correct_pool).verdict is None
    )


def test_non_native_gate_violates_postcondition(correct_pool):
    failure = execute_input(make_input("quilc(gate-set)", gates_2q=["ISWAP"]), correct_pool).failure
    assert failure.message == "only the device's gates"


def test_server_timeout_is_skipped(correct_pool):
    verdict = execute_input(
        make_input("quilc(optimization)", Program(2, (Operation("iswap", (0, 1)),))), correct_pool
    ).verdict
    assert verdict == Skip("pyquil quilc(optimization): the server timed out")


@pytest.mark.parametrize(
    ("fault", "failure_kind"),
    [("omits-rewiring", FailureKind.WRONG_RESULT), ("does-not-route", FailureKind.POSTCONDITION)],
)
def test_incorrect_routing_is_detected(fault, failure_kind):
    with open_mock_pool(quilc=fault) as sdk_processes:
        assert execute_input(make_input("quilc(coupling-map)"), sdk_processes).failure.kind is failure_kind


def test_server_errors_have_distinct_signatures():
    with open_mock_pool(quilc="raises-error", qvm="raises-error") as sdk_processes:
        assert (
            execute_input(make_input("QVM.run"), sdk_processes).failure.message
            == "QVMError: The stack is empty."
        )
        programs = (Program(1, (Operation(gate, (0,)),)) for gate in "st")
        assert [
            compute_signature(execute_input(make_input("quilc(optimization)", program), sdk_processes))
            for program in programs
        ] == [
            "pyquil/quilc(optimization): QuilcError: The queue is empty",
            "pyquil/quilc(optimization): QuilcError: The matrix is singular",
        ]


@pytest.mark.parametrize(
    ("service", "fault", "step"),
    [
        ("quilc", "miscompiles", "quilc(coupling-map)"),
        ("quilc", "miscompiles", "quilc(optimization, measured)"),
        ("qvm", "biases-samples", "QVM.run"),
    ],
)
def test_faulty_server_produces_finding(correct_pool, service, fault, step):
    with open_mock_pool(**{service: fault}) as sdk_processes, ScriptRunner(sdk_processes.services) as scripts:
        test_input = make_input(step, Program(2, (Operation("h", (0,)), Operation("cx", (0, 1)))))
        finding = (
            Triager(sdk_processes, scripts)
            .triage_failure(execute_input(test_input, sdk_processes), Origin(0, 0, (), test_input))
            .finding
        )
        assert (finding.unconfirmed_reason, finding.upstream_project.repository) == (
            "",
            f"quil-lang/{service}",
        )
        assert finding.test_input.program.size <= 2
        assert finding.versions[service].startswith("1.99.0")
        assert "127.0.0.1" not in repr(finding)
    with ScriptRunner(correct_pool.services) as scripts:
        assert not scripts.run(finding.script, get_interpreter("pyquil")).exit_reason


@pytest.mark.parametrize(("service", "step"), [("quilc", "quilc(optimization)"), ("qvm", "QVM.run")])
def test_server_exit_raises_bad_input(service, step):
    with open_mock_pool(**{service: "exits"}) as sdk_processes:
        assert execute_input(make_input("Program.copy"), sdk_processes).verdict is None
        with pytest.raises(BadInput, match=f"{service} does not respond at"):
            execute_input(make_input(step), sdk_processes, timeout_seconds=3)


def test_slow_server_is_skipped():
    with open_mock_pool(quilc="hangs") as sdk_processes:
        verdict = execute_input(make_input("quilc(optimization)"), sdk_processes, timeout_seconds=2).verdict
    assert verdict == Skip("pyquil quilc(optimization): the server timed out")


def test_planner_omits_disabled_services(sdk_processes):
    def list_services(planner):
        return {
            step_ref.step.service
            for pipeline in planner.pipelines.values()
            for step_ref in pipeline.step_refs
        } - {""}

    assert list_services(Planner(load_preset("thesis"), 0)) == set()
    assert list_services(Planner(load_preset("thesis"), 0, services=["qvm"])) == {"qvm"}
    assert execute_input(make_input("QVM.run"), sdk_processes).verdict == Skip(
        "pyquil QVM.run: needs --qvm URL or --start-servers"
    )


def test_unsupported_release_is_skipped(correct_pool, monkeypatch):
    monkeypatch.setitem(correct_pool["pyquil"].versions, "pyquil", "4.0.0")
    assert execute_input(make_input("QVM.run"), correct_pool).verdict == Skip(
        "pyquil QVM.run: needs release 4.1"
    )


@pytest.mark.parametrize(
    "url", ["", "host:5555", "http://host:1", "tcp://host", "tcp://host:x", "tcp://a@b:1"]
)
def test_invalid_url_is_rejected(url):
    with pytest.raises(BadInput, match="tcp://HOST:PORT"), open_services({"quilc": url}, start=False):
        pass


def test_missing_or_failing_executable_is_reported(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BadInput, match="quilc was not found on PATH"), open_services({}, start=True):
        pass
    (tmp_path / "quilc").write_text("#!/bin/sh\necho no LAPACK\n")
    (tmp_path / "quilc").chmod(0o755)
    with pytest.raises(BadInput, match="failed to start: no LAPACK"), open_services({}, start=True):
        pass


def test_closed_port_aborts_campaign(tmp_path):
    with socket.socket() as closed_socket:
        closed_socket.bind(("127.0.0.1", 0))
        url = f"tcp://127.0.0.1:{closed_socket.getsockname()[1]}"
        process = run_qcross(
            "campaign", "--platforms", "pyquil", "--workers", 1, "--quilc", url, cwd=tmp_path
        )
    assert (process.returncode, list(tmp_path.iterdir())) == (2, [])
    assert f"quilc does not respond at {url}" in process.stderr


def test_campaign_without_servers_prints_hint(tmp_path):
    options = "--platforms", "pyquil", "--config", "thesis", "--cases", 1, "--workers", 1, "--out", "out"
    hint = "skipped: needs --quilc URL or --start-servers"
    assert hint in run_qcross("campaign", *options, cwd=tmp_path).stdout
    assert (tmp_path / "out/report.html").read_text().count(hint) == 3


def install_mock_executables(directory, **faults):
    """Return an environment with mock executables on PATH. Each writes its port to NAME.port."""
    for name, fault in faults.items():
        command = format_mock_command(name, fault)
        (directory / name).write_text(f'#!/bin/sh\necho "$5" > "$0.port"\n{command} "$@"\n')
        (directory / name).chmod(0o755)
    return os.environ | {"PATH": f"{directory}{os.pathsep}{os.environ['PATH']}"}


def make_campaign_arguments(directory):
    (directory / "preset.toml").write_text(
        'relations = ["optimization"]\nplatforms = ["pyquil"]\nsampled_share = 0.0\nmax_qubits = 2\n'
        "adaptive = false\ndeadline_seconds = 5\ngenerators = { clifford = 1 }\n"
    )
    return "campaign", "--config", "preset.toml", "--workers", 1, "--start-servers"


def test_campaign_finds_and_replays_miscompilation(correct_pool, tmp_path):
    run_options = {"cwd": tmp_path, "env": install_mock_executables(tmp_path, quilc="miscompiles", qvm=None)}
    assert (
        run_qcross_json(*make_campaign_arguments(tmp_path), "--cases", 12, **run_options)["harness_errors"]
        == 0
    )
    finding = run_qcross_json("findings", **run_options)[0]
    assert finding["component"] == "quilc"
    issue_result = run_qcross("issue", finding["id"], **run_options)
    assert "quil-lang/quilc" in issue_result.stdout + issue_result.stderr
    assert "127.0.0.1" not in issue_result.stdout + Path(finding["reproducer"]).read_text()
    assert (
        "KeyError: 'QUILC_URL'"
        in run_standalone_script(finding["reproducer"], {}, get_interpreter("pyquil")).stderr
    )

    def get_replay_outcome(*options):
        return json.loads(run_qcross("replay", finding["id"], "--json", *options, **run_options).stdout)[0][
            "outcome"
        ]

    assert get_replay_outcome() == "cannot run"
    assert get_replay_outcome("--start-servers") == "still failing"
    assert get_replay_outcome("--quilc", correct_pool.services["quilc"]) == "fixed"
    assert "--quilc" in run_qcross("campaign", "--resume", **run_options).stderr


def test_server_exit_keeps_results_readable(tmp_path):
    env = install_mock_executables(tmp_path, quilc="exits", qvm=None)
    process = run_qcross(*make_campaign_arguments(tmp_path), "--cases", 30, cwd=tmp_path, env=env)
    assert process.returncode == 2
    assert "quilc does not respond" in process.stderr
    assert run_qcross_json("findings", cwd=tmp_path) == []


def test_servers_exit_with_killed_campaign(tmp_path):
    env = install_mock_executables(tmp_path, quilc=None, qvm=None)
    arguments = make_command(*make_campaign_arguments(tmp_path))
    with subprocess.Popen(arguments, cwd=tmp_path, env=env, stderr=subprocess.PIPE) as campaign:
        campaign.stderr.readline()  # The first line is printed after the servers have started.
        urls = [f"tcp://127.0.0.1:{int(path.read_text())}" for path in tmp_path.glob("*.port")]
        were_listening = list(map(is_listening, urls))
        campaign.kill()
    assert were_listening == [True, True]
    deadline = time.monotonic() + 60
    while any(map(is_listening, urls)):
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.mark.parametrize("name", PYQUIL.services)
def test_steps_pass_on_real_server(name):
    if shutil.which(name) is None:
        pytest.skip(f"{name} is not on PATH")
    with (
        start_server(name, PYQUIL.services[name]) as url,
        SdkProcessPool(timeout_seconds=120, services={name: url}) as sdk_processes,
    ):
        for step in (step for step in SERVICE_STEPS if step.service == name):
            assert execute_input(make_input(step.name), sdk_processes).verdict is None, step.name

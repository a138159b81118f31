"""Helpers that run QCross and its reproducers in subprocesses."""

import atexit
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from functools import cache
from pathlib import Path
from unittest.mock import patch

from qcross.execution.environments import uv
from qcross.execution.environments.interpreters import InterpreterProvider
from qcross.platforms.known_bugs import load_catalog
from qcross.records.metrics import Metric
from qcross.store import ResultsStore


def make_fault_environment(*faults):
    """Return environment variables that inject `faults`, from planted/sitecustomize.py, into the SDKs."""
    return os.environ | {
        "PYTHONPATH": str(Path(__file__).with_name("planted")),
        "PLANTED_FAULTS": ",".join(faults),
    }


def make_command(*arguments):
    return [sys.executable, "-m", "qcross", *map(str, arguments)]


def select_startup_variables(environment):
    """Return the variables that Python reads only when it starts."""
    prefixes = "PYTHON", "LANG", "LC_"
    return {name: value for name, value in environment.items() if name.startswith(prefixes)}


@cache
def start_command_server(_thread_id):
    """Return the calling thread's server, and the start-up variables that it inherited."""
    command = [sys.executable, "-P", Path(__file__).with_name("command_server.py")]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    server = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
    )
    atexit.register(server.communicate)
    return server, select_startup_variables(environment)


def run_qcross(*arguments, cwd=None, env=None):
    """Run a command in a new process, which is forked unless `env` changes how Python starts."""
    command, environment = make_command(*arguments), dict(os.environ if env is None else env)
    server, startup_variables = start_command_server(threading.get_ident())
    if select_startup_variables(environment) != startup_variables:
        return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, check=False)
    with tempfile.NamedTemporaryFile("r") as stdout, tempfile.NamedTemporaryFile("r") as stderr:
        request = {
            "arguments": list(map(str, arguments)),
            "working_directory": str(Path(cwd or ".").resolve()),
            "environment": environment,
            "output_paths": [stdout.name, stderr.name],
        }
        print(json.dumps(request), file=server.stdin, flush=True)
        exit_status = int(server.stdout.readline())
        return subprocess.CompletedProcess(command, exit_status, stdout.read(), stderr.read())


def run_qcross_json(*arguments, **run_options):
    result = run_qcross(*arguments, "--json", **run_options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def count_stored_cases(directory):
    if not (directory / "results.sqlite").exists():
        return 0
    with ResultsStore.open(directory) as store:
        return int(store.get_metrics().get_value(Metric.CASES))


def wait_until(predicate, timeout_seconds=180):
    end_time = time.monotonic() + timeout_seconds
    while not predicate():
        assert time.monotonic() < end_time, f"The predicate stayed false for {timeout_seconds} seconds."
        time.sleep(0.05)


def skip_bytecode_compilation():
    """Return a context in which managed environments are installed uncompiled. Tests import few of their modules."""
    run_uv = uv.run_uv

    def run_without_flag(*arguments, **options):
        return run_uv(*(argument for argument in arguments if argument != "--compile-bytecode"), **options)

    return patch.object(uv, "run_uv", run_without_flag)


def get_interpreter(platform_name):
    """Return the path of the Python interpreter in which the SDK of `platform_name` is installed."""
    return InterpreterProvider().require_interpreter(platform_name)


def run_standalone_script(script, env=None, interpreter=sys.executable):
    """Run a script in an interpreter that cannot import QCross or bloqs."""
    guard = "import runpy, sys; sys.modules.update(qcross=None, bloqs=None); runpy.run_path(sys.argv[1])"
    arguments = [interpreter, "-c", guard, str(script)]
    return subprocess.run(
        arguments, cwd=Path(script).parent, env=env, capture_output=True, text=True, check=False
    )


def find_matching_bugs(platform, step_name, program, error_message=None, **options):
    """Return the key or id of each known bug whose trigger matches a wrong result, or else `error_message`."""
    step = platform.get_step(step_name)
    defaults = {name: choices[0] for name, choices in (platform.build.options | step.options).items()}
    return [
        bug.key or bug.id
        for bug, trigger in load_catalog(platform).iter_triggers(step_name)
        if trigger.matches_failure("wrong" if error_message is None else "error", error_message)
        and trigger.matches_input(program, step, defaults | options)
    ]

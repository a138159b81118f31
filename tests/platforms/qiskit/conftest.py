import pytest

from qcross.cases import TestInput, plugins
from qcross.cases.call_sequence import make_default_call, make_preparation_calls
from qcross.execution.executor import execute_input


@pytest.fixture(name="step_runner")
def provide_step_runner(sdk_processes):
    """Return a function that builds `program` on Qiskit and runs the named `steps`, each with `options`."""
    qiskit = plugins.load_platforms()["qiskit"]

    def run_steps(program, *steps, trace=False, **options):
        calls = [make_default_call(qiskit, qiskit.build.name)]
        for name in steps:
            call = make_default_call(qiskit, name, {"shots": 256, "seed": 1, **options})
            calls += [*make_preparation_calls(call), call]
        return execute_input(TestInput(program, tuple(calls)), sdk_processes, trace=trace)

    return run_steps

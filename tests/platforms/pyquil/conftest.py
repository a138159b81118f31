import pytest

from qcross.cases import TestInput, plugins
from qcross.cases.call_sequence import make_default_call, make_preparation_calls
from qcross.execution.executor import execute_input


@pytest.fixture(name="pyquil")
def provide_pyquil():
    return plugins.load_platforms()["pyquil"]


@pytest.fixture(name="step_runner")
def provide_step_runner(pyquil, sdk_processes):
    """Return a function that builds `program` with `build_options` and runs the named `steps` on it."""

    def execute_program(program, *steps, **build_options):
        calls = [make_default_call(pyquil, pyquil.build.name, build_options)]
        for name in steps:
            call = make_default_call(pyquil, name).replace_options(shots=256, seed=1)
            calls += [*make_preparation_calls(call), call]
        return execute_input(TestInput(program, tuple(calls)), sdk_processes)

    return execute_program

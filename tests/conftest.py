import gc
import os
import sys
import tempfile
from importlib.util import find_spec

import pytest
from hypothesis import HealthCheck, settings
from support import skip_bytecode_compilation

from qcross.cases import plugins
from qcross.execution.environments.interpreters import InterpreterProvider
from qcross.execution.processes import SINGLE_THREAD_VARIABLES
from qcross.execution.sdk_process import SdkProcessPool

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    # Keep the records of trusted scripts out of the user's state directory.
    state_directory = tempfile.TemporaryDirectory()
    config.add_cleanup(state_directory.cleanup)
    os.environ["XDG_STATE_HOME"] = state_directory.name
    # Without cached bytecode, each command that a test starts would compile QCross again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # Each pytest-xdist worker would otherwise start a thread for every core.
    os.environ.update(SINGLE_THREAD_VARIABLES)
    sys.dont_write_bytecode = False
    gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()  # Each full collection would otherwise traverse the imported SDKs and the collected tests.


@pytest.fixture(scope="session", autouse=True, name="installed_platforms")
def provide_installed_platforms():
    """Install the managed environment of each SDK that this Python lacks."""
    with skip_bytecode_compilation():
        InterpreterProvider().require_interpreters(plugins.load_platforms())


def pytest_runtest_setup(item):
    if item.get_closest_marker("pyquil_in_process") and find_spec("pyquil") is None:
        pytest.skip("PyQuil is not installed; it requires Python < 3.13.")


@pytest.fixture(scope="session", name="sdk_processes")
def provide_sdk_processes():
    """Yield a shared pool of SDK processes, with a timeout that tolerates high CPU load."""
    with SdkProcessPool(timeout_seconds=120) as pool:
        yield pool

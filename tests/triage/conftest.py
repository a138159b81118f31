import math
import os
from unittest.mock import patch

import pytest
from support import make_fault_environment

from qcross.execution.sdk_process import SdkProcessPool
from qcross.triage import trigger_conditions, variant_runner

FAULTS = (
    "pass_inverts_csdg",
    "pass_overwrites_ryy_angle",
    "qpy_drops_iswap",
    "qpy_corrupts_transpiled_circuit",
    "writer_emits_cry_for_crx",
    "reader_parses_cy_as_cz",
    "cswap_decomposition_is_truncated",
    "transformer_drops_toffoli",
)


@pytest.fixture(scope="session", name="faulty_processes")
def provide_faulty_processes():
    """Qiskit and Cirq processes with FAULTS injected."""
    with SdkProcessPool(timeout_seconds=120) as processes:
        with patch.dict(os.environ, make_fault_environment(*FAULTS)):
            processes.get_versions(
                ["qiskit", "cirq"]
            )  # Starts the fork servers, which inherit the variables.
        yield processes


@pytest.fixture(autouse=True, name="long_timeouts")
def provide_long_timeouts(monkeypatch):
    """Keep the results of triage independent of the machine's load."""
    monkeypatch.setattr(trigger_conditions, "TIME_BUDGET_SECONDS", math.inf)
    monkeypatch.setattr(variant_runner, "BASE_TIMEOUT_SECONDS", 60)

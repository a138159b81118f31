from dataclasses import replace
from unittest.mock import Mock

import pytest
from triage.helpers import execute_steps

from qcross.oracles.verdicts import Failure, FailureKind
from qcross.program import Operation
from qcross.triage import variant_runner

pytestmark = pytest.mark.xdist_group("faulty_processes")


def test_variant_timeout_shrinks_only_after_a_variant_times_out(faulty_processes):
    original = execute_steps(faulty_processes, [Operation("iswap", (0, 1))], "qiskit/qpy")
    hang = replace(original, verdict=Failure(FailureKind.HANG, "The call does not return."))
    runner = variant_runner.VariantRunner(faulty_processes, original.failure.kind)
    runner.run = Mock(side_effect=[original, hang, original])
    reruns = [runner.run_if_same_failure(original, original.test_input) for _ in range(3)]
    assert [rerun is not None for rerun in reruns] == [True, False, True]
    first, second, third = (call.kwargs["timeout_seconds"] for call in runner.run.call_args_list)
    assert first == second == third / variant_runner.REPEATED_TIMEOUT_FACTOR

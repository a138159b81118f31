"""Conformance tests for a platform's known bugs, and the expected failures that they declare."""

import pytest

from qcross.contract.base import ContractBase
from qcross.execution.call_results import Execution
from qcross.execution.sdk_process import SdkProcessPool
from qcross.platforms import Platform
from qcross.platforms.known_bugs import load_catalog
from qcross.program.features import GATE_PREFIX
from qcross.triage.catalog import CatalogMatcher, iter_matches, load_examples
from qcross.triage.localization import locate_fault
from qcross.triage.shrink_inputs import reduce_test_input
from qcross.triage.variant_runner import VariantRunner


def is_known_failure(execution: Execution, sdk_processes: SdkProcessPool, *, reduce: bool = False) -> bool:
    """Return whether `execution` matches a trigger of a known bug that the installed release has.

    With `reduce`, the input is reduced first, and the bug must match the failure as it does in triage.
    """
    assert execution.failure
    runner, matcher = VariantRunner(sdk_processes, execution.failure.kind), CatalogMatcher(sdk_processes)
    if not reduce:
        matches = iter_matches(execution, locate_fault(execution, runner))
        return any(matcher.is_present(bug, call.platform, execution) for bug, _, call in matches)
    reduced_input = reduce_test_input(
        execution.test_input,
        lambda variant: bool(runner.run_if_same_failure(execution, variant)),
        lambda: True,
    )
    reduced_execution = runner.run(reduced_input)
    return bool(matcher.find_bug_id(reduced_execution, locate_fault(reduced_execution, runner), runner))


class CatalogTests(ContractBase):
    @pytest.fixture(autouse=True)
    def expected_failure_marker(
        self, request: pytest.FixtureRequest, platform: Platform, sdk_processes: SdkProcessPool
    ) -> None:
        """Apply a strict xfail if a bug of the installed release has the test in `expected_failures`."""
        parameters = request.node.callspec.params.values() if hasattr(request.node, "callspec") else ()
        catalog = load_catalog(platform)
        for bug in catalog.bugs:
            if any(name in parameters for name in bug.expected_failures) and catalog.is_listed_version(
                bug, sdk_processes[platform.name].versions
            ):
                request.applymarker(pytest.mark.xfail(reason=f"Known bug {bug.id}", strict=True))

    def test_expected_failures_name_gates_or_pipelines(self, platform: Platform) -> None:
        step_names = {f"{platform.name}/{step.name}" for step in platform.steps}
        for name in (name for bug in load_catalog(platform).bugs for name in bug.expected_failures):
            assert GATE_PREFIX + name in platform.capabilities or step_names >= set(name.split(" > ")), name

    def test_examples_reproduce_bugs_in_listed_versions(
        self, platform: Platform, sdk_processes: SdkProcessPool
    ) -> None:
        catalog, matcher = load_catalog(platform), CatalogMatcher(sdk_processes)
        bugs, examples = {bug.id: bug for bug in catalog.bugs}, load_examples(platform)
        assert examples.keys() <= bugs.keys()
        unreproduced_ids = [
            bug_id
            for bug_id, example in examples.items()
            if catalog.is_listed_version(bugs[bug_id], sdk_processes[platform.name].versions)
            and not matcher.is_reproduced(bugs[bug_id], example)
        ]
        assert not unreproduced_ids

"""Decides whether a finding is a regression, by running its reproducer in fresh processes on both sides."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from qcross.campaign.pull_request.program_comparison import WRONG_RESULT_KINDS
from qcross.campaign.pull_request.reruns import (
    CONFIRMATION_TEST,
    HANG_CONFIRMATION_TEST,
    RerunVerdict,
    reseed_script,
)
from qcross.oracles.verdicts import FailureKind
from qcross.records.catalog import load_published_finding
from qcross.records.changes import OLD_FAILURE_REASON
from qcross.records.findings import Finding
from qcross.records.reproducers import split_script
from qcross.triage.confirmation import HASH_SEEDS, ScriptRun, ScriptRunner
from qcross.triage.signatures import get_module_owners

MISSING_API_PATTERN = re.compile(r"unexpected keyword argument|module '[\w.]+' has no attribute")
_MISSING_MODULE_PATTERN = re.compile(r"No module named '(\w+)")


def is_old_run(finding: Finding, base_run: ScriptRun) -> bool:
    """Return whether `base_run` fails for a reason other than an API or feature that only the head has."""
    if not base_run.exit_reason:
        return False
    if base_run.exit_reason in (finding.exit_reason, "Timeout", "CalledProcessError"):
        return not (base_run.is_unrunnable and MISSING_API_PATTERN.search(base_run.output))
    if match := _MISSING_MODULE_PATTERN.search(base_run.output):
        return match[1] not in get_module_owners()  # Without a dependency, the run shows nothing.
    lacks_api = base_run.is_unrunnable or MISSING_API_PATTERN.search(base_run.output)
    return not (lacks_api or finding.failure_kind in WRONG_RESULT_KINDS)


class RegressionConfirmer:
    def __init__(
        self,
        runner: ScriptRunner,
        base_interpreters: Mapping[str, str],
        raise_if_cancelled: Callable[[], None],
    ) -> None:
        self._runner, self._base_interpreters = runner, base_interpreters
        self._raise_if_cancelled = raise_if_cancelled

    def confirm_regression(self, finding: Finding) -> Finding:
        """Return `finding` with `is_regression` set. If it is false, the finding becomes a suspect."""
        if not finding.failed_runs:
            return replace(finding, is_regression=False)
        verdict = self._compare_runs(finding, finding.interpreters, is_reversed=False)
        if verdict != "exclusive":
            reason = "The reproducer fails too rarely to tell whether the base has the bug."
            reason = OLD_FAILURE_REASON if verdict == "shared" else reason
            return replace(finding, is_regression=False, unconfirmed_reason=reason)
        return replace(finding, is_regression=True, is_id_collision=self._is_id_collision(finding))

    def is_fixed(self, finding: Finding, head_interpreters: Mapping[str, str]) -> bool:
        """Return whether the reproducer of `finding` fails on the base, and passes on the head."""
        return self._compare_runs(finding, head_interpreters, is_reversed=True) == "exclusive"

    def _compare_runs(
        self, finding: Finding, head_interpreters: Mapping[str, str], *, is_reversed: bool
    ) -> RerunVerdict:
        run_on_head = partial(self._run_script, finding, head_interpreters)
        run_on_base = partial(self._run_script, finding, self._substitute_base(head_interpreters))
        test = HANG_CONFIRMATION_TEST if finding.failure_kind is FailureKind.HANG else CONFIRMATION_TEST
        exit_reason = finding.exit_reason or None
        if is_reversed:
            if not run_on_base(0).reproduces_failure(exit_reason):
                return "too rare"
            return test.compare(
                lambda index: run_on_base(index).reproduces_failure(exit_reason),
                lambda index: bool(run_on_head(index).exit_reason),
            )
        return test.compare(
            lambda index: run_on_head(index).reproduces_failure(exit_reason),
            lambda index: is_old_run(finding, run_on_base(index)),
        )

    def _is_id_collision(self, finding: Finding) -> bool:
        """Return whether the catalog has another bug under the id, as it does if that bug is also on the base."""
        record = load_published_finding(finding.platform, finding.parent_id)
        if record is None or not finding.interpreters.keys() >= set(record.script_platforms):
            return record is not None
        fails_on_head = self._run_script(record, finding.interpreters, 0).reproduces_failure(None)
        base_interpreters = self._substitute_base(finding.interpreters)
        return not fails_on_head or bool(self._run_script(record, base_interpreters, 0).exit_reason)

    def _substitute_base(self, interpreters: Mapping[str, str]) -> dict[str, str]:
        return {name: self._base_interpreters.get(name, path) for name, path in interpreters.items()}

    def _run_script(self, finding: Finding, interpreters: Mapping[str, str], index: int) -> ScriptRun:
        # Each hash seed costs an import of the SDK, so it varies only for a script that is known to be flaky.
        hash_seeds = HASH_SEEDS if finding.failed_runs < finding.total_runs else HASH_SEEDS[:1]
        script, interpreter = split_script(reseed_script(finding.script, index), interpreters)
        return self._runner.run(
            script, interpreter, hash_seeds[index % len(hash_seeds)], self._raise_if_cancelled
        )

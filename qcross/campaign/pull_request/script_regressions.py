"""Makes findings of scripts that need no reduction, such as an import that fails only on the head."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from qcross.campaign.pull_request.confirmation import RegressionConfirmer
from qcross.cases.case import EMPTY_INPUT
from qcross.oracles.verdicts import FailureKind
from qcross.platforms import Platform
from qcross.platforms.known_bugs import compute_id
from qcross.records.findings import Finding, Origin, SourceLocation
from qcross.runtime.protocol import SdkError
from qcross.triage.confirmation import ScriptRunner
from qcross.triage.signatures import format_crash_site, get_module_owners, sanitize_message
from qcross.triage.source_locations import add_diagnostics
from qcross.triage.triager import MAX_CONFIRMATION_ATTEMPTS
from qcross.triage.variants import create_variant


class ScriptFailure(NamedTuple):
    platform: Platform
    module: str
    component: str
    title: str
    script: str
    error: SdkError | None = None
    """The SDK's exception, or None if `script` fails an assertion of its own."""
    failure_kind: FailureKind = FailureKind.CRASH
    locations: tuple[SourceLocation, ...] = ()

    @property
    def id(self) -> str:
        """An exception has the id that it would have in an API case."""
        if self.error:
            return compute_id(self.platform.name, format_crash_site(self.error), "")
        return compute_id(self.platform.name, self.module, self.title)


class ScriptConfirmer:
    def __init__(
        self,
        runner: ScriptRunner,
        base_interpreters: Mapping[str, str],
        raise_if_cancelled: Callable[[], None] = lambda: None,
    ) -> None:
        self._runner, self._raise_if_cancelled = runner, raise_if_cancelled
        self._confirmer = RegressionConfirmer(runner, base_interpreters, raise_if_cancelled)
        self._attempt_counts = Counter[str]()

    def confirm_failure(
        self, failure: ScriptFailure, interpreter: str, versions: dict[str, str], origin: Origin
    ) -> Finding | None:
        """Return a regression, or None unless the script fails in fresh processes of the head's `interpreter` only."""
        self._attempt_counts[failure.id] += 1
        if self._attempt_counts[failure.id] > MAX_CONFIRMATION_ATTEMPTS:
            return None
        name, exit_reason = failure.platform.name, failure.error.type if failure.error else "AssertionError"
        runs = self._runner.run_until_decided(
            failure.script, {name: interpreter}, exit_reason, self._raise_if_cancelled
        )
        if not (failed_runs := [run for run in runs if run.reproduces_failure(exit_reason)]):
            return None
        message = f"{failure.error.type}: {failure.error.message}" if failure.error else failure.title
        finding = Finding(
            id=failure.id,
            title=failure.title,
            failure_kind=failure.failure_kind,
            missing_feature=False,
            platform=name,
            project=get_module_owners()[failure.module.partition(".")[0]][1],
            component=failure.component,
            message=sanitize_message(message),
            test_input=EMPTY_INPUT,
            script=failure.script,
            script_platforms=(name,),
            output=failed_runs[0].output,
            evidence=None,
            failed_runs=len(failed_runs),
            total_runs=len(runs),
            versions=versions,
            origin=origin,
            exit_reason=exit_reason,
            interpreters={name: interpreter},
            variant=create_variant(failure.id, failure.error),
        )
        finding = self._confirmer.confirm_regression(add_diagnostics(finding, failed_runs[0]))
        return replace(finding, locations=failure.locations) if finding.is_regression else None

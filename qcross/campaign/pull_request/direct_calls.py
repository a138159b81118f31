"""Calls changed functions directly, and runs the examples in their docstrings, on the head and on the base."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from qcross.campaign.api_cases import MAX_TIMEOUT_SECONDS
from qcross.campaign.pull_request.import_failures import get_module_name
from qcross.campaign.pull_request.script_regressions import ScriptConfirmer, ScriptFailure
from qcross.campaign.pull_request.sites import SiteIndex
from qcross.execution.api_executor import INVENTORY_TIMEOUT_SECONDS
from qcross.execution.sdk_process import SdkProcess
from qcross.oracles.verdicts import FailureKind
from qcross.platforms.inlining import copy_function
from qcross.platforms.scripts import assemble_script
from qcross.records.changes import SourceChanges
from qcross.records.findings import Finding, Origin, SourceLocation
from qcross.runtime.api import callees, direct_calls, doc_examples
from qcross.runtime.api.messages import Callee, CallOutcome, CheckOutcome, DirectCall
from qcross.runtime.protocol import Invocation, Request

MAX_CASES_PER_CALLEE = 600
UNREACHED_CALLEE_WEIGHT = 0.3
PROBE_CALL_COUNT = 40
MIN_FAILING_CALL_COUNT = 5
"""Guessed arguments show a regression if this many distinct calls reach the change, and all of them fail."""
DIFFERENCE_RERUN_COUNT = 12
GUESSED_ARGUMENT_REASON = "The base accepts these guessed arguments, but the head may mean to reject them."
_MODIFICATION_ASSERTION = '''print(f"expected: {expected[0]}\\nactual:   {actual[0]}")
assert actual == expected, "The call has modified its input."'''
_ENVIRONMENTAL_ERRORS = ("BlockedEffectError", "MemoryError")


@dataclass
class DirectResult:
    finding: Finding | None = None
    different_name: str = ""
    """The callee, if it was just shown to return another result than on the base."""


class DirectCallRunner:
    def __init__(
        self, head: SdkProcess, base: SdkProcess, changes: SourceChanges, confirmer: ScriptConfirmer
    ) -> None:
        """`head` and `base` are API processes, and `head` watches the lines of `changes`."""
        self._head, self._base, self._confirmer = head, base, confirmer
        self._platform, self._packages = head.platform, sorted(head.platform.modules)
        self._site_index = SiteIndex(changes)
        functions = [(get_module_name(item.file), item.name) for item in changes.functions]
        arguments = {"api_module": self._platform.api_module, "functions": functions}
        head_callees, base_callees = (
            _invoke(process, callees.list_callees, arguments, INVENTORY_TIMEOUT_SECONDS) or []
            for process in (head, base)
        )
        # A callee whose signature or docstring has changed may accept other arguments.
        self._callees: list[Callee] = [callee for callee in head_callees if callee in base_callees]
        documented_names = [*functions, *((callee.module, callee.name) for callee in self._callees)]
        documented_names += [(module, name.partition(".")[0]) for module, name in documented_names]
        modules = {callee.module for callee in head_callees}
        self._pending_examples = [item for item in dict.fromkeys(documented_names) if item[0] in modules]
        self._case_counts, self._triaged_failures = Counter[Callee](), set[tuple[str, bool]]()
        self._reaching_callees, self._compared_callees = set[Callee](), set[Callee]()
        self._input_verdicts: dict[tuple[Callee, tuple[str, ...]], bool] = {}

    @property
    def is_exhausted(self) -> bool:
        return not (self._pending_examples or self._callees)

    def run_case(self, seed: str, origin: Origin) -> DirectResult:
        if self._pending_examples:
            return DirectResult(self._check_example(*self._pending_examples.pop(0), origin))
        weights = [1 if item in self._reaching_callees else UNREACHED_CALLEE_WEIGHT for item in self._callees]
        callee = Random(seed).choices(self._callees, weights)[0]
        self._case_counts[callee] += 1
        if self._case_counts[callee] >= MAX_CASES_PER_CALLEE:
            self._callees.remove(callee)
        if not (generated := self._generate_call(callee, seed)):
            return DirectResult()
        call, base_outcome = generated
        head_outcome, locations = self._run_on_head(call)
        if head_outcome is None or not locations:
            return DirectResult()
        self._reaching_callees.add(callee)
        if _has_sdk_error(head_outcome.check_outcome):
            return DirectResult(
                self._triage_call(callee, call, head_outcome.check_outcome, locations, origin)
            )
        names = head_outcome.modified_variables
        if (
            names
            and not base_outcome.modified_variables
            and self._preserves_inputs(callee, call, base_outcome)
        ):
            return DirectResult(self._triage_modification(callee, call, names[0], locations, origin))
        is_different = head_outcome.check_outcome.status == "pass" and head_outcome != base_outcome
        if (
            is_different
            and callee not in self._compared_callees
            and self._has_stable_difference(callee, call)
        ):
            return DirectResult(different_name=f"{callee.module}.{callee.name}")
        return DirectResult()

    def _generate_call(self, callee: Callee, seed: str) -> tuple[DirectCall, CallOutcome] | None:
        arguments = {"api_module": self._platform.api_module, "packages": self._packages}
        generated: tuple[DirectCall, CallOutcome] | None = _invoke(
            self._base, direct_calls.generate_call, arguments | {"callee": callee, "seed": seed}
        )
        return generated

    def _run_call(self, process: SdkProcess, call: DirectCall) -> CallOutcome | None:
        outcome: CallOutcome | None = _invoke(
            process, direct_calls.run_call, {"call": call, "packages": self._packages}
        )
        return outcome

    def _run_on_head(self, call: DirectCall) -> tuple[CallOutcome | None, tuple[SourceLocation, ...]]:
        self._head.reached_watched_lines.clear()
        return self._run_call(self._head, call), self._site_index.list_locations(
            self._head.reached_watched_lines
        )

    def _restart_processes(self) -> None:
        self._head.request_restart()
        self._base.request_restart()

    def _has_stable_difference(self, callee: Callee, call: DirectCall) -> bool:
        """Return whether each side has one result in repeated runs in a new process, and these differ."""
        self._compared_callees.add(callee)  # Only once, because the restart discards the base's value pool.
        self._restart_processes()
        head_outcomes, base_outcomes = (
            {self._run_call(process, call) for _ in range(DIFFERENCE_RERUN_COUNT)}
            for process in (self._head, self._base)
        )
        is_stable = (
            len(head_outcomes) == len(base_outcomes) == 1 and None not in head_outcomes | base_outcomes
        )
        return is_stable and head_outcomes != base_outcomes

    def _triage_call(
        self,
        callee: Callee,
        call: DirectCall,
        outcome: CheckOutcome,
        locations: tuple[SourceLocation, ...],
        origin: Origin,
    ) -> Finding | None:
        assert outcome.error
        title = f"{callee.name} raises {outcome.error.type} for a call that the base accepts"
        failure = ScriptFailure(
            self._platform, callee.module, callee.name, title, "", outcome.error, locations=locations
        )
        if (key := (failure.id, call.is_guessed)) in self._triaged_failures:
            return None
        self._triaged_failures.add(key)
        failing_calls, has_passing_call = {call}, False
        for index in range(PROBE_CALL_COUNT):
            if generated := self._generate_call(callee, f"{origin.seed}/{origin.case_number}/{index}"):
                probe_outcome, probe_locations = self._run_on_head(generated[0])
                if probe_outcome and probe_locations:
                    error = probe_outcome.check_outcome.error
                    has_passing_call |= probe_outcome.check_outcome.status == "pass"
                    failing_calls |= (
                        {generated[0]} if failure._replace(error=error).id == failure.id else set()
                    )
        call = min(failing_calls, key=lambda item: (item.is_guessed, len(item.setup + item.expression), item))
        script = assemble_script([call.setup, call.expression], f"{title}.")
        finding = self._confirm_failure(failure._replace(script=script), origin)
        always_fails = not has_passing_call and len(failing_calls) >= MIN_FAILING_CALL_COUNT
        is_accidental = outcome.status == "crash"
        is_undefined_name = outcome.error.type in ("NameError", "UnboundLocalError")
        if finding and call.is_guessed and not (is_accidental and (always_fails or is_undefined_name)):
            return replace(finding, unconfirmed_reason=GUESSED_ARGUMENT_REASON)
        return finding

    def _preserves_inputs(self, callee: Callee, call: DirectCall, base_outcome: CallOutcome) -> bool:
        """Return whether the base returns a value, and modifies no input of other calls with the same flags.

        A function that is meant to modify its input may have no effect for some arguments.
        """
        if (key := (callee, flags := _list_flags(call))) not in self._input_verdicts:
            probes = (self._generate_call(callee, f"probe/{index}") for index in range(PROBE_CALL_COUNT))
            self._input_verdicts[key] = not any(
                outcome.modified_variables
                for probe, outcome in filter(None, probes)
                if _list_flags(probe) == flags
            )
        return self._input_verdicts[key] and base_outcome.result_digest != direct_calls.compute_digest(None)

    def _triage_modification(
        self,
        callee: Callee,
        call: DirectCall,
        variable: str,
        locations: tuple[SourceLocation, ...],
        origin: Origin,
    ) -> Finding | None:
        title, text = (
            f"{callee.name} modifies an input that the base leaves unchanged",
            f"repr({variable}), str({variable})",
        )
        check = f"expected = {text}\n{call.expression}\nactual = {text}\n{_MODIFICATION_ASSERTION}"
        script = assemble_script([call.setup, check], f"{title}.")
        failure = ScriptFailure(
            self._platform,
            callee.module,
            callee.name,
            title,
            script,
            None,
            FailureKind.POSTCONDITION,
            locations,
        )
        return self._confirm_failure(failure, origin)

    def _check_example(self, module: str, name: str, origin: Origin) -> Finding | None:
        """Run the statements of the head's docstring that succeed on the base."""
        docstring = _invoke(self._head, doc_examples.get_docstring, {"module": module, "name": name})
        if not docstring or not (">>>" in docstring or "::" in docstring):
            return None
        statements = _invoke(
            self._base, doc_examples.extract_example, {"module": module, "docstring": docstring}
        )
        self._head.reached_watched_lines.clear()
        failed = statements and _invoke(self._head, doc_examples.run_example, {"statements": statements})
        if statements != []:  # An example may change the SDK's global state.
            self._restart_processes()
        if not failed or failed[1].type in _ENVIRONMENTAL_ERRORS:
            return None
        index, error = failed
        is_mismatch = error.type == "AssertionError" and not error.frames
        symptom = "has another output than documented" if is_mismatch else f"raises {error.type}"
        title, body = f"The example of {name} {symptom}", "\n".join(statements[: index + 1])
        assertion = doc_examples.assert_documented_output.__name__
        definitions = copy_function(doc_examples.__name__, assertion) if assertion in body else ""
        failure = ScriptFailure(
            self._platform,
            module,
            name,
            title,
            assemble_script([definitions, body], f"{title}."),
            None if is_mismatch else error,
            FailureKind.WRONG_RESULT if is_mismatch else FailureKind.CRASH,
            self._site_index.list_locations(self._head.reached_watched_lines),
        )
        return self._confirm_failure(failure, origin)

    def _confirm_failure(self, failure: ScriptFailure, origin: Origin) -> Finding | None:
        return self._confirmer.confirm_failure(failure, self._head.interpreter, self._head.versions, origin)


def _list_flags(call: DirectCall) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+=(?:True|False)", call.expression))


def _has_sdk_error(outcome: CheckOutcome) -> bool:
    return outcome.status in ("crash", "skip") and outcome.error is not None


def _invoke(
    process: SdkProcess,
    function: Callable[..., Any],
    arguments: dict[str, Any],
    timeout_seconds: float = MAX_TIMEOUT_SECONDS,
) -> Any:
    """Return None if `function` raises, times out or ends the process, as generated calls may make it do."""
    invocation = Invocation(function.__module__, function.__name__, arguments, ("text",))
    reply = process.run(
        Request(invocation, "text", reset_namespace=True, records_lines=bool(process.watched_lines)),
        timeout_seconds,
    )
    return None if reply.error or reply.harness_error else reply.value

"""Triage of API failures. A failure's id is known at once, so only its first occurrence is reduced."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from qcross.cases.case import EMPTY_INPUT
from qcross.cases.policy import Trigger
from qcross.errors import CampaignCancelledError, HarnessError
from qcross.execution.api_executor import ApiExecutor
from qcross.oracles.verdicts import FailureKind
from qcross.platforms import Platform
from qcross.platforms.inlining import copy_function
from qcross.platforms.known_bugs import compute_id
from qcross.platforms.scripts import assemble_script
from qcross.records.findings import Finding, Origin, Variant
from qcross.reduction.shrink_choices import reduce_choices
from qcross.runtime.api.choices import ChoiceRecord
from qcross.runtime.api.messages import ApiScript, CheckOutcome, PropertySummary
from qcross.runtime.api.native_errors import is_native_fault
from qcross.triage.api_contrasts import add_trigger, find_contrast, generate_omissions
from qcross.triage.api_descriptions import add_called_function, describe_promise
from qcross.triage.api_ranking import iter_neighbors, rank_api_finding
from qcross.triage.api_titles import format_api_reproducer_title, format_api_title
from qcross.triage.confirmation import ScriptRunner
from qcross.triage.error_phrases import add_crash_site
from qcross.triage.naming import (
    is_missing_feature,
    is_rejection,
    name_api_caller,
    name_raising_function,
    select_hashed_message,
)
from qcross.triage.published import IdentifiedFailure, confirm_with_record
from qcross.triage.script_simplification import simplify_script
from qcross.triage.signatures import (
    find_sdk_frame,
    format_crash_site,
    get_module_owners,
    list_responsible_frames,
    normalize_message,
    sanitize_message,
)
from qcross.triage.source_locations import add_diagnostics, locate_script_failure
from qcross.triage.triager import MAX_CONFIRMATION_ATTEMPTS, TriageResult
from qcross.triage.variant_runner import start_time_budget
from qcross.triage.variants import VariantIndex, create_variant

REDUCTION_SECONDS = 5.0
MAX_REDUCTION_ATTEMPTS = 300
MAX_CONTRAST_ATTEMPTS = 6


def compute_api_id(platform: Platform, script: ApiScript, outcome: CheckOutcome) -> str:
    """An unintended exception has the id that it would have in a program's case."""
    if (error := outcome.error) is None:
        return compute_id(platform.name, outcome.component, script.property_name)
    if outcome.is_deliberate:  # One validator may raise for several causes.
        return compute_id(platform.name, format_crash_site(error), normalize_message(error.message))
    return compute_id(platform.name, format_crash_site(error), _get_hashed_entry(script, outcome))


def _get_hashed_entry(script: ApiScript, outcome: CheckOutcome) -> str:
    """A signal or a C++ library's error has neither a frame nor a message that identifies its cause."""
    error = None if outcome.is_deliberate else outcome.error
    return (
        script.entry_name
        if error and (error.type.startswith("SIG") or is_native_fault(error.message))
        else ""
    )


def _name_component(script: ApiScript, outcome: CheckOutcome) -> str:
    """Use only what `compute_api_id` hashes, except for a rejection, which is named after the call under test."""
    if outcome.error is None:
        return outcome.component
    is_evaluated = outcome.error.type == "NameError" or "eval(" in script.setup + script.check_call
    is_top_level = all(frame.function == "<module>" for frame in outcome.error.frames)
    if is_evaluated and is_top_level:  # It comes from text that the SDK wrote.
        return "eval(repr(...))"
    if is_rejection(outcome.error):
        return name_api_caller(outcome.error, script.entry_name)
    # The failure needs the function on the stack, but the entry may only have supplied its input.
    entry_name = "" if find_sdk_frame(outcome.error) else _get_hashed_entry(script, outcome)
    return entry_name.rpartition(".")[2] or name_raising_function(outcome.error)


def _compute_variant(platform: Platform, script: ApiScript, outcome: CheckOutcome) -> Variant:
    return create_variant(compute_api_id(platform, script, outcome), outcome.error)


def _is_same_failure(
    platform: Platform,
    script: ApiScript,
    outcome: CheckOutcome,
    other_script: ApiScript,
    other_outcome: CheckOutcome,
) -> bool:
    if other_outcome.status != outcome.status:
        return False
    return _compute_variant(platform, other_script, other_outcome) == _compute_variant(
        platform, script, outcome
    )


class ApiTriager:
    def __init__(self, script_runner: ScriptRunner, *, use_catalog: bool = True) -> None:
        self._script_runner, self._use_catalog = script_runner, use_catalog
        self._known_ids: set[str] = set()
        self._variants = VariantIndex()
        self._attempt_counts = Counter[tuple[str, bool]]()

    def add_triggers(self, triggers: Iterable[Trigger]) -> None:
        for trigger in triggers:
            self._known_ids.add(trigger.finding)
            self._variants.add_trigger(trigger)

    def triage_failure(
        self, executor: ApiExecutor, script: ApiScript, outcome: CheckOutcome, origin: Origin
    ) -> TriageResult:
        variant = _compute_variant(executor.platform, script, outcome)
        finding_id, attempt_key = variant.parent_id, (variant.id, bool(script.unconfirmed_reason))
        is_known = finding_id in self._known_ids and not self._variants.is_additional(variant)
        if is_known or self._attempt_counts[attempt_key] >= MAX_CONFIRMATION_ATTEMPTS:
            return TriageResult(finding_id)
        self._attempt_counts[attempt_key] += 1

        def confirm() -> Finding:
            reduced_script, reduced_outcome, passing_scripts = _reduce_script(executor, script, outcome)
            confirmed_scripts: dict[str, ApiScript] = {}

            def confirm_script(candidate: ApiScript, candidate_outcome: CheckOutcome) -> Finding:
                confirmed = self._confirm_finding(executor, candidate, candidate_outcome, origin)
                confirmed_scripts[confirmed.script] = candidate
                return confirmed

            is_same_failure = partial(_is_same_failure, executor.platform, reduced_script, reduced_outcome)
            finding = confirm_script(reduced_script, reduced_outcome)
            finding = rank_api_finding(finding, executor, reduced_script, is_same_failure, confirm_script)
            selected_script = confirmed_scripts[finding.script]
            finding = simplify_script(finding, self._script_runner, executor.process.raise_if_cancelled)
            return _add_contrast(finding, executor, selected_script, passing_scripts)

        name = executor.platform.name
        failure = IdentifiedFailure(
            finding_id, name, outcome.message, origin, {name: executor.process}, variant
        )
        finding = (
            confirm_with_record(failure, self._script_runner, confirm) if self._use_catalog else confirm()
        )
        if finding.unconfirmed_reason:
            return TriageResult(finding_id, finding)
        # The trigger matches no step. It tells other workers, and a resumed campaign, that the id is known.
        trigger = Trigger(finding_id, executor.platform.api_pipeline_name, "", variant_id=variant.id)
        self.add_triggers([trigger])
        return TriageResult(finding_id, finding, trigger)

    def _confirm_finding(
        self, executor: ApiExecutor, script: ApiScript, outcome: CheckOutcome, origin: Origin
    ) -> Finding:
        platform, process, error = executor.platform, executor.process, outcome.error
        frames = list_responsible_frames(error) if error else []
        component = _name_component(script, outcome)
        hashed_error = error and select_hashed_message(error)
        if error and outcome.is_deliberate:  # `compute_api_id` hashes this message.
            hashed_error = replace(error, message=normalize_message(error.message))
        title = format_api_title(platform, component, outcome.message, hashed_error)
        title = add_crash_site(title, component, error)
        promise = _find_property(executor, script).promise
        message = outcome.message if error else f"{component}: {outcome.message}"
        promise = describe_promise(promise, script, "" if error else message, platform.phrases.promises)
        definitions = copy_function(script.check_module, script.check_call.partition("(")[0])
        text = assemble_script(
            [definitions, script.setup, script.check_call], f"{title}.\n\n{promise}".strip()
        )
        interpreters, exit_reason = (
            {platform.name: process.interpreter},
            error.type if error else "AssertionError",
        )
        runs = self._script_runner.run_until_decided(
            text, interpreters, exit_reason, process.raise_if_cancelled
        )
        failed_runs = [run for run in runs if run.reproduces_failure(exit_reason)]
        run = (failed_runs or runs)[0]
        unconfirmed_reason = "" if failed_runs else "The reproducer does not fail in a fresh process."
        finding = Finding(
            id=compute_api_id(platform, script, outcome),
            title=title,
            reproducer_title=format_api_reproducer_title(
                platform, component, outcome.message, error, script.entry_name
            ),
            failure_kind=FailureKind.CRASH if error else FailureKind.WRONG_RESULT,
            missing_feature=is_missing_feature(error),
            platform=platform.name,
            project=get_module_owners()[
                frames[-1].package if frames else script.entry_name.partition(".")[0]
            ][1],
            component=component,
            message=sanitize_message(message),
            test_input=EMPTY_INPUT,
            script=text,
            script_platforms=(platform.name,),
            output=run.output,
            evidence=None,
            failed_runs=len(failed_runs),
            total_runs=len(runs),
            versions=process.versions,
            origin=origin,
            unconfirmed_reason=script.unconfirmed_reason or unconfirmed_reason,
            exit_reason=run.exit_reason,
            interpreters=interpreters,
            variant=_compute_variant(platform, script, outcome),
        )
        locations = locate_script_failure(finding, process, self._script_runner) if failed_runs else ()
        return replace(add_diagnostics(finding, run), locations=locations)


def _find_property(executor: ApiExecutor, script: ApiScript) -> PropertySummary:
    return next(item for item in executor.inventory.properties if item.name == script.property_name)


def _add_contrast(
    finding: Finding, executor: ApiExecutor, script: ApiScript, passing_scripts: list[ApiScript]
) -> Finding:
    """Return `finding` with the trigger of its `script` in its title and observations."""
    input_phrases, api_property = executor.platform.phrases.inputs, _find_property(executor, script)
    title = add_called_function(finding.reproducer_title, finding.script, api_property.entry_names)
    compare = partial(
        find_contrast, script, reproducer=finding.script, title=title, input_phrases=input_phrases
    )
    contrast = compare(passing_scripts)
    has_untested_feature = any(
        re.search(phrase.pattern, finding.script) and phrase.noun not in contrast.trigger
        for phrase in input_phrases
    )
    # After a signal, each execution would restart the SDK's process.
    can_execute = not (finding.unconfirmed_reason or finding.exit_reason.startswith("SIG"))
    if can_execute and (has_untested_feature or not any(contrast)):
        # Reduction tries only simpler choices, which misses a trigger that is the simplest one.
        neighbors = () if any(contrast) else iter_neighbors(executor, script)
        variants = chain(
            generate_omissions(script, finding.script), (item for item in neighbors if any(compare([item])))
        )
        passing_variants = (
            item
            for item in islice(variants, MAX_CONTRAST_ATTEMPTS)
            if executor.execute_script(item).status == "pass"
        )
        with suppress(CampaignCancelledError, HarnessError, SyntaxError):  # The finding needs no contrast.
            contrast = compare([*passing_scripts, *islice(passing_variants, 1)])
    new_title, sentences = add_trigger(title, contrast.trigger), [contrast.sentence]
    if (
        finding.failure_kind is not FailureKind.CRASH
        and (detail := title.partition(": ")[2]) not in new_title
    ):
        sentences.insert(0, f"{detail[0].upper()}{detail[1:]}.")
    return replace(
        finding, reproducer_title=new_title, observations=(*finding.observations, *filter(None, sentences))
    )


def _reduce_script(
    executor: ApiExecutor, script: ApiScript, outcome: CheckOutcome
) -> tuple[ApiScript, CheckOutcome, list[ApiScript]]:
    """Return the reduced script, its outcome, and the attempted scripts that passed."""
    has_time_left, passing_scripts = start_time_budget(REDUCTION_SECONDS), list[ApiScript]()
    outcomes = {(script.setup, script.check_call): outcome}  # Different choices may give the same source.

    def try_choices(choices: ChoiceRecord) -> ChoiceRecord | None:
        nonlocal script, outcome
        if not has_time_left():
            return None
        variant = executor.generate_script(script.entry_name, script.property_name, None, choices)
        if isinstance(variant, str) or (variant.unconfirmed_reason and not script.unconfirmed_reason):
            return None
        if (source := (variant.setup, variant.check_call)) not in outcomes:
            outcomes[source] = executor.execute_script(variant)
        variant_outcome = outcomes[source]
        if variant_outcome.status == "pass":
            passing_scripts.append(variant)
        if not _is_same_failure(executor.platform, script, outcome, variant, variant_outcome):
            return None
        script, outcome = variant, variant_outcome
        return variant.choices

    reduce_choices(script.choices, try_choices, MAX_REDUCTION_ATTEMPTS)
    return script, outcome, passing_scripts

"""Builds the finding of an identified program failure: its reproducer, locations and priority."""

from dataclasses import replace
from functools import partial
from itertools import chain, islice

from qcross.execution.call_results import Execution
from qcross.execution.sdk_process import SdkProcessPool
from qcross.execution.servers import get_server_versions
from qcross.platforms import Reader, Simulator
from qcross.platforms.scripts import assemble_script
from qcross.program import Program
from qcross.records.findings import Finding, Origin
from qcross.records.priorities import estimate_priority, has_existing_steps
from qcross.triage import naming, ranking
from qcross.triage.circuit_differences import describe_defect
from qcross.triage.confirmation import ScriptRunner
from qcross.triage.error_phrases import add_crash_site
from qcross.triage.exact_candidates import generate_exact_candidates, get_platform_names
from qcross.triage.localization import FaultLocation, locate_fault
from qcross.triage.passing_changes import find_changed_expression, find_passing_changes, find_peculiarity
from qcross.triage.phrase_lookup import describe_component
from qcross.triage.sampled_candidates import generate_sampled_candidates
from qcross.triage.script_simplification import simplify_script
from qcross.triage.script_trimming import trim_script
from qcross.triage.signatures import sanitize_message
from qcross.triage.source_locations import add_diagnostics, locate_program_failure, relocalize_finding
from qcross.triage.syntax_triggers import describe_syntax, reduce_whitespace
from qcross.triage.titles import format_reproducer_title, format_title, locate_raising_call
from qcross.triage.trigger_conditions import TriggerConditions
from qcross.triage.variant_runner import VariantRunner

MAX_CANDIDATES = 3


def _describe_trigger(
    finding: Finding, execution: Execution, location: FaultLocation, runner: VariantRunner, phrases: list[str]
) -> Finding:
    """Return `finding` with its passing changes, and with `phrases` and those that the changes justify."""
    script, is_text_correct = finding.script, location.is_text_correct
    phrase, change = find_peculiarity(execution, script, runner, is_text_correct=is_text_correct) or ("", "")
    changes = (
        (change,)
        if change
        else find_passing_changes(execution, script, runner, is_text_correct=is_text_correct)
    )
    result = execution.call_results[-1]
    # An option of a simulator may select an observable, which is not part of the program.
    if (
        not phrase
        and changes
        and isinstance(result.call.step, Simulator)
        and changes[0].split("\n")[0][1:] in result.source
    ):
        phrase = (expression := find_changed_expression(changes[0])) and f"`{expression}`"
    return replace(finding, input_phrases=tuple(filter(None, (*phrases, phrase))), passing_changes=changes)


class FindingBuilder:
    def __init__(self, processes: SdkProcessPool, script_runner: ScriptRunner) -> None:
        self._processes, self._script_runner = processes, script_runner

    def create_finding(
        self,
        finding_id: str,
        execution: Execution,
        location: FaultLocation,
        conditions: TriggerConditions,
        origin: Origin,
        runner: VariantRunner,
    ) -> Finding:
        hashed_location, hashed_conditions = naming.select_hashed_parts(location, conditions)
        if (error := location.failure.error) and naming.is_rejection(error):
            hashed_location = locate_raising_call(hashed_location)

        def format_list_title(program: Program) -> str:
            # A title must not name what the failure turned out not to need.
            title = format_title(hashed_location, hashed_conditions.restrict_to(program), program)
            return add_crash_site(title, hashed_location.component, location.failure.error)

        title = format_list_title(execution.test_input.program)
        platforms = get_platform_names(execution)
        finding = Finding(
            id=finding_id,
            title=title,
            failure_kind=location.failure.kind,
            missing_feature=naming.is_missing_feature(location.failure.error),
            platform=location.platform,
            project=location.project,
            component=hashed_location.component,
            message=sanitize_message(location.failure.message),
            test_input=execution.test_input,
            script=assemble_script((result.source for result in execution.call_results), title + "."),
            script_platforms=platforms,
            output="",
            evidence=None,
            failed_runs=0,
            total_runs=0,
            versions=self._processes.get_versions(platforms),
            origin=origin,
            interpreters=self._processes.get_interpreters(platforms),
            unconfirmed_reason="No SDK-only script can reproduce the failure.",
        )
        finding = self._confirm_reproducer(finding, execution, location, runner)

        def confirm_variant(finding: Finding, variant: Execution, runner: VariantRunner) -> Finding:
            finding = replace(finding, title=format_list_title(variant.test_input.program))
            return self._confirm_variant(finding, variant, runner)

        finding = self._complete_finding(finding, execution, location, runner, confirm_variant)
        program = finding.test_input.program
        earlier_calls = finding.test_input.calls[1 : -len(execution.checked_results)]
        producers = [
            call.step.component or call.step_name for call in earlier_calls if not call.only_if_needed
        ]
        title = format_reproducer_title(
            location,
            conditions.restrict_to(program),
            program,
            finding.defect,
            "".join(producers[-1:]),
            finding.input_phrases,
        )
        reason = execution.call_results[-1].call.step.get_unconfirmed_reason(location.failure.message)
        return replace(
            finding, reproducer_title=title, unconfirmed_reason=finding.unconfirmed_reason or reason
        )

    def _complete_reproducer(
        self, finding: Finding, execution: Execution, location: FaultLocation, runner: VariantRunner
    ) -> Finding:
        """Simplify the script and describe its failure. Its input may be a variant of that of `execution`."""
        simplify = partial(
            simplify_script, runner=self._script_runner, raise_if_cancelled=self._processes.raise_if_cancelled
        )
        finding = replace(finding, defect="", input_phrases=(), passing_changes=())
        if finding.unconfirmed_reason or runner.is_hang:
            return simplify(finding)
        if finding.test_input != execution.test_input:
            execution = runner.run(finding.test_input)
            if not execution.failure:
                return simplify(finding)
            if isinstance(execution.call_results[-1].call.step, Reader):
                location = locate_fault(execution, runner)
        phrases = describe_syntax(execution)
        if reduction := reduce_whitespace(execution, runner):
            reduced = self._confirm_reproducer(finding, reduction[0], location, runner)
            if reduced.failed_runs:
                finding, execution = reduced, reduction[0]
                phrases = describe_syntax(execution, whitespace_phrase=reduction[1])
        finding = _describe_trigger(simplify(finding), execution, location, runner, phrases)
        call = execution.call_results[-1].call
        subject = describe_component(call.platform, location.component)
        finding = trim_script(finding, subject, self._script_runner, self._processes.raise_if_cancelled)
        return replace(finding, defect=describe_defect(execution, location))

    def retriage_finding(self, finding: Finding) -> Finding:
        """Return the stored `finding` with a new reproducer, locations and priority, and with the same id and title.

        It keeps its reproducer if it has no program, or if its program does not fail as that reproducer does.
        """
        runner, test_input = VariantRunner(self._processes, finding.failure_kind), finding.identifying_input
        is_executable = test_input.calls and has_existing_steps(test_input) and not runner.is_hang
        execution = runner.run(test_input) if is_executable else None
        if (
            execution
            and execution.failure
            and execution.call_results[-1].call_index == len(test_input.calls) - 1
        ):
            location = locate_fault(execution, runner)
            confirmed = self._confirm_variant(replace(finding, minimal_input=None), execution, runner)
            is_same_failure = (location.failure.kind, confirmed.exit_reason) == (
                finding.failure_kind,
                finding.exit_reason,
            )
            if is_same_failure and not confirmed.unconfirmed_reason:
                return self._complete_finding(confirmed, execution, location, runner, self._confirm_variant)
        return estimate_priority(relocalize_finding(finding, self._processes, self._script_runner))

    def add_locations(
        self, finding: Finding, execution: Execution, location: FaultLocation, runner: VariantRunner
    ) -> Finding:
        if finding.unconfirmed_reason:
            return finding
        locations = locate_program_failure(execution, location.component, runner, self._script_runner)
        return replace(finding, locations=locations)

    def _complete_finding(
        self,
        finding: Finding,
        execution: Execution,
        location: FaultLocation,
        runner: VariantRunner,
        confirm_variant: ranking.ConfirmVariant,
    ) -> Finding:
        """Return `finding` with its locations, its priority and a simplified script."""
        finding = self.add_locations(finding, execution, location, runner)
        finding = ranking.rank_finding(finding, execution, runner, confirm_variant)
        return self._complete_reproducer(finding, execution, location, runner)

    def _confirm_variant(self, finding: Finding, execution: Execution, runner: VariantRunner) -> Finding:
        location = locate_fault(execution, runner)
        finding = replace(
            finding,
            # The message of a crash identifies it in the catalog.
            message=finding.message if location.failure.error else sanitize_message(location.failure.message),
            versions=self._processes.get_versions(get_platform_names(execution)),
            unconfirmed_reason="No SDK-only script can reproduce the failure.",
        )
        return self._confirm_reproducer(finding, execution, location, runner)

    def _confirm_reproducer(
        self, finding: Finding, execution: Execution, location: FaultLocation, runner: VariantRunner
    ) -> Finding:
        generators = generate_exact_candidates, generate_sampled_candidates
        candidates = chain.from_iterable(generator(execution, location, runner) for generator in generators)
        for candidate in islice(candidates, MAX_CANDIDATES):
            script = assemble_script(candidate.fragments, finding.title + ".")
            interpreters = self._processes.get_interpreters(candidate.platforms)
            runs = self._script_runner.run_until_decided(
                script, interpreters, candidate.exit_reason, self._processes.raise_if_cancelled
            )
            failed_runs = [run for run in runs if run.reproduces_failure(candidate.exit_reason)]
            finding = replace(
                finding,
                test_input=candidate.test_input,
                script=script,
                script_platforms=candidate.platforms,
                interpreters=interpreters,
                output=(failed_runs or runs)[0].output,
                exit_reason=(failed_runs or runs)[0].exit_reason,
                evidence=candidate.evidence,
                failed_runs=len(failed_runs),
                total_runs=len(runs),
                unconfirmed_reason="" if failed_runs else "The reproducer does not fail in a fresh process.",
            )
            finding = add_diagnostics(finding, (failed_runs or runs)[0])
            if failed_runs:
                break
        # Queried last, because a script also fails if its server has exited.
        server_versions = get_server_versions(self._processes, finding.services)
        return replace(finding, versions=finding.versions | server_versions)

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib.resources import files

from pydantic import TypeAdapter

from qcross.cases import Call, TestInput
from qcross.cases.call_sequence import make_default_call
from qcross.cases.policy import Trigger
from qcross.execution.call_results import Execution
from qcross.execution.sdk_process import SdkProcessPool
from qcross.oracles.verdicts import FailureKind
from qcross.platforms import Platform
from qcross.platforms.known_bugs import ALL_STEPS, BugTrigger, FailureMode, KnownBug, load_catalog
from qcross.program import Instruction, Program, walk
from qcross.program.editing import edit_program
from qcross.reduction.shrink_programs import try_build
from qcross.triage.attribution import attribute_failure
from qcross.triage.localization import FaultLocation, locate_fault
from qcross.triage.signatures import compute_signature
from qcross.triage.variant_runner import BASE_TIMEOUT_SECONDS, VariantRunner

type _Match = tuple[KnownBug, BugTrigger, Call]

EXAMPLES_FILE_NAME = "known_bug_examples.json"


@cache
def load_examples(platform: Platform) -> dict[str, TestInput]:
    """Return a minimal failing input for each bug id that has one."""
    path = files(platform.catalog_package) / EXAMPLES_FILE_NAME if platform.catalog_package else None
    content = path.read_bytes() if path and path.is_file() else b"{}"
    return TypeAdapter(dict[str, TestInput]).validate_json(content)


class CatalogMatcher:
    """Looks up known bugs for the releases that `sdk_processes` run."""

    def __init__(self, processes: SdkProcessPool) -> None:
        self._processes = processes
        self._example_results: dict[str, bool] = {}

    def find_bug_id(self, execution: Execution, location: FaultLocation, runner: VariantRunner) -> str | None:
        match = self.find_bug(execution, location, runner)
        return match[0].id if match else None

    def find_bug(
        self, execution: Execution, location: FaultLocation, runner: VariantRunner
    ) -> tuple[KnownBug, BugTrigger] | None:
        """Return the first bug that the installed release has, with its trigger that `execution` needs."""
        for bug, trigger, call in iter_matches(execution, location):
            is_present = self.is_present(bug, call.platform, execution)
            if is_present and _is_required(trigger, call, execution, runner):
                return bug, trigger
        return None

    def is_present(self, bug: KnownBug, platform: Platform, execution: Execution) -> bool:
        if load_catalog(platform).is_listed_version(bug, self._processes[platform.name].versions):
            return True
        if (example := load_examples(platform).get(bug.id)) is None:
            return False
        if bug.id not in self._example_results:
            # A writer's example may end with a reader from an SDK that this campaign does not have.
            if example.calls[-1].platform is not platform:
                example = replace(example, calls=(*example.calls[:-1], execution.checked_results[-1].call))
            self._example_results[bug.id] = self.is_reproduced(bug, example)
        return self._example_results[bug.id]

    def is_reproduced(self, bug: KnownBug, example: TestInput) -> bool:
        """Return whether `example` fails on the installed release in a way that matches a trigger of `bug`."""
        runner = VariantRunner(self._processes, FailureKind.CRASH)
        can_hang = any("hang" in trigger.modes for trigger in bug.triggers)
        timeout_seconds = BASE_TIMEOUT_SECONDS if can_hang else self._processes.timeout_seconds
        execution = runner.run(example, timeout_seconds=timeout_seconds)
        if execution.failure is None:
            return False
        location = locate_fault(execution, VariantRunner(self._processes, execution.failure.kind))
        return any(match is bug for match, _, _ in iter_matches(execution, location))


def iter_matches(execution: Execution, location: FaultLocation) -> Iterator[_Match]:
    """Yield each trigger that the failure satisfies, in order of precedence, for any installed release."""
    calls = [result.call for result in execution.checked_results]
    calls = [call for call in calls if call.platform_name == location.platform] or calls
    platform = calls[-1].platform
    if location.is_in_pass:
        steps = (step for step in platform.steps if step.component == location.component)
        calls += [make_default_call(platform, step.name) for step in steps]
    error = location.failure.error
    mode: FailureMode = "wrong" if error is None else "hang" if error.is_timeout else "error"
    program, build_call = execution.test_input.program, execution.test_input.calls[0]
    candidates = [
        (bug, trigger, call)
        for call in calls
        for bug, trigger in load_catalog(call.platform).iter_triggers(call.step_name)
        if trigger.matches_failure(mode, error.message if error else "")
    ]
    candidates.sort(key=lambda candidate: (not candidate[0].key, ALL_STEPS in candidate[1].steps))
    for bug, trigger, call in candidates:
        if trigger.matches_input(program, call.step, build_call.options | call.options):
            yield bug, trigger, call


def _is_required(trigger: BugTrigger, call: Call, execution: Execution, runner: VariantRunner) -> bool:
    """Return whether the input passes when any one condition of `trigger` is removed from its input."""
    test_input = execution.test_input
    step_name = call.name if trigger.options else test_input.calls[-1].name
    conditions = Trigger("", step_name, compute_signature(execution) or "", trigger.features, trigger.options)
    if attribute_failure(execution, [conditions], runner)[0] is None:
        return False
    if trigger.predicate is None:
        return True

    def drop_node(target_node: Instruction) -> Program | None:
        return try_build(edit_program, test_input.program, lambda node: [] if node is target_node else [node])

    options = test_input.calls[0].options | call.options
    return not any(
        variant
        and not trigger.predicate(variant, options)
        and runner.run_if_same_failure(execution, replace(test_input, program=variant))
        for variant in map(drop_node, walk(test_input.program.operations))
    )

"""Attribution of a failure to an existing finding, provided that removing its trigger removes the failure."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from qcross.cases import TestInput
from qcross.cases.policy import Trigger
from qcross.execution.call_results import Execution
from qcross.platforms import Reader, Writer
from qcross.program import Instruction, Program
from qcross.program.editing import edit_program
from qcross.program.features import get_node_features
from qcross.reduction.shrink_programs import normalize_names, normalize_symbols, try_build
from qcross.triage.shrink_inputs import replace_call
from qcross.triage.signatures import compute_signature, get_compatible_signatures
from qcross.triage.variant_runner import VariantRunner, truncate_at_failure


def attribute_failure(
    execution: Execution, triggers: Iterable[Trigger], runner: VariantRunner
) -> tuple[str | None, Execution]:
    """Return the id of the matching finding or None, and `execution` with the irrelevant triggers removed."""
    # Specific triggers are tested first, so that their hits are not attributed to a general trigger.
    for trigger in sorted(triggers, key=lambda item: -len(item.needs) - len(item.options) - len(item.after)):
        if not matches_trigger(trigger, execution):
            continue
        for variant in _remove_trigger(execution.test_input, trigger):
            if compute_signature(rerun := runner.run(variant)) == compute_signature(execution):
                execution = truncate_at_failure(rerun)
                break
        else:
            return trigger.finding, execution
    return None, execution


def matches_trigger(trigger: Trigger, execution: Execution) -> bool:
    calls = {result.call.name: result.call for result in execution.call_results}
    return (
        trigger.signature in get_compatible_signatures(execution)
        and all(name in calls for name in (trigger.step, *trigger.after))
        and set(trigger.options)
        <= set(calls[trigger.step].step.list_non_default_options(calls[trigger.step].options))
        and trigger.matches_features(execution.test_input.program.features)
    )


def _remove_trigger(test_input: TestInput, trigger: Trigger) -> Iterator[TestInput]:
    """Yield variants of `test_input` that each lack one condition of `trigger`, and so cannot trigger its bug."""
    for call_index, call in enumerate(test_input.calls):
        for option in trigger.options if call.name == trigger.step else ():
            default_call = call.replace_options(**{option: call.step.options[option][0]})
            yield replace_call(test_input, call_index, default_call)
        if call.name in trigger.after and not isinstance(call.step, Reader):
            stop = call_index + (2 if isinstance(call.step, Writer) else 1)
            if stop < len(test_input.calls) and test_input.calls[stop].platform is call.platform:
                yield replace(test_input, calls=test_input.calls[:call_index] + test_input.calls[stop:])
    for features in trigger.needs:
        program = _remove_features(test_input.program, features)
        if program and program.features.isdisjoint(features):
            yield replace(test_input, program=program)


def _remove_features(program: Program, features: frozenset[str]) -> Program | None:
    def edit_node(node: Instruction) -> list[Instruction]:
        return [node] if features.isdisjoint(get_node_features(node)) else []

    if "odd-symbol" in features:
        return normalize_symbols(program)
    if "odd-name" in features:
        return normalize_names(program)
    if features & {"qubit-registers", "loose-qubit"}:
        return replace(program, qubit_registers=())
    return try_build(edit_program, program, edit_node)

"""Avoidance of known bugs, so that frequent failures do not exhaust the budget or mask other bugs."""

from dataclasses import dataclass
from random import Random

from qcross.cases.generator import ProgramConstraints
from qcross.cases.pipelines import Pipeline, StepRef
from qcross.cases.policy import AVOIDANCE_PROBABILITY, SETUP_AVOIDANCE_PROBABILITY, Policy, Trigger
from qcross.program import Program

BASE_FEATURES = frozenset({"measure", "mid-measure", "partial-measure", "key", "if", "block", "symbol"})
"""Many features depend on these, so a trigger's other conditions are excluded first."""


@dataclass(frozen=True)
class AvoidancePlan:
    constraints: ProgramConstraints
    default_options: frozenset[tuple[str, str]]


def avoid_known_bugs(pipeline: Pipeline, policy: Policy, rng: Random) -> AvoidancePlan | None:
    """Exclude features that the installed release lacks and, with high probability, one condition of each trigger.

    Return None if a trigger that is to be avoided has no condition that can be excluded.
    """
    constraints, default_options = pipeline.constraints, set[tuple[str, str]]()
    for step_ref in (StepRef(pipeline.platform, pipeline.platform.build), *pipeline.step_refs):
        release = policy.releases.get(step_ref.platform.main_project.package)
        unavailable_names = frozenset(
            feature
            for feature in step_ref.step.features_since
            if release and step_ref.step.get_unavailable_reason(release, [feature])
        )
        constraints = constraints.exclude_features(unavailable_names - constraints.required_features)
        default_options.update((step_ref.name, option) for option in unavailable_names)
    triggers = _list_triggers(pipeline, policy)
    for trigger in rng.sample(triggers, len(triggers)):
        trigger_options = [(trigger.step, option) for option in trigger.options]
        is_reachable = trigger.matches_features(constraints.features)
        is_reachable = is_reachable and default_options.isdisjoint(trigger_options)
        is_pipeline_step = any(step_ref.name == trigger.step for step_ref in pipeline.step_refs)
        probability = AVOIDANCE_PROBABILITY if is_pipeline_step else SETUP_AVOIDANCE_PROBABILITY
        if not is_reachable or rng.random() > probability:
            continue
        feature_sets = [names for names in trigger.needs if not names & constraints.required_features]
        choices: list[frozenset[str] | tuple[str, str]]
        choices = [*(names for names in feature_sets if not names & BASE_FEATURES), *trigger_options]
        if not (choices := choices or [*feature_sets]):
            return None
        if isinstance(choice := rng.choice(choices), tuple):
            default_options.add(choice)
        else:
            constraints = constraints.exclude_features(choice)
    return AvoidancePlan(constraints, frozenset(default_options))


def is_trigger_free(pipeline: Pipeline, program: Program, policy: Policy) -> bool:
    triggers = (trigger for step_ref in pipeline.step_refs for trigger in policy.get_triggers(step_ref.name))
    return not any(trigger.matches_features(program.features) for trigger in triggers)


def _list_triggers(pipeline: Pipeline, policy: Policy) -> list[Trigger]:
    preparations = [
        StepRef(step_ref.platform, step_ref.platform.get_step(name))
        for step_ref in pipeline.step_refs
        for name in step_ref.step.prepare
    ]
    step_refs = [StepRef(pipeline.platform, pipeline.platform.build), *preparations, *pipeline.step_refs]
    return [trigger for step_ref in step_refs for trigger in policy.get_triggers(step_ref.name)]

"""The planner, which generates a case from a seed, a case number and a policy.

A sampled case runs one program and its follow-up on several platforms. A focused case generates a program for one
pipeline and is checked exactly, at about 1% of the cost. Generating and building the program is most of that
cost, so other pipelines that accept the program reuse it in secondary runs.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from random import Random
from typing import Literal

from qcross.cases import plugins
from qcross.cases.avoidance import avoid_known_bugs, is_trigger_free
from qcross.cases.call_sequence import CallSequenceBuilder
from qcross.cases.case import EMPTY_INPUT, Call, Case, Run, TestInput
from qcross.cases.catalog_avoidance import TriggerFilter
from qcross.cases.generator import ProgramConstraints
from qcross.cases.identifiers import SdkIdentifiers
from qcross.cases.pipelines import Pipeline, get_platform_constraints, list_pipelines
from qcross.cases.policy import SAMPLED, Policy
from qcross.cases.preset import Preset
from qcross.cases.relation import Relation, Subprogram
from qcross.errors import BadInput
from qcross.platforms import Platform, Sampler
from qcross.program import Program

CORPUS_GENERATOR = "corpus"
"""With a corpus, this generator produces half of the programs, unless the preset gives it a weight."""
MAX_ATTEMPTS = 12
EXTRA_RELATION_PROBABILITY = 0.3
"""The probability of adding each further relation to a focused case."""


def get_enabled_pipelines(preset: Preset, services: Collection[str] = ()) -> dict[str, Pipeline]:
    """Return the pipelines of `preset` by name. Raise BadInput if it lists a step that is in none of them."""
    pipelines = {
        pipeline.name: pipeline
        for relation in preset.relations
        for pipeline in list_pipelines(plugins.load_relations()[relation], preset.platforms, services)
        if not preset.steps or all(step_ref.name in preset.steps for step_ref in pipeline.step_refs)
    }
    used_steps = {step_ref.name for pipeline in pipelines.values() for step_ref in pipeline.step_refs}
    for step in preset.steps:
        if step not in used_steps and step.partition("/")[0] in preset.platforms:
            raise BadInput(f"No pipeline contains the step {step}. Add its relation, writer or reader.")
    return pipelines


def sample_program(
    rng: Random, constraints: ProgramConstraints, weights: Mapping[str, float]
) -> Program | None:
    """Return a program that satisfies `constraints`, from the generators that `weights` names, or None."""
    for name in rng.choices(list(weights), list(weights.values()), k=MAX_ATTEMPTS) if weights else ():
        program = plugins.load_generators()[name].generate_program(rng, constraints)
        if program is not None and constraints.is_satisfied_by(program):
            return program
    return None


class Planner:
    def __init__(
        self,
        preset: Preset,
        seed: int,
        corpus: tuple[Program, ...] = (),
        services: Collection[str] = (),
        releases: Mapping[str, str] | None = None,
    ) -> None:
        self.preset, self.seed, self.corpus = preset, seed, corpus
        self.platforms = [plugins.load_platforms()[name] for name in preset.platforms]
        self.relations = [plugins.load_relations()[name] for name in preset.relations]
        self.pipelines = get_enabled_pipelines(preset, services)
        self.api_platforms = {
            platform.api_pipeline_name: platform
            for platform in self.platforms
            if preset.api_share and platform.supports_api_cases(releases or {})
        }
        self._pipeline_groups: dict[tuple[str, str], list[Pipeline]] = {}
        for pipeline in self.pipelines.values():
            self._pipeline_groups.setdefault((pipeline.platform.name, pipeline.relation), []).append(pipeline)

    def generate_case(self, case_number: int, policy: Policy) -> Case:
        rng = Random(f"{self.seed}/{case_number}")
        trigger_filter = TriggerFilter(policy.avoided_bug_ids, f"{self.seed}/{case_number}")
        for _ in range(MAX_ATTEMPTS * MAX_ATTEMPTS):
            pipeline_name = policy.sample_pipeline(rng)
            if pipeline_name in self.api_platforms:  # Its script is generated in the SDK's process.
                return Case(case_number, pipeline_name, EMPTY_INPUT.program, ())
            if case := trigger_filter.plan_case(
                partial(self._plan_sampled_case, case_number, rng)
                if pipeline_name == SAMPLED
                else partial(self._plan_focused_case, case_number, self.pipelines[pipeline_name], rng, policy)
            ):
                return case
        raise BadInput(f"No generator in {list(self.preset.generators)} satisfies the preset's constraints.")

    def _create_builder(
        self, platform: Platform, program: Program, rng: Random, build_call: Call | None = None
    ) -> CallSequenceBuilder:
        builder = CallSequenceBuilder(platform, program, rng, self.preset.shots, build_call)
        builder.fixed_options = self.preset.options
        return builder

    def _generate_program(self, rng: Random, constraints: ProgramConstraints) -> Program | None:
        if not constraints.is_device_scale:
            constraints = replace(constraints, max_qubits=min(constraints.max_qubits, self.preset.max_qubits))
        weights = {
            name: weight
            for name, weight in self.preset.generators.items()
            if weight and plugins.load_generators()[name].is_device_scale == constraints.is_device_scale
        }
        if self.corpus and not constraints.is_device_scale:
            weights.setdefault(CORPUS_GENERATOR, sum(weights.values()) or 1.0)
            constraints = replace(constraints, corpus=self.corpus)
        return sample_program(rng, constraints, weights)

    def _sample_platforms(self, rng: Random) -> list[Platform]:
        """Return two or three platforms, because the features that all platforms share are few.

        A preset that is not adaptive and has at most three, such as `thesis`, uses all of them in every case.
        """
        platforms = [platform for platform in self.platforms if platform.sampler]
        if len(platforms) <= (2 if self.preset.adaptive else 3):
            return platforms
        return sorted(rng.sample(platforms, rng.randint(2, 3)), key=platforms.index)

    def _plan_sampled_case(self, case_number: int, rng: Random) -> Case | None:
        if not (platforms := self._sample_platforms(rng)):
            return None
        constraints = _intersect_constraints(platforms)
        source = self._generate_program(rng, constraints.exclude_features(frozenset({"symbol"})))
        if source is None:
            return None
        relations = rng.sample(self.relations, len(self.relations))
        relation_count = rng.randint(1, self.preset.max_relations)
        selected_relations = relations[:relation_count]
        # If no selected relation applies on a platform, the first of the others that does is used there.
        fallback_relations = [[relation] for relation in relations[relation_count:] if not relation.rewrite]
        subprograms, rewrite_names = _apply_rewrites(source, selected_relations, rng, constraints)
        source_subprograms, runs = [Subprogram.from_program(source)], []
        for platform in platforms:
            runs.append(self._plan_sampled_run(platform, "source", source_subprograms, [], [], rng))
            follow_ups = (
                self._plan_sampled_run(platform, "follow-up", subprograms, rewrite_names, candidate, rng)
                for candidate in (selected_relations, *fallback_relations)
            )
            runs.append(next((run for run in follow_ups if run and run.relations), None))
        return Case(case_number, SAMPLED, source, tuple(filter(None, runs)))

    def _plan_sampled_run(
        self,
        platform: Platform,
        role: Literal["source", "follow-up"],
        subprograms: Sequence[Subprogram],
        rewrite_names: Sequence[str],
        relations: Sequence[Relation],
        rng: Random,
    ) -> Run | None:
        groups = [self._pipeline_groups.get((platform.name, relation.name), []) for relation in relations]
        groups = [rng.sample(pipelines, len(pipelines)) for pipelines in groups]
        terminal_pipelines = [pipeline for group in groups for pipeline in group if pipeline.is_terminal]
        builders = [self._create_builder(platform, subprogram.program, rng) for subprogram in subprograms]
        for builder in builders:
            for pipelines in groups:
                builder.add_first_applicable(pipeline for pipeline in pipelines if not pipeline.is_terminal)
            for name in platform.default_steps:
                if not builder.has_called(platform.get_step(name)):
                    builder.add_step(name)
            if not _add_terminal_steps(builder, terminal_pipelines):
                return None
        return _create_run(role, builders, subprograms, rewrite_names)

    def _plan_focused_case(self, number: int, pipeline: Pipeline, rng: Random, policy: Policy) -> Case | None:
        if not (plan := avoid_known_bugs(pipeline, policy, rng)):
            return None
        identifiers = policy.identifiers.get(pipeline.platform.name, SdkIdentifiers())
        source = self._generate_program(rng, replace(plan.constraints, identifiers=identifiers.names))
        if source is None:
            return None
        extra_relations: list[Relation] = []
        max_extra_count = self.preset.max_relations - 1
        while len(extra_relations) < max_extra_count and rng.random() < EXTRA_RELATION_PROBABILITY:
            extra_relations.append(rng.choice(self.relations))
        subprograms, rewrite_names = _apply_rewrites(source, extra_relations, rng, plan.constraints)
        platform, programs = pipeline.platform, [subprogram.program for subprogram in subprograms]
        check_program = platform.build.check_precondition
        if check_program and any(check_program(program, {}) for program in programs):
            return None
        builders = [self._create_builder(platform, program, rng) for program in programs]
        for builder in builders:
            builder.default_options = plan.default_options
            for relation in extra_relations:
                group = self._pipeline_groups.get((platform.name, relation.name), [])
                group = [
                    candidate
                    for candidate in group
                    if policy.weights.get(candidate.name) and not candidate.is_terminal
                ]
                if group:
                    extra_pipeline = rng.choices(
                        group, [policy.weights[candidate.name] for candidate in group]
                    )[0]
                    if is_trigger_free(extra_pipeline, builder.program, policy):
                        builder.add_pipeline(extra_pipeline)
            builder.identifiers = identifiers
            if not builder.add_pipeline(pipeline):
                return None
        run = _create_run("follow-up", builders, subprograms, rewrite_names)
        secondary_runs = {
            name: self._plan_secondary_run(self.pipelines[name], pipeline, run.inputs[0], rng, policy)
            for name in policy.sample_secondary_pipelines(run.platform, rng)
            if name != pipeline.name
        }
        return Case(number, pipeline.name, source, (run,), secondary_runs)

    def _plan_secondary_run(
        self, pipeline: Pipeline, primary: Pipeline, primary_input: TestInput, rng: Random, policy: Policy
    ) -> Run | None:
        """Return a run of `pipeline` on the circuit that `primary_input` builds, if it is applicable."""
        program = primary_input.program
        if not pipeline.constraints.is_satisfied_by(program) or not primary.has_feature_coverage(pipeline):
            return None
        if not is_trigger_free(pipeline, program, policy):
            return None
        builder = self._create_builder(pipeline.platform, program, rng, primary_input.calls[0])
        builder.identifiers = policy.identifiers.get(pipeline.platform.name, builder.identifiers)
        if not builder.add_pipeline(pipeline):
            return None
        return _create_run("follow-up", [builder], [Subprogram.from_program(program)], [])


def _intersect_constraints(platforms: Sequence[Platform]) -> ProgramConstraints:
    """Return the constraints under which all `platforms` build and sample. Symbols are allowed: they get bound."""
    features = frozenset.intersection(
        *(get_platform_constraints(platform).features for platform in platforms)
    )
    samplers = (platform.get_step(platform.sampler) for platform in platforms)
    features -= frozenset[str]().union(*(sampler.rejects for sampler in samplers)) - {"symbol"}
    max_qubits = min(platform.build.max_qubits for platform in platforms)
    return ProgramConstraints(features, max_qubits, frozenset({"measure"}))


def _apply_rewrites(
    source: Program, relations: Iterable[Relation], rng: Random, constraints: ProgramConstraints
) -> tuple[list[Subprogram], list[str]]:
    """Apply the rewrites of `relations` in order. Return the subprograms and the names of the rewrites that applied."""
    subprograms, applied_names = [Subprogram.from_program(source)], []
    for relation in relations:
        if relation.rewrite is None or not relation.required_features <= constraints.features:
            continue
        subprogram = rng.choice(subprograms)
        children = relation.rewrite(subprogram.program, rng, constraints)
        if children and all(constraints.is_satisfied_by(child.program) for child in children):
            subprograms.remove(subprogram)
            subprograms += [_compose_bit_maps(child, subprogram) for child in children]
            applied_names.append(relation.name)
    return subprograms, applied_names


def _compose_bit_maps(child: Subprogram, parent: Subprogram) -> Subprogram:
    parent_bits, child_bits = parent.original_bits, child.original_bits
    bit_map = {bit: parent_bits[target] for bit, target in child_bits.items() if target in parent_bits}
    return Subprogram(child.program, bit_map)


def _add_terminal_steps(builder: CallSequenceBuilder, pipelines: Sequence[Pipeline]) -> bool:
    """Add the first applicable of `pipelines`, and a sampler. Return whether a sampler was added."""
    for pipeline in pipelines:
        if isinstance(pipeline.step_refs[-1].step, Sampler):
            if builder.add_pipeline(pipeline):
                return True
        elif pipeline.step_refs[-1].platform is builder.platform and copy(builder).add_pipeline(pipeline):
            # A simulator's preparation may remove measurements, so the sampler runs first.
            has_sampler = builder.add_step(builder.platform.sampler)
            builder.add_pipeline(pipeline)
            return has_sampler
    return builder.add_step(builder.platform.sampler)


def _create_run(
    role: Literal["source", "follow-up"],
    builders: Sequence[CallSequenceBuilder],
    subprograms: Sequence[Subprogram],
    rewrite_names: Sequence[str],
) -> Run:
    relations = dict.fromkeys([*rewrite_names, *(name for builder in builders for name in builder.relations)])
    inputs = tuple(builder.build_input() for builder in builders)
    source_bits = tuple(subprogram.original_bits for subprogram in subprograms)
    return Run(builders[0].platform.name, role, tuple(relations), inputs, source_bits)

"""Pipelines: the step sequences with which platforms implement a relation."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise, product
from typing import NamedTuple

from qcross.cases import plugins
from qcross.cases.generator import ProgramConstraints
from qcross.cases.relation import Relation
from qcross.platforms import Platform, Reader, Sampler, Simulator, Step, Transform, Writer
from qcross.platforms.graphs import DEVICE_QUBIT_COUNTS
from qcross.program.features import GATE_PREFIX, STYLE_PREFIX

MIN_FEATURE_COVERAGE = 0.75


class StepRef(NamedTuple):
    platform: Platform
    step: Step

    @property
    def name(self) -> str:
        return f"{self.platform.name}/{self.step.name}"

    def get_unsupported_features(self, features: frozenset[str]) -> frozenset[str]:
        """Return the subset of `features` that the step does not support even after its preparation steps."""
        preparations = [self.platform.get_step(name) for name in self.step.prepare]
        removals = (step.removes for step in preparations if isinstance(step, Transform))
        rejected_features = self.step.get_unsupported_features(features, frozenset[str]().union(*removals))
        return rejected_features.union(*(step.get_unsupported_features(features) for step in preparations))


@dataclass(frozen=True, eq=False)
class Pipeline:
    """One step, or a writer and a reader for each conversion through text."""

    relation: str
    step_refs: tuple[StepRef, ...]

    @cached_property
    def name(self) -> str:
        return " > ".join(step_ref.name for step_ref in self.step_refs)

    @property
    def platform(self) -> Platform:
        return self.step_refs[0].platform

    @property
    def weight(self) -> float:
        return min(step_ref.step.weight for step_ref in self.step_refs)

    @property
    def services(self) -> set[str]:
        return {step_ref.step.service for step_ref in self.step_refs if step_ref.step.service}

    @property
    def is_terminal(self) -> bool:
        """Whether no step can follow: the pipeline simulates the circuit, or ends on another platform."""
        platform, step = self.step_refs[-1]
        return isinstance(step, Simulator | Sampler) or platform.output_platform is not self.platform

    @cached_property
    def constraints(self) -> ProgramConstraints:
        """The constraints on this pipeline's input programs."""
        features = get_platform_constraints(self.platform).features
        for step_ref in self.step_refs:
            features -= step_ref.get_unsupported_features(features)
        required_features = frozenset[str]().union(*(step_ref.step.requires for step_ref in self.step_refs))
        max_qubits = min(step_ref.step.max_qubits for step_ref in self.step_refs)
        is_device_scale = max_qubits >= DEVICE_QUBIT_COUNTS.start
        styles = self.platform.styles
        return ProgramConstraints(features, max_qubits, required_features, styles, is_device_scale)

    @cache  # noqa: B019 - pipelines live until the process exits.
    def has_feature_coverage(self, secondary: "Pipeline") -> bool:
        """Return whether this pipeline's programs can exercise most of the features that `secondary` accepts."""
        return self.constraints.is_device_scale == secondary.constraints.is_device_scale and all(
            len(available_features & accepted_features) >= MIN_FEATURE_COVERAGE * len(accepted_features)
            for available_features, accepted_features in zip(
                self._feature_groups, secondary._feature_groups, strict=True
            )
        )

    @cached_property
    def _feature_groups(self) -> tuple[frozenset[str], frozenset[str]]:
        """The gate and structural features, separated so that gate coverage cannot mask missing control flow."""
        features = self.constraints.features
        gates = frozenset(feature for feature in features if feature.startswith(GATE_PREFIX))
        return gates, frozenset(name for name in features - gates if not name.startswith(STYLE_PREFIX))


def get_platform_constraints(platform: Platform) -> ProgramConstraints:
    features = platform.capabilities | {STYLE_PREFIX + style for style in platform.styles}
    return ProgramConstraints(features, platform.build.max_qubits, styles=platform.styles)


def list_pipelines(
    relation: Relation, platforms: Collection[str], services: Collection[str] = ()
) -> Iterator[Pipeline]:
    """Yield the pipelines of `relation` on `platforms` that need no service outside `services`."""
    pipelines = _list_all_pipelines(relation, platforms)
    return (pipeline for pipeline in pipelines if pipeline.services <= set(services))


def list_missing_services(
    platform: Platform, relation: Relation, platforms: Collection[str], services: Collection[str]
) -> list[str]:
    """Return the services outside `services` that would enable more pipelines of `relation` on `platform`."""
    pipelines = _list_all_pipelines(relation, platforms)
    names = {name for pipeline in pipelines if pipeline.platform is platform for name in pipeline.services}
    return sorted(names.difference(services))


def _list_all_pipelines(relation: Relation, platforms: Collection[str]) -> Iterator[Pipeline]:
    platforms_by_name = plugins.load_platforms()
    for platform in (platforms_by_name[name] for name in platforms):
        for step in platform.steps:
            if step.relation == relation.name and isinstance(step, Writer):
                for conversion in _list_conversions(StepRef(platform, step), platform):
                    yield Pipeline(relation.name, conversion)
            elif step.relation == relation.name and not isinstance(step, Reader):
                yield Pipeline(relation.name, (StepRef(platform, step),))
    for path in relation.list_platform_paths(platforms) if relation.list_platform_paths else ():
        choices = [
            [
                conversion
                for step in platforms_by_name[source_name].steps
                if isinstance(step, Writer) and step.format in relation.formats and not step.is_builtin
                for conversion in _list_conversions(
                    StepRef(platforms_by_name[source_name], step), platforms_by_name[target_name]
                )
            ]
            for source_name, target_name in pairwise(path)
        ]
        yield from (Pipeline(relation.name, sum(conversions, ())) for conversions in product(*choices))


def is_relation_supported(
    platform: Platform, relation: Relation, platforms: Collection[str], services: Collection[str] = ()
) -> bool:
    if relation.rewrite:
        return relation.required_features <= platform.capabilities
    return any(pipeline.platform is platform for pipeline in list_pipelines(relation, platforms, services))


def _list_conversions(writer: StepRef, target: Platform) -> Iterator[tuple[StepRef, ...]]:
    assert isinstance(writer.step, Writer)
    for step in target.steps:
        if isinstance(step, Reader) and step.format == writer.step.format:
            yield writer, StepRef(target, step)

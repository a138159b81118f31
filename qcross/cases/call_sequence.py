"""Construction of a test input's call sequence from pipelines."""

from collections.abc import Collection, Iterable, Mapping
from random import Random

from qcross.cases.case import Call, TestInput
from qcross.cases.identifiers import SdkIdentifiers
from qcross.cases.pipelines import Pipeline, StepRef
from qcross.platforms import Options, Platform, Reader, Sampler, Step, Transform
from qcross.platforms.steps import SEEDS
from qcross.program import Program


class CallSequenceBuilder:
    """Builds a test input, and tracks the features that the circuit has after each call."""

    def __init__(
        self, platform: Platform, program: Program, rng: Random, shots: int, build_call: Call | None = None
    ) -> None:
        """Start with the call `build_call` if it is given, and otherwise with a newly sampled build call."""
        self.platform, self.program = platform, program
        self.relations: tuple[str, ...] = ()
        self.default_options: Collection[tuple[str, str]] = ()
        """The (step name, option name) pairs that keep their default value."""
        self.fixed_options: Mapping[str, Options] = {}
        """Option values that replace sampled ones, by step name."""
        self.identifiers = SdkIdentifiers()
        """Set only for the last pipeline, because passes may identify the gates that it names by those names."""
        self._rng, self._shots = rng, shots
        self._features = program.features
        self._build_call = build_call
        self._build_options: dict[str, object] = dict(build_call.options) if build_call else {}
        self._calls: tuple[Call, ...] = ()

    def build_input(self) -> TestInput:
        build_ref = StepRef(self.platform, self.platform.build)
        build_call = self._build_call or self._sample_call(build_ref, self._build_options)
        return TestInput(self.program, (build_call, *self._calls))

    def add_first_applicable(self, pipelines: Iterable[Pipeline]) -> bool:
        """Add the first applicable of `pipelines`, and return whether there was one."""
        return any(self.add_pipeline(pipeline) for pipeline in pipelines)

    def add_pipeline(self, pipeline: Pipeline) -> bool:
        calls: list[Call] = []
        features, build_options = self._features, dict(self._build_options)
        for step_ref in pipeline.step_refs:
            step = step_ref.step
            # No call can be inserted before a reader, because its input is text.
            if not isinstance(step, Reader) and (lowering_step := self._choose_lowering(step_ref, features)):
                calls.append(self._sample_call(StepRef(step_ref.platform, lowering_step)))
                features -= lowering_step.removes
            call = self._sample_call(step_ref)
            if (
                step_ref.get_unsupported_features(features)
                or not step.requires <= features
                or self.program.num_qubits > step.max_qubits
                or any(
                    build_options.setdefault(key, value) != value for key, value in step.build_options.items()
                )
                or (
                    step.check_precondition
                    and not step.prepare
                    and step.check_precondition(self.program, call.options)
                )
            ):
                return False
            calls += [*make_preparation_calls(call), call]
            features -= step.removes if isinstance(step, Transform) else frozenset()
        self._calls += tuple(calls)
        self._features, self._build_options = features, build_options
        if pipeline.relation:
            self.relations += (pipeline.relation,)
        return True

    def add_step(self, name: str) -> bool:
        """Add the step `name` without attributing it to a relation."""
        return self.add_pipeline(Pipeline("", (StepRef(self.platform, self.platform.get_step(name)),)))

    def has_called(self, step: Step) -> bool:
        """Return whether the relation of `step`, or another step with the same component, has been added."""
        called_steps = (call.step for call in self._calls if not call.only_if_needed)
        return step.relation in self.relations or any(
            step.component and called_step.component == step.component for called_step in called_steps
        )

    def _choose_lowering(self, step_ref: StepRef, features: frozenset[str]) -> Transform | None:
        """Return a step that removes the `features` that `step_ref` rejects, as parameter binding removes symbols."""
        if not (unsupported_features := step_ref.get_unsupported_features(features)):
            return None
        lowering_steps = [
            step
            for step in step_ref.platform.steps
            if isinstance(step, Transform)
            and unsupported_features <= step.removes
            and step.requires & unsupported_features
            and not step.get_unsupported_features(features)
        ]
        return self._rng.choice(lowering_steps) if lowering_steps else None

    def _sample_call(self, step_ref: StepRef, fixed_options: Options | None = None) -> Call:
        options = {
            name: choices[0] if (step_ref.name, name) in self.default_options else self._rng.choice(choices)
            for name, choices in step_ref.step.options.items()
        }
        if (step_ref.name, "names") not in self.default_options:
            options |= self.identifiers.sample_writer_options(step_ref.step, self._rng)
        if isinstance(step_ref.step, Sampler):
            max_shots = (
                step_ref.step.get_max_shots(self.program) if step_ref.step.get_max_shots else self._shots
            )
            options |= {"shots": min(self._shots, max_shots), "seed": self._rng.choice(SEEDS)}
        options = {**options, **self.fixed_options.get(step_ref.name, {}), **(fixed_options or {})}
        return Call(step_ref.platform.name, step_ref.step.name, options)


def make_default_call(
    platform: Platform, name: str, fixed_options: Options | None = None, *, only_if_needed: bool = False
) -> Call:
    """Return a call of the step `name` with default options, overridden by `fixed_options`."""
    options = {option: choices[0] for option, choices in platform.get_step(name).options.items()}
    return Call(platform.name, name, options | dict(fixed_options or {}), only_if_needed)


def make_preparation_calls(call: Call) -> list[Call]:
    return [
        make_default_call(call.platform, name, fixed_options, only_if_needed=True)
        for name, fixed_options in call.step.prepare.items()
    ]

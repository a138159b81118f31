"""Plans cases for a given target."""

from dataclasses import replace
from random import Random

from qcross.cases import Case
from qcross.cases.generator import ProgramConstraints
from qcross.cases.planner import Planner
from qcross.cases.policy import Policy
from qcross.program import Program


class AimedPlanner(Planner):
    _preferred_feature: str | None = None

    def generate_aimed_case(
        self, number: int, policy: Policy, pipeline_name: str, feature: str | None
    ) -> Case:
        """Return a case of one pipeline, whose program has `feature` if a generator can provide it."""
        self._preferred_feature = feature
        return self.generate_case(
            number, replace(policy, weights={pipeline_name: 1.0}, secondary_run_rates={})
        )

    def _generate_program(self, rng: Random, constraints: ProgramConstraints) -> Program | None:
        if (feature := self._preferred_feature) and feature in constraints.features:
            required_features = constraints.required_features | {feature}
            if program := super()._generate_program(
                rng, replace(constraints, required_features=required_features)
            ):
                return program
            self._preferred_feature = None
        return super()._generate_program(rng, constraints)

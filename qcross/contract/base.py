"""The fixtures and programs that the conformance tests share."""

from collections.abc import Iterator
from functools import cache
from random import Random
from typing import ClassVar

import pytest

from qcross.cases import TestInput, plugins
from qcross.cases.call_sequence import make_default_call
from qcross.cases.pipelines import get_platform_constraints
from qcross.execution.sdk_process import SdkProcessPool
from qcross.platforms import Platform
from qcross.program import Operation, Program

TIMEOUT_SECONDS = 120
"""Large enough that no test times out under high CPU load."""
SEED_COUNT = 150
BELL_PROGRAM = Program(2, (Operation("h", (0,)), Operation("cx", (0, 1))))
ASYMMETRIC_PROGRAM = Program(
    3, (Operation("x", (0,)), Operation("h", (1,)), Operation("cz", (1, 2)), Operation("cx", (0, 1)))
)
"""Each permutation of its qubits gives a different distribution."""


class ContractBase:
    name: ClassVar[str]

    @pytest.fixture
    def platform(self) -> Platform:
        return plugins.load_platforms()[self.name]

    @pytest.fixture(scope="class")
    @classmethod
    def sdk_processes(cls) -> Iterator[SdkProcessPool]:
        with SdkProcessPool(timeout_seconds=TIMEOUT_SECONDS) as pool:
            yield pool


def make_default_input(platform: Platform, program: Program, *step_names: str) -> TestInput:
    """Return the input that builds `program` and calls `step_names`, all with default options."""
    names = (platform.build.name, *step_names)
    return TestInput(program, tuple(make_default_call(platform, name) for name in names))


@cache
def generate_programs(platform: Platform) -> list[Program]:
    """Return the seeded programs that `platform` can build."""
    constraints, generator = get_platform_constraints(platform), plugins.load_generators()["swarm"]
    programs = (generator.generate_program(Random(seed), constraints) for seed in range(SEED_COUNT))
    return [program for program in programs if program and constraints.is_satisfied_by(program)]

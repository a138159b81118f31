from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from qcross.cases import plugins
from qcross.platforms import Platform, Step
from qcross.platforms.invocations import make_code, to_source
from qcross.program import Bit, Program
from qcross.runtime.protocol import Invocation


@dataclass(frozen=True)
class Call:
    """A step with its options chosen."""

    platform_name: str
    step_name: str
    options: dict[str, Any] = field(default_factory=dict)
    only_if_needed: bool = False
    """The call is a preparation, which is omitted if the step after it supports the circuit without it."""

    @property
    def name(self) -> str:
        return f"{self.platform_name}/{self.step_name}"

    @property
    def platform(self) -> Platform:
        return plugins.load_platforms()[self.platform_name]

    @property
    def step(self) -> Step:
        return self.platform.get_step(self.step_name)

    def replace_options(self, **changes: Any) -> "Call":
        return replace(self, options=self.options | changes)

    def make_code(self, program: Program, function: str = "") -> str | Invocation:
        return make_code(self.platform, self.step, program, self.options, function)

    def render_source(self, program: Program) -> str:
        """Return the call as a script's statements, for the input `program`."""
        return to_source(self.make_code(program))


@dataclass(frozen=True)
class TestInput:
    """A program and the calls to make on it. The first call builds it."""

    __test__ = False  # Otherwise pytest would collect it.

    program: Program
    calls: tuple[Call, ...]


EMPTY_INPUT = TestInput(Program(0, ()), ())
"""The test input of an API case, which has a script instead of a program."""


@dataclass(frozen=True)
class Run:
    """A source or a follow-up on one platform. It has several inputs if a relation split the program."""

    platform: str
    role: Literal["source", "follow-up"]
    relations: tuple[str, ...]
    inputs: tuple[TestInput, ...]
    source_bits: tuple[Mapping[Bit, Bit], ...]
    """For each input, maps its bits to the source's bits."""


@dataclass(frozen=True)
class Case:
    number: int
    pipeline_name: str
    """The pipeline that the policy selected."""
    source: Program
    runs: tuple[Run, ...]
    secondary_runs: Mapping[str, Run | None] = field(default_factory=dict)
    """For each selected secondary pipeline, its run on the same program, or None if it does not support it."""

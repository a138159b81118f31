"""The results of executing a test input, which oracles and triage read."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from qcross.cases import Call, TestInput
from qcross.oracles.verdicts import Failure, Skip
from qcross.platforms import Contract, Reader, Transform
from qcross.platforms.invocations import to_source
from qcross.program import Bit, Program
from qcross.reference import Layout
from qcross.runtime.protocol import Invocation, PassResult


@dataclass
class CallResult:
    """The input and output of one executed call."""

    call: Call
    call_index: int
    """The index in `TestInput.calls`."""
    input_program: Program
    code: str | Invocation
    output_program: Program | None = None
    layout: Layout | None = None
    bit_map: dict[Bit, Bit] = field(default_factory=dict)
    """Maps each bit of `input_program` to its bit in `output_program`."""
    value: Any = None
    """A writer's text, a simulator's array or a sampler's counts."""
    passes: list[PassResult] = field(default_factory=list)

    @cached_property
    def source(self) -> str:
        """The call as a script's statements."""
        return to_source(self.code)

    @property
    def expected_program(self) -> Program:
        step = self.call.step
        if isinstance(step, Transform) and step.get_expected_program:
            return step.get_expected_program(self.input_program, self.call.options)
        return self.input_program


@dataclass
class Execution:
    """The call results of one test input. `verdict` applies to the last call, and is None if all calls passed."""

    test_input: TestInput
    call_results: list[CallResult] = field(default_factory=list)
    verdict: Failure | Skip | None = None
    flagged_sample_count: int = 0
    cpu_seconds: float = 0.0
    """CPU time in the worker and in SDK processes."""
    max_call_seconds: float = 0.0
    """The CPU time of the slowest call."""
    new_lines: dict[str, int] = field(default_factory=dict)

    @property
    def failure(self) -> Failure | None:
        return self.verdict if isinstance(self.verdict, Failure) else None

    @property
    def build_result(self) -> CallResult | None:
        """The result of the build call, if it passed."""
        return self.call_results[0] if len(self.call_results) > 1 else None

    @property
    def checked_results(self) -> list[CallResult]:
        """The results to which `verdict` applies: the last one, preceded by its writer's if it is a reader's."""
        result_count = 2 if isinstance(self.call_results[-1].call.step, Reader) else 1
        return self.call_results[-result_count:]

    @property
    def contract(self) -> Contract:
        contract, *reader_contracts = (
            result.call.step.get_contract(result.input_program, result.call.options)
            for result in self.checked_results
        )
        return contract.compose_with(reader_contracts[0]) if reader_contracts else contract

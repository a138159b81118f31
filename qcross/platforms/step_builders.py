"""Types and helpers for the platforms' step declarations.

A family of steps with common fields is a `functools.partial` of its step class, which mypy checks. A builder that
computes fields takes the others as `**fields: Unpack[...]`.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypedDict

from qcross.oracles.contracts import Contract, Options
from qcross.platforms.steps import Arguments, ExpectedError
from qcross.program import Bit, Program
from qcross.reference import Preserves

type Choices = Mapping[str, Sequence[Any]]
type ContractFunction = Callable[[Program, Options], Contract]

DEFAULT_FALSE, DEFAULT_TRUE = (False, True), (True, False)
"""The choices of a Boolean option."""


class StepFields(TypedDict, total=False):
    """The keyword fields of `Step`."""

    call: str
    arguments: Arguments
    outputs: tuple[str, ...]
    relation: str
    component: str
    project: str
    service: str
    options: Choices
    keywords: Choices
    contract: Contract | ContractFunction
    expected_errors: tuple[ExpectedError, ...]
    native_error_pattern: str
    since: str
    until: str
    features_since: Mapping[str, str]
    unconfirmed_failures: Mapping[str, str]
    depends_on: tuple[str, ...]
    weight: float
    rejects: frozenset[str]
    requires: frozenset[str]
    gates: frozenset[str] | None
    max_qubits: int
    check_precondition: Callable[[Program, Options], str | None] | None
    prepare: Mapping[str, Options]
    build_options: Options


class TransformFields(StepFields, total=False):
    get_expected_program: Callable[[Program, Options], Program] | None
    has_layout: bool
    rename_bit: Callable[[Bit], Bit] | None
    postconditions: Mapping[str, str]
    removes: frozenset[str]


class SamplerFields(StepFields, total=False):
    get_max_shots: Callable[[Program], int] | None


def make_contract(
    relax_contract: Callable[[Contract, Program], Contract],
    preserves: Preserves = Preserves.STATE,
    *,
    requires_zero_state: bool = False,
    tolerance: float = 1e-9,
    per_gate_tolerance: float = 0.0,
) -> ContractFunction:
    """Return a contract that `relax_contract` weakens for the programs that an SDK defines less precisely."""
    contract = Contract(preserves, requires_zero_state, tolerance, per_gate_tolerance)
    return lambda program, _options: relax_contract(contract, program)


def make_constant_arguments(**values: object) -> Arguments:
    """Return `Step.arguments` for values that depend on neither the program nor the options."""

    def make_getter(value: object) -> Callable[[Program, Options], object]:
        return lambda _program, _options: value

    return {name: make_getter(value) for name, value in values.items()}

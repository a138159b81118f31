"""The values that API fuzzing sends from an SDK process to its worker."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from qcross.runtime.protocol import SdkError


class EntrySummary(NamedTuple):
    name: str
    kind: str
    exclusion_reason: str


class PropertySummary(NamedTuple):
    name: str
    promise: str
    weight: float
    entry_names: list[str]


class Inventory(NamedTuple):
    entries: list[EntrySummary]
    properties: list[PropertySummary]


@dataclass(frozen=True)
class ApiScript:
    """A generated script. An exception in `setup` discards it; `check_call` may fail."""

    entry_name: str
    property_name: str
    choices: dict[str, int]
    setup: str
    """Import statements, then the statements that construct the objects."""
    check_module: str
    check_call: str
    """A call of a function of `check_module`."""
    unconfirmed_reason: str
    """Why a failure would be only a suspect."""
    covered_entry_names: tuple[str, ...]
    """The entries that the script exercises if its check reaches a verdict."""
    example_choices: tuple[dict[str, int], ...] = ()
    """For each example in the entry's docstring, the choices that give the entry its arguments."""
    entry_summary: str = ""
    """The first sentence of the entry's docstring."""


class CheckOutcome(NamedTuple):
    status: Literal["pass", "skip", "mismatch", "crash", "harness error"]
    message: str = ""
    component: str = ""
    """For a mismatch, the function or class whose result is wrong."""
    error: SdkError | None = None
    is_deliberate: bool = False
    """The SDK raised `error` on purpose, but in a call that must succeed."""


class Callee(NamedTuple):
    """A public function, method or property that `campaign --base` calls directly."""

    module: str
    name: str
    """The qualified name."""
    contract: str
    """The signature and the docstring, as text."""


class DirectCall(NamedTuple):
    setup: str
    expression: str
    is_guessed: bool
    """An argument has at most the declared type, and may be invalid."""


class CallOutcome(NamedTuple):
    check_outcome: CheckOutcome
    result_digest: int = 0
    """A checksum of the result and of the modified variables, if the call returned."""
    modified_variables: tuple[str, ...] = ()
    """The variables of the setup whose text the call changed."""

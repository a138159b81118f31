"""The finding records that triage produces and the store persists. An alias is a field's key in format 1."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated

from pydantic import Field

from qcross.cases import TestInput, plugins
from qcross.oracles.verdicts import FailureCategory, FailureKind
from qcross.platforms import Project
from qcross.platforms.services import get_url_variable

VARIANT_SUFFIX_LENGTH = 3

_SEVERITY_RANKS = {
    FailureKind.WRONG_RESULT: 0,
    FailureKind.WRONG_SAMPLES: 0,
    FailureKind.INVALID_OUTPUT: 1,
    FailureKind.POSTCONDITION: 1,
    FailureKind.HANG: 2,
    FailureKind.CRASH: 3,
    FailureKind.PHASE: 4,
}


@dataclass(frozen=True)
class Evidence:
    """Plot data: the expected and actual values of the entries with the largest differences, in index order."""

    caption: str
    labels: tuple[str, ...]
    expected: tuple[complex, ...]
    actual: tuple[complex, ...]


@dataclass(frozen=True)
class Origin:
    """The first case that triggered a finding, with its test input before reduction."""

    seed: int
    case_number: Annotated[int, Field(alias="case")]
    relations: tuple[str, ...]
    test_input: Annotated[TestInput, Field(alias="trial")]


@dataclass(frozen=True)
class SourceLocation:
    """A candidate for the faulty code."""

    file: str
    """Relative to site-packages. For native code, the extension module."""
    function: str
    """The qualified name, such as `KeyCondition._from_json_dict_`. For native code, the entry point."""
    line: int
    """0 for native code."""
    source: str = ""
    """The lines around `line`, starting at `source_start_line`."""
    source_start_line: int = 0
    is_faulty_pass: bool = False
    """The function is a pass, and a call of it was seen to return a non-equivalent circuit."""
    is_faulty_decomposition: bool = False
    """The function is a decomposition, and a call of it was seen to change the unitary."""


@dataclass(frozen=True)
class Variant:
    """The properties that may distinguish two bugs with the same finding id. See docs/grouping.md."""

    id: str
    """`parent_id` followed by a hash of the other fields."""
    parent_id: str
    crash_site: str = ""
    """The file and line of the statement that failed."""
    features: tuple[str, ...] = ()
    """Empty for a crash that `crash_site` identifies."""


class Priority(StrEnum):
    """How likely users are to meet a bug, and to be harmed by it."""

    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"

    @property
    def rank(self) -> int:
        """0 for the highest priority."""
        return list(Priority).index(self)


@dataclass(frozen=True)
class Finding:
    """One root cause of failures. If `unconfirmed_reason` is set, it is a suspect and is listed separately."""

    id: str
    title: str
    failure_kind: Annotated[FailureKind, Field(alias="symptom")]
    missing_feature: bool
    """The SDK's error states that the feature is not implemented."""
    platform: str
    project: str
    """A key of `Platform.projects`."""
    component: str
    message: Annotated[str, Field(alias="detail")]
    """The oracle's failure message, or the SDK's error message."""
    test_input: Annotated[TestInput, Field(alias="trial")]
    """The reduced program and calls."""
    script: str
    script_platforms: tuple[str, ...]
    """The platforms whose SDKs `script` imports."""
    output: str
    """The expected and actual values that `script` prints."""
    evidence: Evidence | None
    failed_runs: int
    total_runs: int
    versions: dict[str, str]
    origin: Origin
    unconfirmed_reason: Annotated[str, Field(alias="doubt")] = ""
    exit_reason: Annotated[str, Field(alias="ending")] = ""
    """How the script exits while the bug is present: an exception type, a signal name or "Timeout"."""
    release_history: Annotated[str, Field(alias="history")] = ""
    """The affected releases, as described by `qcross bisect`."""
    interpreters: dict[str, str] = field(default_factory=dict)
    """The interpreter in which each of `script_platforms` ran. Published findings have none."""
    locations: tuple[SourceLocation, ...] = ()
    """The most likely first."""
    traceback: str = ""
    """The traceback of a crash, with paths relative to site-packages."""
    stderr: str = ""
    """The end of what the SDK wrote to stderr while `script` ran."""
    priority: Priority = Priority.MEDIUM
    priority_reason: str = ""
    """One sentence that justifies `priority`."""
    minimal_input: TestInput | None = None
    """The input from which `id` was computed, if ranking replaced it by a more ordinary `test_input`."""
    deprecation_warnings: tuple[str, ...] = ()
    """The deprecation warnings that the SDK issued while `script` ran."""
    is_id_collision: bool = False
    """A published finding has this id, but its script passes on this installation or raises another error."""
    reproducer_title: str = ""
    """The title of drafts. It also names the call and the input of `script`, so it varies with the seed."""
    observations: tuple[str, ...] = ()
    """Sentences on how the wrong value of `script` relates to the expected one, and on a similar input that passes."""
    defect: str = ""
    """What the faulty call does to the circuit, such as "measures the wrong qubit", if one edit describes it."""
    input_phrases: tuple[str, ...] = ()
    """Noun phrases for what the failure needs of the input and no feature expresses, such as an identifier."""
    passing_changes: tuple[str, ...] = ()
    """Diffs of `script`. After any one of them, the SDK is correct."""
    variant: Variant | None = None
    """None if the finding is never split."""
    is_regression: bool | None = None
    """With `--base`, whether `script` fails only on the head."""

    @property
    def parent_id(self) -> str:
        """The id without a variant's suffix."""
        return self.variant.parent_id if self.variant else self.id

    @property
    def identifying_input(self) -> TestInput:
        """The input that triage reduces other failures of this bug to."""
        return self.minimal_input or self.test_input

    @property
    def kind(self) -> FailureCategory:
        return self.failure_kind.category

    @property
    def upstream_project(self) -> Project:
        return plugins.load_platforms()[self.platform].projects[self.project]

    @property
    def services(self) -> list[str]:
        """The names of the services that `script` requires."""
        platforms = plugins.load_platforms()
        service_names = (service for name in self.script_platforms for service in platforms[name].services)
        return [name for name in service_names if get_url_variable(name) in self.script]

    @property
    def severity_rank(self) -> int:
        """The severity, from 0 for silent wrong results to the maximum for missing features."""
        return len(_SEVERITY_RANKS) if self.missing_feature else _SEVERITY_RANKS[self.failure_kind]

    @property
    def sort_key(self) -> tuple[int, int, str, str, str]:
        return self.priority.rank, self.severity_rank, self.platform, self.component.lower(), self.id

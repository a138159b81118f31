"""Step declarations: the SDK calls that a case makes, each with the contract that its output is checked against."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, ClassVar

from packaging.version import Version

from qcross.oracles.contracts import Contract, Options, SimulatorOutput
from qcross.oracles.exact import reverse_qubits
from qcross.program import Bit, Program
from qcross.program.features import GATE_PREFIX
from qcross.program.gates import Matrix

type Arguments = Mapping[str, Callable[[Program, Options], object]]
"""Functions that compute arguments of a runtime function, by parameter name."""

SEEDS = range(1 << 30)


@cache
def _parse_release(version: str) -> Version:
    """Return `version` without suffixes, so that a development build counts as the release that it precedes."""
    return Version(Version(version).base_version)


@dataclass(frozen=True)
class ExpectedError:
    """An error that the SDK raises by design. `source` cites the documentation or code that specifies this."""

    exception: str
    message_pattern: str
    """A regular expression, searched for in the error's text."""
    source: str
    reason: str
    """The label in the table of skips."""

    def matches(self, exception: str, message: str) -> bool:
        return exception == self.exception and re.search(self.message_pattern, message) is not None


@dataclass(frozen=True, kw_only=True, eq=False)
class Step:
    """The declaration of one SDK call. docs/writing-a-platform.md describes how its function is called."""

    name: str = field(kw_only=False)
    call: str = ""
    """The function that makes the call, as "module.function" in the runtime package or "package.module:function"."""
    arguments: Arguments = field(default_factory=dict)
    outputs: tuple[str, ...] = ()
    """The variables that receive the function's return value, if they are not only `default_output`."""
    default_output: ClassVar[str] = "text"
    template: str = ""
    """For a platform's build step, which has no `call`: the Jinja template that emits `program`."""
    relation: str = ""
    """The relation that selects this step. A step without one is only a preparation for other steps."""
    component: str = ""
    """The name of the SDK call in findings, if it differs from `name`. Finding ids hash it."""
    project: str = ""
    """The key of the project that owns the call, if it is not the platform's first project."""
    service: str = ""
    """The server that the call needs, if any. The step is selected only if that service is enabled."""
    options: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """The choices for each option, as JSON values, with the default first."""
    keywords: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """Further options, whose first choice is the SDK's default. The argument `keywords` holds the others."""
    contract: Contract | Callable[[Program, Options], Contract] = field(default_factory=Contract)
    expected_errors: tuple[ExpectedError, ...] = ()
    native_error_pattern: str = ""
    """A regular expression for errors that have no SDK frame, because they come from native code or generated text."""
    since: str = ""
    """The first release of the platform's main package that has this call."""
    until: str = ""
    """The first release without this call."""
    features_since: Mapping[str, str] = field(default_factory=dict)
    """The first release that supports each feature or option, if it is later than `since`."""
    unconfirmed_failures: Mapping[str, str] = field(default_factory=dict)
    """By a regular expression for a failure's message, why the failure is only a suspect."""
    depends_on: tuple[str, ...] = ()
    """Steps that this call uses internally. If one of them fails on the same reduced program, it owns the finding."""
    weight: float = 1.0
    """This step's relative weight in the allocation of a campaign's CPU time."""

    rejects: frozenset[str] = frozenset()
    requires: frozenset[str] = frozenset()
    gates: frozenset[str] | None = None
    """The gate features that the step supports, or None for all."""
    max_qubits: int = 14
    check_precondition: Callable[[Program, Options], str | None] | None = None
    """Returns the reason why any other input is unsupported, or None."""
    prepare: Mapping[str, Options] = field(default_factory=dict)
    """Steps, with their options, that run first if this step does not support the current circuit."""
    build_options: Options = field(default_factory=dict)
    """The options that the build step must have."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "options", {**self.options, **self.keywords})

    def get_contract(self, program: Program, options: Options) -> Contract:
        return self.contract if isinstance(self.contract, Contract) else self.contract(program, options)

    def get_unconfirmed_reason(self, message: str) -> str:
        """Return why a failure with `message` is only a suspect, or "" if it can be a finding."""
        reasons = (
            reason for pattern, reason in self.unconfirmed_failures.items() if re.search(pattern, message)
        )
        return next(reasons, "")

    def list_non_default_options(self, options: Options) -> list[str]:
        """A stored call lacks the options that its step gained later, which then have their default."""
        return [name for name, choices in self.options.items() if options.get(name, choices[0]) != choices[0]]

    def get_unsupported_features(
        self, features: frozenset[str], removed_features: frozenset[str] = frozenset()
    ) -> frozenset[str]:
        """Return the unsupported `features`, given that preparations have removed `removed_features`."""
        rejected_features = features & self.rejects
        if self.gates is not None and GATE_PREFIX not in removed_features:
            rejected_features |= {name for name in features - self.gates if name.startswith(GATE_PREFIX)}
        return rejected_features - removed_features

    def get_release_skip_reason(self, release: str, program: Program, options: Options) -> str | None:
        """Return why `release` lacks this call for this input, or None."""
        if not self.features_since:
            return self.get_unavailable_reason(release)
        features = program.features.union(self.list_non_default_options(options))
        return self.get_unavailable_reason(release, features)

    def get_unavailable_reason(self, release: str, features: Collection[str] = ()) -> str | None:
        if self.until and _parse_release(release) >= _parse_release(self.until):
            return f"removed in release {self.until}"
        feature_releases = (version for name, version in self.features_since.items() if name in features)
        for first_release in filter(None, (self.since, *feature_releases)):
            if _parse_release(release) < _parse_release(first_release):
                return f"needs release {first_release}"
        return None

    def get_skip_reason(
        self, program: Program, options: Options, removed_features: frozenset[str] = frozenset()
    ) -> str | None:
        """Return why the step does not support `program`, or None."""
        if program.num_qubits > self.max_qubits:
            return f"more than {self.max_qubits} qubits"
        if unsupported_features := self.get_unsupported_features(program.features, removed_features):
            return f"does not support {min(unsupported_features)}"
        if missing_features := self.requires - program.features:
            return f"needs {min(missing_features)}"
        return self.check_precondition(program, options) if self.check_precondition else None


@dataclass(frozen=True, kw_only=True, eq=False)
class Transform(Step):
    """Returns a new `circuit`, which is imported and compared with the input."""

    default_output = "circuit"
    get_expected_program: Callable[[Program, Options], Program] | None = None
    """Returns the program that the output must be equivalent to, if that is not the input."""
    has_layout: bool = False
    """The importer must also report a layout."""
    rename_bit: Callable[[Bit], Bit] | None = None
    postconditions: Mapping[str, str] = field(default_factory=dict)
    """Predicates on the output, named like `call`, by description. Finding ids hash the description."""
    removes: frozenset[str] = frozenset()
    """Features that the output no longer has. A bare "gate:" means any gate that a later step does not support."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Reader(Transform):
    """Builds `circuit` from the variable `text`."""

    format: str
    unsupported_syntax: Mapping[str, str] = field(default_factory=dict)
    """Regular expressions for users' valid text that the importer documents as unsupported, each with a reason."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Writer(Step):
    """Returns the circuit's `text`. It is checked together with the reader that follows it."""

    format: str
    rename_bit: Callable[[Bit], Bit] | None = None
    is_builtin: bool = False
    """QCross writes the text, to test the reader alone."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Simulator(Step):
    """Returns an array, which is compared with the reference simulator's."""

    default_output = "result"
    output: SimulatorOutput
    little_endian: bool = False
    """Qubit 0 is the least significant digit of an index."""

    def compute_expected(self, program: Program, options: Options) -> Matrix:
        program = reverse_qubits(program) if self.little_endian else program
        return self.output.compute_expected(program, options)


@dataclass(frozen=True, kw_only=True, eq=False)
class Sampler(Step):
    """Returns counts, keyed by `Platform.get_outcome_columns`. Its options include `shots` and `seed`."""

    default_output = "result"
    get_max_shots: Callable[[Program], int] | None = None
    """Returns a shot limit, for an SDK that simulates each shot separately."""


_COMPILER_RELATIONS = {"coupling-map", "device-routing", "gate-set", "optimization", "single-pass"}


def is_compiler_step(step: Step) -> bool:
    """Return whether the SDK call itself returns a circuit that must be equivalent to its input."""
    return (
        isinstance(step, Transform) and not step.get_expected_program and step.relation in _COMPILER_RELATIONS
    )

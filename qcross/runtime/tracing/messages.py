"""The values that fault localization exchanges with the process that traces."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from qcross.runtime.protocol import SdkError

NATIVE_CALL_FILENAME = "native_call"
"""The file in the working directory that names the native call in progress. It outlives a fatal signal."""

Relation = Literal["equal", "adjoint", "phase", "different"]
"""How the unitary that a call returns relates to the unitary that it receives."""


class FunctionKey(NamedTuple):
    file: str
    """Relative to site-packages. For native code, the name of the extension module."""
    name: str
    """The qualified name. A lambda or a comprehension belongs to the function that contains it."""

    @property
    def package(self) -> str:
        return self.file.partition("/")[0].partition(".")[0]


class RunSource(NamedTuple):
    setup: str
    """The statements that construct the input."""
    call: str
    """The statements under test."""


@dataclass(frozen=True)
class TraceRequest:
    packages: list[str]
    """The SDK's top-level packages."""
    unitary_module: str
    failing_run: RunSource
    passing_runs: list[RunSource]
    other_failing_runs: list[RunSource] = field(default_factory=list)
    is_verified: bool = True
    """If false, `passing_runs` are only candidates: those that raise no exception pass."""

    pass_names: frozenset[str] = frozenset()
    """The functions that must preserve the unitary of the circuit that they receive."""


@dataclass
class FunctionTrace:
    """What one run executed of one function."""

    path: str = ""
    """The absolute path of the source file. Empty for native code."""
    first_line: int = 0
    is_wrapper: bool = False
    """It takes `*args` and `**kwargs`, and at most one other parameter."""
    lines: list[int] = field(default_factory=list)
    """The lines that `RunSource.call` executed."""
    setup_lines: list[int] = field(default_factory=list)
    call_count: int = 0
    """The calls in `RunSource.call`. Counting stops at `recorder.MAX_CALL_COUNT` for each code object."""
    callers: list[FunctionKey] = field(default_factory=list)
    """The nearest SDK function on the stack of each call."""
    is_entry_point: bool = False
    """`RunSource.call` called it with no other SDK function on the stack."""
    last_call_index: int = 0
    """The index of its last call among all recorded calls of the run."""
    argument_types: set[str] = field(default_factory=set)
    """The class names of the arguments of its first calls, and of the first items of a list or a tuple."""
    runs_once: bool = False
    """A repetition of the failing run did not call it, so it initializes a cache."""
    relations: list[Relation] = field(default_factory=list)
    loses_information: bool = False
    """It rebuilt or initialized the same object as in a passing run, from other arguments."""
    is_faulty_pass: bool = False
    """It is in `TraceRequest.pass_names`, and changed a unitary by more than a global phase."""


RunTrace = dict[FunctionKey, FunctionTrace]


@dataclass
class TraceReply:
    failing_run: RunTrace = field(default_factory=dict)
    passing_runs: list[RunTrace] = field(default_factory=list)
    """Restricted to the functions of `failing_run`, like `other_failing_runs`."""
    other_failing_runs: list[RunTrace] = field(default_factory=list)
    error: SdkError | None = None
    """The exception, timeout or fatal signal that ended the failing run."""
    native_call: FunctionKey | None = None
    """The native function that was running when `error` occurred."""

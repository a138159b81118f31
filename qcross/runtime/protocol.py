"""The messages between a worker and an SDK process.

A worker sends a list of requests, which usually share one program. The process sends one reply after each
request, so that a crash identifies its call.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

ProgramData = dict[str, Any]
"""A Program as nested dicts and lists. See `qcross.program.codec`."""
LayoutData = tuple[list[int], list[int]]
"""For each input qubit, its index at the start of the output circuit, and its index at the end."""
Namespace = dict[str, Any]
"""The variables of one sequence of calls, such as `circuit`."""


class Frame(NamedTuple):
    module: str
    function: str
    """The qualified name, as in "BasisTranslator.run"."""
    file: str = ""
    """The path relative to the directory that holds the top-level package."""
    line: int = 0

    @property
    def package(self) -> str:
        return self.module.partition(".")[0]

    def __str__(self) -> str:
        return f"{self.module}.{self.function}"


class CallTimeoutError(BaseException):
    """A call exceeded its timeout. It derives from BaseException to bypass an SDK's `except Exception` clauses."""


@dataclass(frozen=True)
class SdkError:
    """An exception, a fatal signal or a timeout. `frames` starts with the outermost frame."""

    type: str
    message: str
    frames: tuple[Frame, ...] = ()
    failed_import: str | None = None
    """If an import caused the exception, the module's name, which may be empty."""
    log: str = field(default="", compare=False)
    """The last warning or error that the call logged before it raised."""
    is_explicit: bool = field(default=False, compare=False)
    """A `raise` statement in the last of `frames` raised it."""

    @property
    def is_timeout(self) -> bool:
        return self.type == CallTimeoutError.__name__


class Invocation(NamedTuple):
    """A call of a function in a runtime package."""

    module: str
    function: str
    arguments: Mapping[str, Any]
    """The function's other parameters receive the namespace variables of the same names."""
    outputs: tuple[str, ...] = ()
    """The variables that receive the return value, which is a tuple if there are several."""


@dataclass
class Request:
    code: str | Invocation
    """Source text, such as a circuit's, or a function call."""
    output_variable: Literal["circuit", "text", "result", ""] = ""
    """The variable to return as `Reply.value`."""
    reset_namespace: bool = False
    """Start from an empty namespace."""
    build_source: str = ""
    """Start from a copy of the variables that this source defines. Consecutive requests share one build."""
    namespace_id: int = 0
    variables: Mapping[str, Any] = field(default_factory=dict)
    postconditions: Mapping[str, str | Invocation] = field(default_factory=dict)
    """Predicates to call afterwards, by description."""
    importer: str = ""
    """The module that imports `circuit`, if it is not the process's default."""
    has_layout: bool = False
    trace: bool = False
    """Also import the circuit after each pass inside the call."""
    is_cpu_bound: bool = False
    """The call waits for no server, so it is deadlocked if it stops using the CPU."""
    records_lines: bool = True
    """False for QCross's own introspection, which is not coverage."""


class PassResult(NamedTuple):
    name: str
    program: ProgramData
    layout: LayoutData | None


@dataclass
class Reply:
    value: Any = None
    """Program data, text, counts, or an array's shape and bytes. None if `is_unchanged` or after an error."""
    is_unchanged: bool = False
    """The circuit equals the last one that was imported from this namespace."""
    layout: LayoutData | None = None
    passes: list[PassResult] = field(default_factory=list)
    violated_postconditions: list[str] = field(default_factory=list)
    error: SdkError | None = None
    """The exception, fatal signal or timeout that ended the SDK call."""
    invalid_circuit_message: str | None = None
    """The message of the InvalidCircuitError, if the output violates an invariant of the SDK."""
    harness_error: SdkError | None = None
    """The exception that QCross's code raised while it prepared the call or collected the output."""
    sdk_seconds: float = 0.0
    """CPU time in the call alone, without compiling, rebuilding, copying or importing."""
    cpu_seconds: float = 0.0
    """CPU time of the process since its previous reply."""
    memory_growth_bytes: int = 0
    new_lines: dict[str, int] = field(default_factory=dict)
    """By source file of the SDK, a bitmap of the lines that no earlier call in this process reached."""


class SourceTree(NamedTuple):
    directories: list[str]
    """The directory of each top-level package that is installed."""
    versions: dict[str, str]
    """The version of Python and of every installed distribution."""
    has_line_events: bool


class ScriptError(NamedTuple):
    """The uncaught exception of a reproducer."""

    error: SdkError
    summary: str
    """The line of the traceback that gives the type and the message."""
    traceback: str

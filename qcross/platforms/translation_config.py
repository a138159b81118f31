"""A platform's configuration for reading users' circuits and for translating circuits to it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from qcross.lowering.memory import Readout
from qcross.program import Body, Operation, Program

MAX_STATEVECTOR_QUBITS = 24
"""Up to this qubit count, a translated script simulates a state vector, of at most 256 MB."""


@dataclass(frozen=True, kw_only=True)
class TranslationConfig:
    """SDK objects are named as "module:attribute.attribute".

    The platform also provides the template `translation.py.j2`, which samples `circuit` into `counts`, and the
    runtime modules that `qcross.runtime.capture.hooks` describes.
    """

    circuit_type: str
    binary_suffixes: tuple[str, ...] = ()
    text_suffixes: tuple[str, ...] = ()
    """The file suffixes that `Loader.deserialize` reads, as bytes and as text."""
    passes: tuple[str, ...] = ()
    """The calls that compile a circuit. They are skipped, and a user's script continues with their input."""
    bindings: tuple[str, ...] = ()
    """The calls that bind a circuit's symbols, in place or in a copy that they return."""
    evaluations: tuple[str, ...] = ()
    """The calls that compute a state or an expectation value. They are recorded only if no execution follows."""
    executions: tuple[str, ...] = ()
    """The calls that run a circuit. A user's script is stopped after the last one that it can reach."""
    inner_executions: tuple[str, ...] = ()
    """Executions that are intercepted even when the SDK calls them, as for a decorated function."""
    stubs: tuple[str, ...] = ()
    """Objects and modules that open connections or no longer exist. The last attribute may be a glob pattern."""
    replacements: Mapping[str, str] = field(default_factory=dict)
    """Maps each name that the SDK has removed to its replacement."""

    decompositions: Mapping[str, Callable[[Operation], Body]] = field(default_factory=dict)
    """Decompositions of the platform's gates into common gates. A gate without one is translated as a matrix."""
    avoided_gates: frozenset[str] = frozenset()
    """Gates that the platform can build, but that its simulator does not support or simulates incorrectly."""
    reserved_names: str = ""
    """A regular expression for the names that a register or a symbol cannot have in a script."""
    lowercase_symbols: bool = False
    """Whether the SDK ignores the letter case of a symbol's name."""
    value_format: str = "{}"
    """The format of one symbol's value in a script's `values`."""
    count_state_qubits: Callable[[Program], int] = lambda program: program.num_qubits
    """Returns log2 of the number of amplitudes that a script may allocate for the legalized program."""
    legalize_readout: Callable[[Readout], Readout]
    """Rewrites control flow and normalized memory into the subset that the SDK executes."""

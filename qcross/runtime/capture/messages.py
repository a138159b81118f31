"""The capture process's input and output. The channel sends each as a plain tuple, which the receiver wraps."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from qcross.runtime.protocol import ProgramData

CallKind = Literal["pass", "binding", "evaluation", "execution", "inner execution", "stub"]
SymbolValues = Mapping[str, Sequence[float]]
"""The values of each symbol. Only a Quil memory region has more than one."""


class SdkSpec(NamedTuple):
    """The part of a platform's `TranslationConfig` that the capture process uses."""

    name: str
    runtime_package: str
    modules: Sequence[str]
    circuit_type: str
    calls: Mapping[str, CallKind]
    stubs: Sequence[str]
    replacements: Mapping[str, str]


class CapturedRun(NamedTuple):
    program: ProgramData
    bound_names: Sequence[str]
    is_first_circuit: bool
    """Whether `program` was imported from the same circuit as the first run."""


class CircuitInterface(NamedTuple):
    """What a circuit declares beyond its program. Qubits are given by their indices in the program."""

    parameter_names: Sequence[str] | None = None
    """None if they are the program's symbols."""
    qubit_names: Sequence[int | str] = ()
    layout: tuple[Sequence[int], Sequence[int]] | None = None
    """The initial and the final qubit of each logical qubit."""
    zero_qubits: Sequence[int] = ()
    discarded_qubits: Sequence[int] = ()
    unsupported_feature: str | None = None


class CaptureResult(NamedTuple):
    platform: str
    runs: Sequence[CapturedRun]
    notes: Sequence[str]
    untranslatable: Sequence[str]
    observables: Sequence[str] = ()

"""The interfaces that a platform implements in `runtime/loader.py` and, optionally, `runtime/hooks.py`."""

import copy
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, cast

from qcross.runtime.capture.calls import InterceptedCall
from qcross.runtime.capture.messages import CircuitInterface, SdkSpec, SymbolValues
from qcross.runtime.protocol import ProgramData


@dataclass(frozen=True)
class Loader:
    """Reads a user's circuit objects. It is the `LOADER` of a platform's `runtime/loader.py`."""

    iterate_bodies: Callable[[Any], Iterable[tuple[Any, int]]]
    """Yields, for each operation of a circuit, its body or None, and its repetition count."""
    read_circuit: Callable[[Any, SymbolValues], tuple[ProgramData, Sequence[str]]]
    """Returns the circuit's program, and notes for the user."""
    deserialize: Callable[[Any], Sequence[Any]] = lambda _content: ()
    """Returns the circuits in a file's text or bytes."""
    get_interface: Callable[[Any], CircuitInterface] = lambda _circuit: CircuitInterface()


def _copy_first_circuit(call: InterceptedCall) -> Any:
    return copy.deepcopy(call.circuits[0]) if call.circuits else NotImplemented


def _add_unbound_runs(call: InterceptedCall) -> None:
    call.pop_argument("shots", "seed")
    for circuit in call.circuits:
        call.add_run(circuit, {})


@dataclass(frozen=True)
class Hooks:
    """Interprets an SDK's intercepted calls. It is the `HOOKS` of a platform's `runtime/hooks.py`."""

    copy_circuit: Callable[[Any], Any] = copy.deepcopy
    skip_pass: Callable[[InterceptedCall], Any] = _copy_first_circuit
    """Returns the result of the pass with the circuit unchanged, or NotImplemented to run it."""
    read_execution: Callable[[InterceptedCall], None] = _add_unbound_runs
    """Adds the call's runs, and pops each argument that they represent or that cannot change the outcome."""
    normalize_circuit: Callable[[Any, list[str], list[str]], Sequence[Any]] = lambda circuit, *_: [circuit]
    """Takes `circuit, untranslatable, notes`, appends to both lists, and returns the circuits to import."""
    stub_passes: Sequence[str] = ()
    """The methods of a stub that compile a circuit. Any other method executes it."""
    stub_parameters: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The names of the positional parameters of a stub's methods."""
    split_observables: Callable[[Any], tuple[Any, Sequence[str]]] = lambda circuit: (circuit, ())
    """Returns the circuit without the observables that it requests, and a text that fully defines each."""


@cache
def import_hooks(runtime_package: str) -> Hooks:
    module = f"{runtime_package}.hooks"
    return import_module(module).HOOKS if find_spec(module) else Hooks()


def import_loader(runtime_package: str) -> Loader:
    return cast(Loader, import_module(f"{runtime_package}.loader").LOADER)


def find_sdk(sdks: Iterable[SdkSpec], value: object) -> SdkSpec | None:
    """Return the SDK of which `value` is a circuit, without importing any SDK."""
    for sdk in sdks:
        module, _, name = sdk.circuit_type.partition(":")
        if isinstance(value, getattr(sys.modules.get(module), name, ())):
            return sdk
    return None

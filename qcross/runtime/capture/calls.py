import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from qcross.runtime.capture.messages import SymbolValues
from qcross.runtime.capture.stubs import Stub

MAX_RUNS = 10_000

_NOISE_SETTING = re.compile(r"(?i)nois[ey]|^fake|from_backend")


def iterate_leaves(value: Any, name: str = "", depth: int = 4) -> Iterator[tuple[str, Any]]:
    """Yield `value` and the items nested in it up to `depth`, each with its subscript expression."""
    yield name, value
    if depth and isinstance(value, list | tuple | dict):
        for key, child in list(value.items() if isinstance(value, dict) else enumerate(value)):
            if not isinstance(child, str | float | int):
                yield from iterate_leaves(child, f"{name}[{key!r}]", depth - 1)
    elif type(value).__name__.endswith("Pub"):
        yield name, value.circuit


class Run:
    """A circuit with values for its symbols. `original` is the script's unmodified object."""

    def __init__(self, circuit: Any, values: SymbolValues, original: Any) -> None:
        self.circuit, self.original = circuit, original
        self.values = {name: [float(number) for number in numbers] for name, numbers in values.items()}


class InterceptedCall:
    """An SDK call. Any entry of `arguments` that the hooks do not pop is reported as untranslatable."""

    def __init__(self, name: str, function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
        self.name, self.function, self.args, self.kwargs = name, function, tuple(args), dict(kwargs)
        self.is_stub = isinstance(function, Stub)
        self.arguments: dict[str, Any] = {}
        self.receiver: Any = function if self.is_stub else None
        self.circuits: list[Any] = []
        self.runs: list[Run] = []
        self.untranslatable: list[str] = []
        self.location, self.line = name, 0

    def bind_arguments(self, stub_parameters: Mapping[str, Sequence[str]]) -> None:
        """Populate `arguments`. A stub has no signature, so `stub_parameters` lists its positional ones."""
        if self.is_stub:
            names = stub_parameters.get(self.name, ("circuits",))
            for index, value in enumerate(self.args):
                self.arguments[names[index] if index < len(names) else f"number {index + 1}"] = value
            self.arguments |= self.kwargs
            return
        signature = inspect.signature(self.function)
        for name, value in signature.bind(*self.args, **self.kwargs).arguments.items():
            is_variadic = signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD
            self.arguments |= value if is_variadic else {name: value}
        self.receiver = self.arguments.pop("self", None)

    def pop_argument(self, *names: str) -> Any:
        """Remove the arguments `names`, and return the first that is not None."""
        values = [self.arguments.pop(name, None) for name in names]
        return next((value for value in values if value is not None), None)

    def add_run(self, circuit: Any, values: SymbolValues, original: Any = None) -> None:
        if len(self.runs) <= MAX_RUNS:
            self.runs.append(Run(circuit, values, circuit if original is None else original))

    def reject_setting(self, description: str) -> None:
        self.untranslatable.append(f"{description} ({self.location})")

    def reject_remaining_arguments(self, is_circuit: Callable[[Any], bool]) -> None:
        for name, value in self.arguments.items():
            if value is not None and not is_circuit(value):
                self.reject_setting(f"the {'noise model in the ' * ('nois' in name)}argument `{name}`")

    def check_stub(self, value: Any) -> bool:
        """Return whether `value` is a stub, and reject any noise that the script configured on it."""
        if not isinstance(value, Stub):
            return False
        for name in dict.fromkeys(_iterate_noise_settings(value, set())):
            self.reject_setting(f"the noise model of `{name}`")
        return True

    def get_stub_arguments(self) -> list[Any]:
        """Return the arguments recorded in `receiver._history`, such as the backend of a sampler."""
        return [leaf for _, value in self.receiver._history for _, leaf in iterate_leaves(value)]


def _iterate_noise_settings(stub: Stub, visited_ids: set[int]) -> Iterator[str]:
    if id(stub._history) in visited_ids:
        return
    visited_ids.add(id(stub._history))
    for name, value in stub._history:
        if _NOISE_SETTING.search(name) and value is not None and value is not False:
            yield name
        for key, leaf in iterate_leaves(value):
            if isinstance(leaf, Stub):
                yield from _iterate_noise_settings(leaf, visited_ids)
            elif type(leaf).__name__.endswith("NoiseModel") or ("nois" in key and leaf is not None):
                yield name
        if isinstance(value, tuple):
            yield from (text for text in value if isinstance(text, str) and _NOISE_SETTING.search(text))

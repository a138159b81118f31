import statistics
from contextlib import suppress
from operator import attrgetter
from typing import Any, cast

from inlining_examples.helpers import make_options, scale_value


def call_by_name(circuit: list[int], component: str, keywords: dict[str, Any]) -> Any:
    """Inlining omits this docstring."""
    return getattr(statistics, component)(circuit, **keywords)


def call_by_path(circuit: list[int], path: str, arguments: list[int]) -> Any:
    return attrgetter(path)(statistics)(circuit[0], *arguments).mean


def select_branch(circuit: list[int], mode: str, is_reversed: bool = False) -> list[int]:
    if mode == "in place":
        circuit.sort(**make_options(is_reversed))
        return circuit
    if mode == "copy" and len(circuit) > 2:
        return sorted(circuit)
    return cast(list[int], circuit[:1])


def return_early(circuit: list[int], limit: int) -> list[int]:
    if len(circuit) > limit:
        return circuit
    # An empty circuit's slice 'circuit[0]' raises.
    with suppress(IndexError):  # type: ignore[unused-ignore]
        circuit = [circuit[0]]
    return circuit * 2


def use_helper(circuit: list[int], name: str) -> tuple[list[float], str]:
    return [
        {"scale": scale_value, "float": float}[name](value) for value in circuit
    ], f"{name}'s {circuit[0]}"


def reassign_argument(circuit: list[int], count: int) -> list[int]:
    count += 1
    return circuit * count


def return_in_loop(circuit: list[int]) -> int:
    for value in circuit:
        if value > 1:
            return value
    return 0

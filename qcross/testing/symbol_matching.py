"""Comparison of circuits whose free parameters may have been renamed."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Literal

from qcross.errors import make_unknown_name_error
from qcross.lowering.memory import format_list, get_natural_sort_key, to_identifier
from qcross.program.editing import rename_symbols
from qcross.testing.alignment import UndecidedError
from qcross.testing.circuit_import import ImportedCircuit, QubitName
from qcross.testing.comparison import ComparisonOptions, find_mismatch
from qcross.testing.mismatch_report import Mismatch

MAX_MATCHINGS = 24
"""Up to this number, every one-to-one matching of the renamed symbols is tried."""


@dataclass(frozen=True)
class ComparisonResult:
    verdict: Literal["equivalent", "different", "undecided"]
    symbols: Mapping[str, str]
    """Maps each renamed symbol of the expected circuit to that of the actual one."""
    methods: Sequence[str] = ()
    mismatch: Mismatch | None = None
    reason: str = ""


def compare_with_renaming(
    actual: ImportedCircuit,
    expected: ImportedCircuit,
    options: ComparisonOptions,
    ancillas: Collection[QubitName],
    renamings: Mapping[str, str],
) -> ComparisonResult:
    """Match symbols by `renamings` and then by name. The rest are matched in any way that gives equivalence."""
    for circuit, names in ((expected, renamings.keys()), (actual, renamings.values())):
        for name in set(names) - set(circuit.parameters):
            raise make_unknown_name_error("symbol", name, circuit.parameters or ["(none)"])
    expected_names = [name for name in expected.parameters if name not in renamings]
    actual_names = [name for name in actual.parameters if name not in renamings.values()]
    shared_names = set(expected_names) & set(actual_names)
    expected_names, actual_names = (
        [name for name in names if name not in shared_names] for names in (expected_names, actual_names)
    )

    def compare(matching: Mapping[str, str], *, ties_symbols: bool = False) -> ComparisonResult:
        symbols, methods = {**renamings, **matching}, dict[str, None]()
        new_names = {name: f"{name}'" for name in actual_names if name in expected.parameters}
        new_names |= {actual_name: name for name, actual_name in symbols.items()}
        tied_names = dict.fromkeys(expected_names, expected_names[0]) if ties_symbols else {}
        new_names |= dict.fromkeys(actual_names, expected_names[0]) if ties_symbols else {}
        circuits = _rename_parameters(actual, new_names), _rename_parameters(expected, tied_names)
        try:
            mismatch = find_mismatch(*circuits, options, ancillas, methods.setdefault)
        except UndecidedError as error:
            return ComparisonResult("undecided", symbols, reason=str(error))
        return ComparisonResult("different" if mismatch else "equivalent", symbols, list(methods), mismatch)

    matching_count = math.perm(*sorted(map(len, (expected_names, actual_names)), reverse=True))
    results = []
    for matching in _iterate_matchings(
        expected_names, actual_names, is_exhaustive=matching_count <= MAX_MATCHINGS
    ):
        results.append(compare(matching))
        if results[-1].verdict != "different":
            return results[-1]
        # Circuits that differ when all of these symbols are equal differ under every matching.
        if len(results) == 1 and matching_count > 1 and compare({}, ties_symbols=True).verdict == "different":
            return results[0]
    if matching_count <= MAX_MATCHINGS:
        return results[0]
    reason = (
        f"Equivalence is undecided: the circuits differ if {format_list(expected_names)} are matched to "
        f"{format_list(actual_names)} by name or in order, but another matching may fit. Give it with --rename."
    )
    return ComparisonResult("undecided", renamings, reason=reason)


def _rename_parameters(circuit: ImportedCircuit, new_names: Mapping[str, str]) -> ImportedCircuit:
    program = rename_symbols(circuit.program, new_names)
    return replace(circuit, program=program, parameters=tuple(symbol.name for symbol in program.symbols))


def _iterate_matchings(left: list[str], right: list[str], *, is_exhaustive: bool) -> Iterator[dict[str, str]]:
    """Yield distinct matchings: by similar names, by first use, by natural sort order, and then all others."""
    left_names, right_names = (
        {to_identifier(name).lower(): name for name in names} for names in (left, right)
    )
    similar_names = {name: right_names[key] for key, name in left_names.items() if key in right_names}
    orders = [
        (
            [*similar_names, *(name for name in left if name not in similar_names)],
            [*dict.fromkeys([*similar_names.values(), *right])],
        ),
        (left, right),
        (sorted(left, key=get_natural_sort_key), sorted(right, key=get_natural_sort_key)),
    ]
    if is_exhaustive and len(left) > len(right):
        orders += [(list(names), right) for names in permutations(left, len(right))]
    elif is_exhaustive:
        orders += [(left, list(names)) for names in permutations(right, len(left))]
    matchings = (frozenset(zip(*order, strict=False)) for order in orders)
    return (
        dict(sorted(pairs, key=lambda pair: get_natural_sort_key(pair[0])))
        for pairs in dict.fromkeys(matchings)
    )

"""Sites: the parts of a change at which cases are aimed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from qcross.records.changes import (
    OUTPUT_SITE,
    ChangedFunction,
    ChangedStatement,
    SourceChanges,
    format_entry_site,
    format_statement_site,
)
from qcross.records.findings import SourceLocation

ENTRY_SITE_WEIGHT = 0.25
"""The weight of entering a changed function. The function's changed blocks together have weight 1."""


def _to_bitmap(line_range: tuple[int, int]) -> int:
    return (2 << line_range[1]) - (1 << line_range[0])


class SiteIndex:
    """Maps executed lines to the sites of one platform's changes."""

    def __init__(self, changes: SourceChanges) -> None:
        self._functions = defaultdict[str, list[ChangedFunction]](list)
        self.watched_lines = defaultdict[str, int](int)
        """By file, a bitmap of the lines whose every execution the SDK process must report."""
        self.weights = {OUTPUT_SITE: max(1.0, len(changes.functions) / 2)}
        """The relative CPU share of each site. Only a block's first statement is a site."""
        for function in changes.functions:
            self._functions[function.file].append(function)
            for line_range in (function.entry_lines, *(item.executed_lines for item in function.statements)):
                self.watched_lines[function.file] |= _to_bitmap(line_range)
            block_starts = [statement for statement in function.statements if statement.starts_block]
            self.weights[format_entry_site(function)] = ENTRY_SITE_WEIGHT
            self.weights |= {
                format_statement_site(function, item): 1 / len(block_starts) for item in block_starts
            }

    def iter_statements(self, lines: Mapping[str, int]) -> Iterator[tuple[ChangedFunction, ChangedStatement]]:
        """Yield the changed statements that ran, given a bitmap of the executed `lines` for each file."""
        for file, bitmap in lines.items():
            for function in self._functions[file]:
                statements = function.statements
                yield from (
                    (function, item) for item in statements if bitmap & _to_bitmap(item.executed_lines)
                )

    def list_sites(self, lines: Mapping[str, int]) -> list[str]:
        """Return the functions that were entered and the changed statements that ran."""
        entry_sites = [
            format_entry_site(function)
            for file, bitmap in lines.items()
            for function in self._functions[file]
            if bitmap & _to_bitmap(function.entry_lines)
        ]
        return [*entry_sites, *(format_statement_site(*pair) for pair in self.iter_statements(lines))]

    def list_locations(self, lines: Mapping[str, int]) -> tuple[SourceLocation, ...]:
        """Return the last changed statement that ran in each function."""
        locations = {
            (function.file, function.name): SourceLocation(
                function.file, function.name, item.line, item.text, item.line
            )
            for function, item in self.iter_statements(lines)
        }
        return tuple(locations.values())

"""Estimates from identifiers which top-level definitions depend on a change. It only orders the first cases.

Regular expressions take a tenth of the time that parsing a whole SDK does.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import batched

MAX_DISTANCE = 3

_TEXT_PATTERN = re.compile(r'(?s:""".*?""")|#.*')
_DEFINITION_PATTERN = re.compile(
    r"^(?:(?:async def|def|class) (\w+)|(\w+) *[:=]|[\w.]+\([^,=]*?(\w+)\W*,)", re.MULTILINE
)
"""A definition, an assignment, or a call such as `register(Gate, rule)`, which extends its first argument."""
_IDENTIFIER_PATTERN = re.compile(r"[A-Za-z_]\w*")


def compute_name_distances(sources: Iterable[str], changed_names: Collection[str]) -> dict[str, int]:
    """Return 0 for `changed_names`, 1 for the definitions that mention one of them, and so on up to MAX_DISTANCE."""
    identifiers = defaultdict[str, set[str]](set)
    for source in sources if changed_names else ():
        parts = _DEFINITION_PATTERN.split(_TEXT_PATTERN.sub("", source))
        for *names, body in batched(parts[1:], 4):
            identifiers[next(filter(None, names))].update(_IDENTIFIER_PATTERN.findall(body))
    distances = {name: 0 for name in sorted(changed_names) if not name.startswith("__")}
    for distance in range(1, MAX_DISTANCE + 1):
        nearer_names = set(distances)
        for name, used_names in identifiers.items():
            if not name.startswith("__") and not used_names.isdisjoint(nearer_names):
                distances.setdefault(name, distance)
    return distances


def get_distance(label: str, name_distances: dict[str, int]) -> int:
    """Return the least distance of an identifier in `label`, or MAX_DISTANCE + 1 if none has one."""
    names = _IDENTIFIER_PATTERN.findall(label)
    return min((name_distances[name] for name in names if name in name_distances), default=MAX_DISTANCE + 1)

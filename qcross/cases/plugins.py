"""The registry of built-in and third-party platforms, generators and relations, loaded from entry points."""

from __future__ import annotations

from functools import cache
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from qcross.cases import Generator, Relation
    from qcross.platforms import Platform


_get_entry_points = cache(entry_points)


@cache
def _load_group(group: str) -> dict[str, Any]:
    group_entries = _get_entry_points().select(group=group)
    return {name: group_entries[name].load() for name in sorted(group_entries.names)}


def load_platforms() -> dict[str, Platform]:
    return _load_group("qcross.platforms")


def list_service_names() -> list[str]:
    """Return the service names without loading a platform, because the CLI needs them to define its options."""
    return sorted(_get_entry_points().select(group="qcross.services").names)


def load_generators() -> dict[str, Generator]:
    return _load_group("qcross.generators")


def load_relations() -> dict[str, Relation]:
    return _load_group("qcross.relations")

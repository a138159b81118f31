"""Groups stored findings by cause. It runs on reading, so the groups depend only on the set of stored findings."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from qcross.records.results import FindingEntry, Mark, ReviewStatus
from qcross.store.causes import get_cause_keys, get_sibling_keys, has_same_cause

MAX_RELATED_COUNT = 12
"""Without a limit, the page would grow with the square of the number of related findings."""
_STATUS_PRECEDENCE = (
    ReviewStatus.NEW,
    ReviewStatus.REPORTED,
    ReviewStatus.KNOWN,
    ReviewStatus.CONFIRMED,
    ReviewStatus.DUPLICATE_OF,
    ReviewStatus.BY_DESIGN,
    ReviewStatus.FIXED,
)
"""An unmarked shape inherits the first of these statuses that another shape of its cause is marked with."""
_EXCLUSIVE_STATUSES = (ReviewStatus.NEW, ReviewStatus.BY_DESIGN, ReviewStatus.FIXED)
"""A shape with one of these marks is not grouped with a shape that has another mark."""


def group_entries(stored_entries: Sequence[FindingEntry]) -> list[FindingEntry]:
    """Return one entry for each cause, with the others as its `shapes`, most severe first."""
    variant_entries = [entry for entry in stored_entries if entry.finding.id != entry.finding.parent_id]
    parent_ids = {entry.finding.parent_id for entry in variant_entries}
    # A parent is a copy of the variant that was reported first, so only the variants are compared.
    parents = {entry.finding.id: entry for entry in stored_entries if entry.finding.id in parent_ids}
    clusters = _cluster_entries([entry for entry in stored_entries if entry.finding.id not in parents])
    groups = [group for cluster in clusters for group in _partition_by_mark(cluster)]
    group_indices = _index_groups({entry.finding.parent_id for entry in group} for group in groups)
    unsplit_parents = {key: parent for key, parent in parents.items() if len(group_indices[key]) == 1}
    hit_counts = {entry.finding.id: entry.hit_count for entry in stored_entries}
    entries = [_merge_shapes(_restore_parents(group, unsplit_parents), hit_counts) for group in groups]
    return sorted(_relate_siblings(entries), key=lambda entry: entry.finding.sort_key)


def attach_group(stored_entry: FindingEntry, stored_entries: Sequence[FindingEntry]) -> FindingEntry:
    """Return `stored_entry` with the mark, the other shapes and the siblings of its group."""
    finding, entries = stored_entry.finding, group_entries(stored_entries)
    for entry in entries:
        if finding.id == entry.finding.id:
            return entry
        if finding.id in entry.ids:
            shapes = {shape.finding.id: shape for shape in (replace(entry, shapes=()), *entry.shapes)}
            selected_shape = shapes.pop(finding.id)
            return replace(selected_shape, shapes=tuple(shapes.values()), related_ids=entry.related_ids)
    # A parent whose variants are listed separately, or the variant that is listed as its parent.
    related_ids = (
        entry.finding.id
        for entry in entries
        if any(shape.finding.parent_id == finding.parent_id for shape in (entry, *entry.shapes))
    )
    return replace(stored_entry, related_ids=tuple(related_ids))


def _index_groups(key_sets: Iterable[Iterable[Hashable]]) -> dict[Hashable, list[int]]:
    """Map each key to the indices of the `key_sets` that contain it."""
    indices = defaultdict[Hashable, list[int]](list)
    for index, keys in enumerate(key_sets):
        for key in keys:
            indices[key].append(index)
    return indices


def _cluster_entries(entries: Sequence[FindingEntry]) -> list[list[FindingEntry]]:
    """Return the connected components of `has_same_cause`."""
    clusters = [frozenset({index}) for index in range(len(entries))]
    for indices in _index_groups(get_cause_keys(entry.finding) for entry in entries).values():
        for first, second in combinations(indices, 2):
            if second not in clusters[first] and has_same_cause(
                entries[first].finding, entries[second].finding
            ):
                for index in (cluster := clusters[first] | clusters[second]):
                    clusters[index] = cluster
    return [[entries[index] for index in cluster] for cluster in dict.fromkeys(clusters)]


def _is_marked(entry: FindingEntry) -> bool:
    return entry.mark != Mark()


def _get_precedence(entry: FindingEntry) -> tuple[object, ...]:
    """The first shape represents its group: a reviewed or published one, then the most severe and the shortest."""
    finding = entry.finding
    return (
        not _is_marked(entry),
        _STATUS_PRECEDENCE.index(entry.mark.status),
        not entry.has_regressed,
        not entry.is_catalogued,
        finding.id != finding.parent_id,
        finding.severity_rank,
        finding.priority.rank,
        len(finding.script),
        finding.id,
    )


def _partition_by_mark(cluster: list[FindingEntry]) -> Iterable[list[FindingEntry]]:
    """Separate the shapes whose marks disagree. `fixed` is never inherited: an unmarked shape still fails."""
    groups: dict[ReviewStatus | None, list[FindingEntry]] = {}
    for entry in sorted(cluster, key=_get_precedence):
        key = entry.mark.status if entry.mark.status in _EXCLUSIVE_STATUSES else None
        if not _is_marked(entry):
            key = next((status for status in groups if status is not ReviewStatus.FIXED), key)
        groups.setdefault(key, []).append(entry)
    return groups.values()


def _restore_parents(group: list[FindingEntry], parents: dict[str, FindingEntry]) -> Iterator[FindingEntry]:
    """Replace the variant of which each of `parents` is a copy, so that an unsplit finding keeps its id."""
    for entry in group:
        parent = parents.get(entry.finding.parent_id)
        is_copied = parent is not None and parent.finding.variant == entry.finding.variant
        yield parent if parent and is_copied else entry


def _merge_shapes(group: Iterable[FindingEntry], hit_counts: dict[str, int]) -> FindingEntry:
    """Hits are counted by parent id, so the variants of a split finding all show the parent's count."""
    first_entry, *shapes = entries = sorted(group, key=_get_precedence)
    return replace(
        first_entry,
        hit_count=sum(hit_counts.get(key, 1) for key in {entry.finding.parent_id for entry in entries}),
        found_after_seconds=min(entry.found_after_seconds for entry in entries),
        shapes=tuple(
            shape if _is_marked(shape) else replace(shape, mark=first_entry.mark) for shape in shapes
        ),
    )


def _relate_siblings(entries: Sequence[FindingEntry]) -> Iterator[FindingEntry]:
    key_sets = [
        {key for shape in (entry, *entry.shapes) for key in get_sibling_keys(shape.finding)}
        for entry in entries
    ]
    ids_by_key = {
        key: sorted(entries[index].finding.id for index in indices)[: MAX_RELATED_COUNT + 1]
        for key, indices in _index_groups(key_sets).items()
    }
    for entry, keys in zip(entries, key_sets, strict=True):
        related_ids = {finding_id for key in keys for finding_id in ids_by_key[key]} - {entry.finding.id}
        yield replace(entry, related_ids=tuple(sorted(related_ids)[:MAX_RELATED_COUNT]))

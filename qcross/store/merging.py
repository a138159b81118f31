from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from qcross.errors import BadInput
from qcross.records.results import REGRESSION_NOTE, STOP_REASON_MERGED, Campaign, Mark, ReviewStatus
from qcross.store.database import ResultsStore
from qcross.store.directories import lock_directory
from qcross.store.files import write_atomically


def merge_results(sources: Sequence[Path], output_directory: Path, warn: Callable[[str], None]) -> None:
    """Merge `sources` into `output_directory`: combine findings by id and sum counts. `sources` are not modified."""
    for index, source in enumerate(sources):
        if source.resolve() in (path.resolve() for path in sources[:index]):
            raise BadInput(f"The directory {source} is specified twice, so its cases would count twice.")
    with ExitStack() as stack:
        stores = [stack.enter_context(ResultsStore.open(source)) for source in sources]
        marks = _merge_marks(stores)  # Parses every finding, so corrupt input fails before any write.
        counted_stores = _select_counted_stores(stores, warn)
        campaign = _merge_campaigns([store.get_campaign() for store in stores])
        stack.enter_context(lock_directory(output_directory))
        output_store = stack.enter_context(ResultsStore.create(output_directory, campaign))
        for store in stores:
            output_store.merge_from(store, with_counts=store in counted_stores)
            _copy_drafts(store.directory / "drafts", output_directory / "drafts", warn)
        output_store.set_marks(marks)


def _select_counted_stores(stores: Sequence[ResultsStore], warn: Callable[[str], None]) -> list[ResultsStore]:
    """Return `stores` without those whose batches are all in others, such as copies and already merged sources."""
    batch_keys = {store: store.get_batch_keys() for store in stores}
    counted_stores: list[ResultsStore] = []
    for store in sorted(stores, key=lambda store: -len(batch_keys[store])):
        overlaps = [other for other in counted_stores if batch_keys[other] & batch_keys[store]]
        names = " and ".join(str(other.directory) for other in overlaps)
        if not overlaps:
            counted_stores.append(store)
        elif batch_keys[store].difference(*(batch_keys[other] for other in overlaps)):
            hint = "Merge the original campaigns, or only one copy of each."
            raise BadInput(f"{store.directory} shares cases with {names}, which would count twice. {hint}")
        else:
            warn(f"The cases of {store.directory} are already in {names}, so they are counted once.")
    return counted_stores


def _merge_marks(stores: Sequence[ResultsStore]) -> dict[str, Mark]:
    """Combine the local marks of `stores`. A fixed finding is reopened if a later campaign found it."""
    marks: dict[str, Mark] = {}
    fixed_times: dict[str, datetime] = {}
    last_hit_times: dict[str, datetime] = {}
    for store in stores:
        local_marks, start_time = store.get_marks(local_only=True), _parse_start_time(store)
        for finding_id, mark in local_marks.items():
            marks[finding_id] = _merge_mark_pair(marks.get(finding_id), mark)
            if mark.status is ReviewStatus.FIXED:
                fixed_times[finding_id] = max(start_time, fixed_times.get(finding_id, start_time))
        for entry in store.list_stored_entries() + store.list_stored_entries(suspects=True):
            finding_id = entry.finding.id
            last_hit_times[finding_id] = max(start_time, last_hit_times.get(finding_id, start_time))
    for finding_id, fixed_time in fixed_times.items():
        mark = marks[finding_id]
        if mark.status is ReviewStatus.FIXED and last_hit_times.get(finding_id, fixed_time) > fixed_time:
            marks[finding_id] = mark.with_status(ReviewStatus.NEW, REGRESSION_NOTE)
    return marks


def _parse_start_time(store: ResultsStore) -> datetime:
    try:
        return datetime.fromisoformat(store.get_campaign().start_time).astimezone()
    except ValueError as error:
        raise BadInput(f"{store.directory} has an invalid start time: {error}.") from None


def _copy_drafts(source: Path, destination: Path, warn: Callable[[str], None]) -> None:
    if source.is_symlink():
        warn(f"Skipped {source}, which is a symbolic link.")
    elif source.is_dir():
        for path in sorted(source.iterdir()):
            _copy_drafts(path, destination / path.name, warn)
    elif source.is_file():
        write_atomically(destination, source.read_bytes())


def _merge_campaigns(campaigns: Sequence[Campaign]) -> Campaign:
    """Return one record that describes `campaigns` as if they had run in parallel."""
    first_campaign, presets = campaigns[0], [campaign.settings.preset for campaign in campaigns]
    platforms = sorted({name for preset in presets for name in preset.platforms})
    relations = sorted({name for preset in presets for name in preset.relations})
    merged_preset = presets[0].model_copy(update={"platforms": platforms, "relations": relations})
    versions: dict[str, set[str]] = {}
    for package, release in (item for campaign in campaigns for item in campaign.versions.items()):
        versions.setdefault(package, set()).add(release)
    return Campaign(
        replace(first_campaign.settings, preset=merged_preset),
        preset_name=" + ".join(dict.fromkeys(campaign.preset_name for campaign in campaigns)),
        start_time=min(campaign.start_time for campaign in campaigns),
        versions={package: " and ".join(sorted(releases)) for package, releases in versions.items()},
        elapsed_seconds=max(campaign.elapsed_seconds for campaign in campaigns),
        stop_reason=STOP_REASON_MERGED,
    )


def _merge_mark_pair(old_mark: Mark | None, new_mark: Mark) -> Mark:
    """Return `new_mark`, unless its status is new, with the notes of both. An overridden status becomes a note."""
    if old_mark is None:
        return new_mark
    mark, other_mark = (old_mark, new_mark) if new_mark.status is ReviewStatus.NEW else (new_mark, old_mark)
    notes = [*old_mark.notes, *new_mark.notes]
    is_conflict = (other_mark.status, other_mark.reference) != (mark.status, mark.reference)
    if is_conflict and other_mark.status is not ReviewStatus.NEW:
        notes.append(f"Also marked {other_mark.status} {other_mark.reference}".strip())
    return replace(mark, notes=tuple(dict.fromkeys(notes)))

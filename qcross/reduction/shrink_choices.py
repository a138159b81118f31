"""Reduces the recorded choices from which an API script is generated."""

from collections.abc import Callable, Iterator

from qcross.runtime.api.choices import ChoiceRecord

MAX_SMALLER_VALUES = 4


def reduce_choices(
    choices: ChoiceRecord, try_choices: Callable[[ChoiceRecord], ChoiceRecord | None], max_attempts: int
) -> ChoiceRecord:
    """Return a local minimum. `try_choices` returns the choices that a script used if it still fails, else None."""
    attempted: set[frozenset[tuple[str, int]]] = set()
    rejected_edits: set[tuple[str, int]] = set()
    has_changed = False
    while len(attempted) < max_attempts:
        edit = next((edit for edit in _iter_edits(choices) if edit not in rejected_edits), None)
        if edit is None and not has_changed:
            break
        if edit is None:  # An edit that was rejected may succeed after the others.
            rejected_edits, has_changed = set(), False
            continue
        rejected_edits.add(edit)
        prefix, value = edit
        candidate = {
            path: index for path, index in choices.items() if not f"{path}/".startswith(f"{prefix}/")
        }
        candidate |= {prefix: value} if value else {}
        if (key := frozenset(candidate.items())) not in attempted:
            attempted.add(key)
            if (used_choices := try_choices(candidate)) is not None:
                choices, has_changed = used_choices, True
    return choices


def _iter_edits(choices: ChoiceRecord) -> Iterator[tuple[str, int]]:
    """Yield each scope or choice with the value 0, outermost first, and then smaller values for each choice."""
    prefixes = (path.rsplit("/", depth)[0] for path in choices for depth in range(path.count("/") + 1))
    for prefix in sorted(dict.fromkeys(prefixes), key=lambda prefix: prefix.count("/")):
        yield prefix, 0
    for path, index in choices.items():
        for value in range(1, min(index, MAX_SMALLER_VALUES)):
            yield path, value

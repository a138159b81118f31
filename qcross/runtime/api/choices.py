"""The random choices of one script, recorded so that the script can be regenerated from fewer or smaller ones."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from random import Random
from typing import TypeVar

Item = TypeVar("Item")
ChoiceRecord = dict[str, int]
"""Each nonzero choice by its path, such as "/gates/2/#0". Zero is the simplest choice."""


class Choices:
    """Choices are keyed by scope, so removing one scope's choices leaves all others unchanged."""

    def __init__(self, seed: str | None, replayed: Mapping[str, int]) -> None:
        """A choice that is not in `replayed` is random, or zero if `seed` is None."""
        self.record: ChoiceRecord = {}
        self._rng, self._replayed = None if seed is None else Random(seed), replayed
        self._path, self._counts = "", Counter[str]()

    @contextmanager
    def enter_scope(self, name: object) -> Iterator[None]:
        outer_path, path = self._path, f"{self._path}/{name}"
        self._path = path + "'" * self._counts[path]
        self._counts[path] += 1
        try:
            yield
        finally:
            self._path = outer_path

    def _sample_index(self, size: int, weights: Sequence[float] | None = None) -> int:
        prefix = f"{self._path}/#"
        path = f"{prefix}{self._counts[prefix]}"
        self._counts[prefix] += 1
        if path in self._replayed or self._rng is None:
            index = min(self._replayed.get(path, 0), size - 1)
        else:
            index = self._rng.choices(range(size), weights)[0] if weights else self._rng.randrange(size)
        if index:
            self.record[path] = index
        return index

    def predict_record(self, *indices: int) -> ChoiceRecord:
        """Return the record with which the next choices of the current scope would be `indices`."""
        prefix = f"{self._path}/#"
        return {
            f"{prefix}{count}": index for count, index in enumerate(indices, self._counts[prefix]) if index
        }

    def sample_integer(self, minimum: int, maximum: int) -> int:
        """Both bounds are inclusive. Reduction moves towards `minimum`."""
        return minimum + self._sample_index(maximum - minimum + 1)

    def sample_boolean(self, probability: float = 0.5) -> bool:
        """Reduction moves towards False."""
        return bool(self._sample_index(2, (1 - probability, probability)))

    def sample_from(self, items: Sequence[Item], weights: Sequence[float] | None = None) -> Item:
        """Reduction moves towards the first of `items`."""
        return items[self._sample_index(len(items), weights)]

    def sample_distinct(self, items: Sequence[Item], count: int) -> list[Item]:
        """Reduction moves towards the first `count` of `items`, in order."""
        remaining_items = list(items)
        return [remaining_items.pop(self._sample_index(len(remaining_items))) for _ in range(count)]

    def sample_list(self, generate_item: Callable[[], Item], min_length: int, max_length: int) -> list[Item]:
        """Each item has its own scope, so reduction can remove any one. The simplest item then pads the list."""
        items: list[Item] = []
        # Not a recorded choice: the presence of each item is.
        probability = self._rng.random() if self._rng else 0.5
        with self.enter_scope("list"):
            for index in range(max_length):
                with self.enter_scope(index):
                    if self.sample_boolean(1.0 if index < min_length else probability):
                        items.append(generate_item())
            items += [generate_item() for _ in range(min_length - len(items))]
        return items

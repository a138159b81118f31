from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

type Candidate[T] = Callable[[], T | None]
"""Builds a candidate lazily. Returns None if the candidate is invalid."""
type Pass[T] = Callable[[T], Iterable[Candidate[T]]]


def reduce_value[T](
    initial_value: T,
    passes: Sequence[Pass[T]],
    get_complexity: Callable[[T], Any],
    reproduces_failure: Callable[[T], bool],
    *,
    can_continue: Callable[[], bool] = lambda: True,
) -> T:
    """Greedily apply `passes` to `initial_value`, keeping each simpler value for which `reproduces_failure`."""
    best_value, rejected_keys = initial_value, set[str]()
    has_improved = True
    while has_improved:
        has_improved = False
        for reduction_pass in passes:
            # After an improvement the pass resumes at `index`, which bounds its cost to be linear.
            index = 0
            while True:
                best_complexity = get_complexity(best_value)
                for build_candidate in islice(reduction_pass(best_value), index, None):
                    if not can_continue():
                        return best_value
                    candidate = build_candidate()
                    if candidate is not None and get_complexity(candidate) < best_complexity:
                        if (key := repr(candidate)) not in rejected_keys and reproduces_failure(candidate):
                            best_value, has_improved = candidate, True
                            break
                        rejected_keys.add(key)
                    index += 1
                else:
                    break
    return best_value

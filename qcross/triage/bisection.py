from collections.abc import Callable, Sequence
from dataclasses import dataclass

BugPredicate = Callable[[str], bool | None]
"""Returns whether a release has the bug, or None if the reproducer cannot run on it."""


@dataclass(frozen=True)
class BisectionResult:
    last_good: str | None
    first_bad: str
    last_bad: str
    first_fixed: str | None

    def format_summary(self, package: str) -> str:
        text = f"The bug is in {package} {self.first_bad}, the oldest release tried on which the script runs"
        if self.last_good:
            text = f"The first bad release of {package} is {self.first_bad} ({self.last_good} passes)"
        if self.first_fixed:
            return f"{text}; the first fixed one is {self.first_fixed}."
        return f"{text}; {self.last_bad} still fails."


def bisect_releases(releases: Sequence[str], bad_release: str, has_bug: BugPredicate) -> BisectionResult:
    """Search `releases` in both directions from `bad_release`, which is known to have the bug."""
    index = releases.index(bad_release)
    first_bad, last_good = _find_boundary(bad_release, list(releases[:index][::-1]), has_bug)
    last_bad, first_fixed = _find_boundary(bad_release, list(releases[index + 1 :]), has_bug)
    return BisectionResult(last_good, first_bad, last_bad, first_fixed)


def _find_boundary(bad_release: str, candidates: list[str], has_bug: BugPredicate) -> tuple[str, str | None]:
    """Return the last bad and first good release in `candidates`, which are ordered by distance from `bad_release`."""
    good_release = None
    while candidates:
        # The last candidate is tested first: most bugs are in the oldest release and are not yet fixed.
        index = len(candidates) // 2 if good_release else len(candidates) - 1
        if (is_bad := has_bug(candidates[index])) is None:
            del candidates[index]
        elif is_bad:
            bad_release, candidates = candidates[index], candidates[index + 1 :]
        else:
            good_release, candidates = candidates[index], candidates[:index]
    return bad_release, good_release

"""The lines of the SDKs' Python source that a campaign reached. Bit n of a bitmap stands for line n."""

from typing import NamedTuple

type SourceFile = tuple[str, str, str]
"""The platform, the versions of its packages, and the file's path. Line numbers differ between versions."""
type LineBitmaps = dict[SourceFile, int]


class FileCoverage(NamedTuple):
    executable_lines: int = 0
    reached_lines: int = 0
    """A subset of `executable_lines`."""

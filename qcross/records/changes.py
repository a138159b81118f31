"""The differences between two installations of an SDK, for `campaign --base`. See docs/pull-requests.md."""

from dataclasses import dataclass, field

OUTPUT_SITE = "output"
"""The site of the cases whose output differs between the head and the base."""
OLD_FAILURE_REASON = "The reproducer also fails on the base."


@dataclass(frozen=True)
class ChangedStatement:
    """A statement of the head that the base lacks, or the neighbor of a deleted statement."""

    line: int
    text: str
    """The source of `line`."""
    executed_lines: tuple[int, int]
    """The first and last line whose execution shows that the statement ran."""
    is_deletion: bool = False
    starts_block: bool = True
    """False if the statement runs whenever the previous changed statement completes."""


@dataclass(frozen=True)
class ChangedFunction:
    file: str
    """Relative to site-packages."""
    name: str
    """The qualified name. A nested function is part of the function that defines it."""
    entry_lines: tuple[int, int]
    """The first and last line of its first statement."""
    statements: tuple[ChangedStatement, ...]
    """Empty if the function only uses a changed module or class attribute."""


@dataclass(frozen=True)
class SourceChanges:
    digest: str = ""
    """A checksum of the files that differ."""
    functions: tuple[ChangedFunction, ...] = ()
    import_time_lines: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """By file, the changed statements outside functions."""
    new_names: tuple[str, ...] = ()
    """The public top-level classes and functions that the base lacks."""
    removed_names: tuple[str, ...] = ()
    """The files and functions that the head lacks."""
    other_files: tuple[str, ...] = ()
    """The files that differ and are not Python source: native libraries and data."""
    dependencies: tuple[str, ...] = ()
    """The other packages whose versions differ, each with both versions."""
    has_line_events: bool = True
    """False if the head's Python cannot report the lines that it executes."""
    name_distances: dict[str, int] = field(default_factory=dict)
    """For top-level names, the number of references that lead from their definition to a changed definition."""
    repository_prefixes: dict[str, str] = field(default_factory=dict)
    """By top-level package, the path of its parent directory in the repository, with a trailing slash."""

    @property
    def has_untraceable_changes(self) -> bool:
        """Whether line events cannot show that a case depends on every change."""
        is_traceable = self.has_line_events and self.functions
        return not is_traceable or any(
            (self.import_time_lines, self.removed_names, self.other_files, self.dependencies)
        )

    def get_repository_path(self, file: str) -> str:
        return self.repository_prefixes.get(file.partition("/")[0], "") + file


@dataclass(frozen=True)
class PullRequest:
    """Both fields have one key for each platform that `--base` names."""

    base_interpreters: dict[str, str]
    changes: dict[str, SourceChanges]


def format_entry_site(function: ChangedFunction) -> str:
    return f"{function.file}:{function.name}"


def format_statement_site(function: ChangedFunction, statement: ChangedStatement) -> str:
    return f"{function.file}:{statement.line}"

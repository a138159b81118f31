"""The allowlist of scripts and interpreters that this user's campaigns produced or that the user approved.

A results directory is untrusted and has no verifiable origin, so the allowlist is in the user's state
directory, as one empty file per content digest. A results directory can therefore be moved, copied or merged, and
an edited script is no longer trusted.
"""

import hashlib
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from platformdirs import user_state_path

from qcross.errors import BadInput
from qcross.program.codec import to_json
from qcross.records.catalog import load_published_finding
from qcross.records.findings import Finding
from qcross.records.results import Campaign


class Executable(NamedTuple):
    """Stored content that a command would run."""

    kind: Literal["script", "interpreter", "corpus"]
    content: str
    description: str
    is_shipped: bool = False
    """The catalog has this content, so it has the same origin as the running code."""

    @property
    def marker_path(self) -> Path:
        digest = hashlib.sha256(f"{self.kind}\0{self.content}".encode()).hexdigest()
        return user_state_path("qcross") / "trusted" / digest

    @property
    def is_trusted(self) -> bool:
        is_own_interpreter = (self.kind, self.content) == ("interpreter", sys.executable)
        return is_own_interpreter or self.is_shipped or self.marker_path.exists()


def list_interpreter_executables(paths: Iterable[str]) -> list[Executable]:
    return [Executable("interpreter", path, f"the interpreter {path}") for path in paths]


def get_script_executable(finding: Finding) -> Executable:
    published_finding = load_published_finding(finding.platform, finding.parent_id)
    is_shipped = published_finding is not None and published_finding.script == finding.script
    return Executable("script", finding.script, f"the script of {finding.id}", is_shipped)


def list_finding_executables(finding: Finding) -> list[Executable]:
    return [get_script_executable(finding), *list_interpreter_executables(finding.interpreters.values())]


def is_finding_trusted(finding: Finding) -> bool:
    return all(executable.is_trusted for executable in list_finding_executables(finding))


def list_campaign_executables(campaign: Campaign) -> list[Executable]:
    """Return the interpreters and corpus of `campaign`. Identifiers in corpus programs are written into scripts."""
    settings, programs = campaign.settings, "\n".join(map(to_json, campaign.settings.corpus))
    corpus = [Executable("corpus", programs, "the programs of its corpus")] if programs else []
    base_paths = settings.pull_request.base_interpreters.values() if settings.pull_request else ()
    return [*list_interpreter_executables([*settings.interpreters.values(), *base_paths]), *corpus]


def record_trust(executables: Iterable[Executable]) -> None:
    with suppress(OSError):  # If the state directory is read-only, later commands require --trust.
        for executable in executables:
            executable.marker_path.parent.mkdir(parents=True, exist_ok=True)
            executable.marker_path.touch()


def require_trust(executables: Iterable[Executable], directory: Path, *, is_approved: bool) -> None:
    """Raise BadInput if any of `executables` is not in the allowlist. If `is_approved`, add them instead."""
    untrusted = [executable for executable in dict.fromkeys(executables) if not executable.is_trusted]
    if is_approved:
        record_trust(untrusted)
    elif untrusted:
        remainder_text = f", and {len(untrusted) - 1} more," if len(untrusted) > 1 else ""
        raise BadInput(
            f"{directory} contains {untrusted[0].description}{remainder_text} which no campaign of yours produced. "
            "Nothing was run. `qcross show ID` prints a script; if you trust the directory, add --trust."
        )

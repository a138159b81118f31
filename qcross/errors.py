"""QCross's exception types. The command line maps them to exit statuses."""

import difflib
from collections.abc import Iterable


class BadInput(Exception):
    """The user's input is invalid. The message names the cause."""


class InstallError(BadInput):
    """An SDK or a release is not installed and cannot be installed. The message gives the reason."""


class HarnessError(Exception):
    """An internal error of QCross. It is counted and reported, but never becomes a finding."""


class CampaignCancelledError(Exception):
    """The campaign is stopping, so the current operation is cancelled."""


class TextError(Exception):
    """Source text cannot be parsed into a Program. The message gives the line and the cause."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.cause, self.line = message, line

    def set_default_line(self, line: int | None) -> None:
        if self.line is None:
            self.line = line

    def __str__(self) -> str:
        return self.cause if self.line is None else f"line {self.line}: {self.cause}"


class TooLarge(TextError):
    """The circuit exceeds one of the limits in `qcross.limits`."""


class UntranslatableError(Exception):
    """The target platform does not support a construct of the program. The message identifies the construct."""


def make_unknown_name_error(kind: str, name: str, valid_names: Iterable[str]) -> BadInput:
    """Return an error for an unknown `name` that suggests the closest of `valid_names`."""
    names = sorted(valid_names)
    close_matches = difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.5)
    hint = f"Did you mean {close_matches[0]!r}?" if close_matches else f"Choose from: {', '.join(names)}."
    return BadInput(f"Unknown {kind} {name!r}. {hint}")

"""Escaping of control characters, so that stored text cannot inject terminal escape sequences."""

import re

_UNSAFE_CHARACTERS = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
"""Control characters, bidirectional overrides, and code points that XML or UTF-8 cannot encode."""


def escape_control_characters(text: str) -> str:
    """Return `text` with control characters, except newlines and tabs, as Python escape sequences."""
    return _UNSAFE_CHARACTERS.sub(lambda match: ascii(match[0])[1:-1], text)


def escape_for_encoding(text: str, encoding: str) -> str:
    """Escape the control characters of `text` and those that `encoding` lacks."""
    return escape_control_characters(text).encode(encoding, "backslashreplace").decode(encoding)


def to_single_line(text: str) -> str:
    return " ".join(escape_control_characters(text).split())

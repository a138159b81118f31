import re
from collections.abc import Iterator
from typing import NamedTuple

from qcross.errors import TooLarge
from qcross.formats.errors import InvalidText

INDENT_WIDTH = 4
MAX_NUMBER_LENGTH = 1000

_IDENTIFIER_PATTERN = r"[A-Za-z_](?:[A-Za-z0-9_-]*[A-Za-z0-9_])?"
_DECIMAL_PATTERN = r"[0-9][0-9_]*"
_TOKEN_PATTERN = re.compile(
    rf"""(?P<indent>[^\S\n]*)(?:
        (?P<name>{_IDENTIFIER_PATTERN})
      | (?P<number>
            (?>0[Xx]_*[0-9A-Fa-f][0-9A-Fa-f_]* | 0[Oo]_*[0-7][0-7_]* | 0[Bb]_*[01][01_]*
              | (?:{_DECIMAL_PATTERN}(?:\.[0-9_]*)? | \.{_DECIMAL_PATTERN})(?:[Ee][-+]?_*{_DECIMAL_PATTERN})?
            )i?(?![A-Za-z0-9_.]))
      | (?:\#[^\n]*)?(?P<newline>\n|\Z)
      | (?P<symbol>[-+*/^()\[\],:;!])
      | %(?P<parameter>{_IDENTIFIER_PATTERN})
      | @(?P<label>{_IDENTIFIER_PATTERN})
      | (?P<string>"(?:[^"\\]|\\.)*+")
      | (?P<error>\S{{1,20}})
    )""",
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    kind: str
    """A group name of `_TOKEN_PATTERN`, the symbol itself, or "end"."""
    text: str


END_TOKEN = Token("end", "")


class Line(NamedTuple):
    number: int
    indent: int
    tokens: list[Token]


def tokenize_lines(text: str) -> Iterator[Line]:
    """Yield each line of `text` that has a token. A newline inside a string does not end the line."""
    line_number, line = 1, None
    for match in _TOKEN_PATTERN.finditer(re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))):
        kind = match.lastgroup or "error"
        token_text = match[kind]
        if kind == "newline":
            if line:
                yield line
            line_number, line = line_number + 1, None
            continue
        if kind == "error":
            raise InvalidText(f"{token_text!r} is not a Quil token", line_number)
        if kind == "number" and len(token_text) > MAX_NUMBER_LENGTH:
            raise TooLarge(f"a number has more than {MAX_NUMBER_LENGTH:,} digits", line_number)
        line = line or Line(line_number, len(match["indent"].expandtabs(INDENT_WIDTH)), [])
        line.tokens.append(Token(token_text if kind == "symbol" else kind, token_text))
        line_number += token_text.count("\n")


def parse_number(text: str) -> int | float | complex:
    digits = text.replace("_", "").lower()
    if digits.endswith("i"):
        return parse_number(digits[:-1]) * 1j
    if digits.startswith(("0x", "0o", "0b")):
        return int(digits, 0)
    return int(digits) if digits.isdigit() else float(digits)


class TokenStream:
    """A cursor over the tokens of one line."""

    def __init__(self, line: Line) -> None:
        self.line_number = line.number
        self._tokens, self._index = [*line.tokens, END_TOKEN, END_TOKEN], 0

    def peek_token(self, lookahead: int = 0) -> Token:
        return self._tokens[self._index + lookahead]

    def read_token(self) -> Token:
        self._index += 1
        return self._tokens[self._index - 1]

    def accept_token(self, kind: str, text: str | None = None) -> bool:
        token = self._tokens[self._index]
        is_match = token.kind == kind and text in (None, token.text)
        self._index += is_match
        return is_match

    def expect_token(self, kind: str, description: str | None = None) -> str:
        if self.peek_token().kind != kind:
            raise self.make_error(description or repr(kind))
        return self.read_token().text

    def expect_integer(self, description: str) -> int:
        if self.peek_token().kind != "number" or not isinstance(
            value := parse_number(self.peek_token().text), int
        ):
            raise self.make_error(description)
        self.read_token()
        return value

    def is_at_terminator(self) -> bool:
        return self.peek_token().kind in ("end", ";")

    def make_error(self, expected: str) -> InvalidText:
        actual = (
            "the end of the line" if self.peek_token() is END_TOKEN else repr(self.peek_token().text[:40])
        )
        return InvalidText(f"expected {expected}, but found {actual}", self.line_number)

import re
from urllib.parse import quote

from qcross.escaping import escape_control_characters, to_single_line

_MARKUP_PATTERN = re.compile(r"[\\`*\[\]<&#@~$]|\b_+|_+\b")
"""Underscores inside a word are not markup."""
_CODE_SPAN_PATTERN = re.compile(r"(?<!`)`([^`]+)`(?!`)")
_WORD_PATTERN = re.compile(r"[^\s(]+\((?:[^()]|\([^()]*\))*\)\S*|\[(?:[^\[\]]|\[[^\[\]]*\])*\]\S*|\S+")
"""Matches a call with its arguments, a list literal, or else a word."""
_PUNCTUATION_PATTERN = re.compile(r"""([('"]*)(.*?)((?:'s)?[.,:;'"]*)$""")
_PLAIN_WORD_PATTERN = re.compile(
    r"[A-Z]?[a-z]*(?:[-'][a-z]+)*-?|[A-Z]+dg|[A-Z\d]+s?|[\d.]+|Open[A-Z]+|(?:Num|Sym)Py"
)


def format_code_span(text: str) -> str:
    """Return `text` as a code span, in which markup, links and mentions are inactive."""
    text = to_single_line(text)
    fence, padding = _make_fence(text, min_length=1), " " if "`" in text or not text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def format_code_block(text: str, language: str = "text") -> str:
    fence = _make_fence(text, min_length=3)
    return f"{fence}{language}\n{escape_control_characters(text).rstrip()}\n{fence}"


def escape_markdown(text: str) -> str:
    """Escape all markup in `text` except code spans in single backticks."""
    parts = _CODE_SPAN_PATTERN.split(to_single_line(text))
    parts[::2] = [_MARKUP_PATTERN.sub(lambda match: "\\" + "\\".join(match[0]), part) for part in parts[::2]]
    parts[1::2] = map(format_code_span, parts[1::2])
    return "".join(parts)


def format_prose(text: str) -> str:
    """Return `text` with its identifiers, and all else that could be markup or a mention, in code spans."""
    parts = _CODE_SPAN_PATTERN.split(to_single_line(text))
    parts[::2] = [_WORD_PATTERN.sub(_format_word, part.replace("`", "'")) for part in parts[::2]]
    parts[1::2] = map(format_code_span, parts[1::2])
    return "".join(parts).replace("``", "")  # Adjacent code spans become one.


def _format_word(match: re.Match[str]) -> str:
    prefix, word, suffix = _PUNCTUATION_PATTERN.split(match[0], maxsplit=1)[1:4]
    while word.endswith(")") and word.count(")") > word.count("("):
        word, suffix = word[:-1], f"){suffix}"
    return match[0] if _PLAIN_WORD_PATTERN.fullmatch(word) else prefix + format_code_span(word) + suffix


def format_link(label: str, url: str) -> str:
    return f"[{label}]({quote(url, safe=':/?#=%', errors='replace')})"


def _make_fence(text: str, min_length: int) -> str:
    return "`" * max([min_length, *(len(match) + 1 for match in re.findall("`+", text))])

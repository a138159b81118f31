import re
from collections.abc import Callable, Mapping

from qcross.formats.writing.options import DEFAULT_VARIANT, SyntaxOptions

_Layout = Mapping[str, Mapping[str, Callable[[str], str]]]
_QASM_TOKEN = re.compile(r'"[^"]*"|\$?[\w.]+(?:(?<=[\d.][eE])[-+]\d+)?|->|[=!]=|&&|\*\*|\+\+|\S')


def _make_token_separator(separator: str) -> Callable[[str], str]:
    """Return a function that inserts `separator` between all tokens after the header."""

    def separate_tokens(text: str) -> str:
        version, include, *lines = text.splitlines()
        lines = [separator.join(_QASM_TOKEN.findall(line)) for line in lines]
        return "\n".join([version, include, *lines, ""])

    return separate_tokens


def _make_comment_variants(marker: str) -> dict[str, Callable[[str], str]]:
    return {
        "first": lambda text: f"{marker} a comment\n{text}",
        "trailing": lambda text: text.replace("\n", f' {marker} x q; "a\n'),
        "between": lambda text: re.sub(r"\n(?! )", f"\n{marker}\n\n", text),
        "last": lambda text: f"{text}{marker} the end",
    }


_LINE_ENDINGS: dict[str, Callable[[str], str]]
_LINE_ENDINGS = {"crlf": lambda text: text.replace("\n", "\r\n"), "unterminated": str.rstrip}
QASM_VARIANTS: _Layout = {
    "spacing": {
        # Preserve the space after `@`, which would otherwise start an annotation.
        "tight": lambda text: re.sub(r"\s+(?![\w$.\s])|(?<![\w.@\s])\s+", "", text) + "\n",
        "loose": _make_token_separator(" "),
        "tabs": _make_token_separator("\t"),
        "lines": _make_token_separator("\n"),
        "header": lambda text: text.replace(";", " ;", 2),
    },
    "comments": {
        **_make_comment_variants("//"),
        "block": lambda text: re.sub(r";(?! ?\"a)", "; /* x q;\n // * */", text),
    },
    "line_ends": _LINE_ENDINGS,
}
QUIL_VARIANTS: _Layout = {
    "spacing": {
        # Preserve the spaces around `-`, which is valid inside an identifier.
        "tight": lambda text: re.sub(r"(?<=\S) ([*/^+]) |(,) ", r"\1\2", text),
        "loose": lambda text: re.sub(r"(?<=\S) ?([(),:]) ?", r" \1 ", text),
        "tabs": lambda text: re.sub(r"(?<=\S) ", "\t", text),
        "wide": lambda text: re.sub(r"(?<=\S) ", " " * 5, text),
    },
    "comments": {
        **_make_comment_variants("#"),
        "trailing": lambda text: re.sub(r"(?m)^(?!DEF)\S.*", r'\g<0> # H 0; "', text),
    },
    "inner_comments": {"everywhere": lambda text: re.sub(r"(?m)^(DEF| ).*", r"\g<0> # a comment", text)},
    "line_ends": _LINE_ENDINGS,
}


def apply_layout(text: str, layout: _Layout, syntax: SyntaxOptions) -> str:
    for option, variants in layout.items():
        if syntax[option] != DEFAULT_VARIANT:
            text = variants[syntax[option]](text)
    return text

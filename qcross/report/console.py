"""Output to a terminal or a pipe. Text is never interpreted as markup or escape sequences."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.syntax import Syntax
from rich.text import Text

from qcross.errors import BadInput
from qcross.escaping import escape_control_characters, escape_for_encoding
from qcross.store.directories import find_results_directory

Fragment = str | tuple[str, str]
"""A string, or a (string, style) pair."""


class EscapingConsole(Console):
    """A console that prints strings literally, with control characters escaped."""

    def __init__(self, *, stderr: bool = False) -> None:
        super().__init__(stderr=stderr, markup=False, highlight=False, emoji=False)

    def render_str(self, text: str, **options: Any) -> Text:
        return super().render_str(escape_for_encoding(text, self.encoding), **options)


class ConsoleWriter:
    def __init__(self) -> None:
        self._console = EscapingConsole()
        self.width = self._console.width if self._console.is_terminal else None
        """None for a pipe, whose lines are never wrapped or truncated."""

    def print_line(self, *fragments: Fragment) -> None:
        """Print `fragments` without hard wrapping, so that the line can be copied."""
        self._console.print(self._build_text(*fragments), soft_wrap=True)

    def print_wrapped_text(self, *prefix_fragments: Fragment, text: Fragment) -> None:
        """Print `text` after `prefix_fragments`, wrapped with a hanging indent."""
        prefix, body = self._build_text(*prefix_fragments), self._build_text(text)
        available_width = max(20, self.width - prefix.cell_len) if self.width else None
        for line in body.wrap(self._console, available_width) if available_width else body.split("\n"):
            line.rstrip()
            self._console.print(prefix + line, soft_wrap=True)
            prefix = Text(" " * prefix.cell_len)

    def print_heading(self, title: str, subtitle: str = "") -> None:
        self.print_line()
        self.print_line((title, "bold"), (subtitle and f"  {subtitle}", "dim"))

    def print_fields(self, fields: Mapping[str, str]) -> None:
        column_width = max(map(len, fields))
        for name, text in fields.items():
            self.print_wrapped_text((f"{name:<{column_width}}  ", "dim"), text=text)

    def print_code(self, source: str, language: str) -> None:
        escaped_source = self._build_text(source).plain
        syntax = Syntax("", language, theme="ansi_dark")
        styled_text = syntax.highlight(escaped_source) if self.width else Text(escaped_source)
        styled_text.rstrip()
        self._console.print(styled_text, soft_wrap=True)

    def print_next_command(self, arguments: str, results_directory: Path, prefix: str = "Next:") -> None:
        """Print a hint to run `qcross arguments`, with --out unless `results_directory` is the default."""
        try:
            is_default = find_results_directory(None).resolve() == results_directory.resolve()
        except BadInput:
            is_default = False
        option = "" if is_default else f" --out {shlex.quote(str(results_directory))}"
        self.print_line(f"{prefix} ", (f"qcross {arguments}{option}", "bold"))

    def _build_text(self, *fragments: Fragment) -> Text:
        text, encoding = Text(), self._console.encoding
        for fragment in fragments:
            content, style = (fragment, "") if isinstance(fragment, str) else fragment
            encoded_text = escape_control_characters(content).encode(encoding, "replace")
            text.append(encoded_text.decode(encoding), style)
        return text

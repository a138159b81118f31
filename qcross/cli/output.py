"""Printing of untrusted text from stored results, users' files or an SDK."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast

from qcross.escaping import escape_for_encoding


def print_escaped_text(text: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    print(escape_for_encoding(text, stream.encoding or "utf-8"), file=stream, flush=True)


def print_status(text: str) -> None:
    print_escaped_text(text, sys.stderr)


class _DetachableStream:
    """A wrapper that discards output once the pipe or terminal of `stream` has closed."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EIO, errno.ECONNRESET):
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
        return len(text)


@contextmanager
def ignore_closed_output() -> Iterator[None]:
    stdout, stderr = (cast("TextIO", _DetachableStream(stream)) for stream in (sys.stdout, sys.stderr))
    with redirect_stdout(stdout), redirect_stderr(stderr):
        yield

"""The `line_coverage` table. Its bitmaps are stored as little-endian blobs."""

import sqlite3
from collections.abc import Mapping

from qcross.errors import BadInput
from qcross.records.line_coverage import FileCoverage, LineBitmaps, SourceFile

_SELECT_FILE = "SELECT executable, reached FROM line_coverage WHERE (platform, release, path) = (?, ?, ?)"


def read_line_coverage(connection: sqlite3.Connection) -> dict[SourceFile, FileCoverage]:
    rows = connection.execute("SELECT * FROM line_coverage ORDER BY platform, release, path")
    return {
        (str(platform), str(release), str(path)): _decode_bitmaps(*blobs)
        for platform, release, path, *blobs in rows
    }


def merge_line_coverage(connection: sqlite3.Connection, coverage: Mapping[SourceFile, FileCoverage]) -> None:
    """Store the union of `coverage` and the stored lines. Reached lines that are not executable are dropped."""
    for file, added in coverage.items():
        stored = _decode_bitmaps(*connection.execute(_SELECT_FILE, file).fetchone() or (b"", b""))
        executable_lines = stored.executable_lines | added.executable_lines
        merged = executable_lines, (stored.reached_lines | added.reached_lines) & executable_lines
        if merged != stored:
            blobs = (bitmap.to_bytes(bitmap.bit_length() // 8 + 1, "little") for bitmap in merged)
            connection.execute("REPLACE INTO line_coverage VALUES (?, ?, ?, ?, ?)", (*file, *blobs))


def add_reached_lines(connection: sqlite3.Connection, reached_lines: LineBitmaps) -> None:
    merge_line_coverage(connection, {file: FileCoverage(0, lines) for file, lines in reached_lines.items()})


def _decode_bitmaps(*blobs: object) -> FileCoverage:
    bitmaps = [int.from_bytes(blob, "little") for blob in blobs if isinstance(blob, bytes)]
    if len(bitmaps) < len(blobs):
        raise BadInput("The results are corrupt: a bitmap in the table line_coverage is not a blob.")
    return FileCoverage(*bitmaps)

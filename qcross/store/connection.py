"""Connections to a results database, including on read-only file systems and those without locks."""

import shutil
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from qcross.store.files import reject_symlink

BUSY_TIMEOUT_SECONDS = 30
_SIDECAR_SUFFIXES = ("-wal", "-journal")


def open_database(path: Path, resources: ExitStack) -> tuple[sqlite3.Connection, Path]:
    """Return a connection that `resources` closes, and the path of the file that it reads.

    If `path` cannot be opened directly, that file is a temporary copy and the connection is read-only.
    """
    for suffix in ("", "-shm", *_SIDECAR_SUFFIXES):
        reject_symlink(Path(f"{path}{suffix}"))
    try:
        return _open_connection(path, resources), path
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise
    copy_path = Path(resources.enter_context(TemporaryDirectory()), path.name)
    for suffix in ("", *_SIDECAR_SUFFIXES):
        if Path(f"{path}{suffix}").is_file():
            shutil.copyfile(f"{path}{suffix}", f"{copy_path}{suffix}")
    connection = _open_connection(copy_path, resources)
    connection.execute("PRAGMA query_only = ON")
    return connection, copy_path


def _open_connection(path: Path, resources: ExitStack) -> sqlite3.Connection:
    connection = resources.enter_context(closing(sqlite3.connect(path, timeout=BUSY_TIMEOUT_SECONDS)))
    connection.execute("PRAGMA trusted_schema = OFF")
    connection.execute("SELECT count(*) FROM sqlite_schema").fetchone()  # SQLite opens the file on first use.
    return connection

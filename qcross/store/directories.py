import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path

from qcross.errors import BadInput
from qcross.records.catalog import RECORDS_FILENAME
from qcross.store.files import reject_symlink

RESULTS_ROOT = Path("results")
PUBLISHED_DIRECTORY = RESULTS_ROOT / "findings"
DATABASE_FILENAME = "results.sqlite"
PARTIAL_DATABASE_FILENAME = "unfinished.sqlite"
LOCK_FILENAME = "campaign.lock"


def choose_new_directory(path: Path | None) -> Path:
    """Return `path` if it is empty or absent, or a timestamped path under results/ if it is None."""
    if path is None:
        timestamp = f"{datetime.now():%Y-%m-%d-%H%M%S}"
        names = (f"{timestamp}-{attempt}" if attempt > 1 else timestamp for attempt in count(1))
        return next(RESULTS_ROOT / name for name in names if not (RESULTS_ROOT / name).exists())
    if (path / DATABASE_FILENAME).exists():
        raise BadInput(f"{path} already has a campaign. Add --resume to continue, or choose another --out.")
    # A campaign that was killed before it created its database contains only these files.
    stale_prefixes = LOCK_FILENAME, PARTIAL_DATABASE_FILENAME
    is_empty = path.is_dir() and all(child.name.startswith(stale_prefixes) for child in path.iterdir())
    if path.exists() and not is_empty:
        raise BadInput(f"{path} exists and is not an empty directory. Choose another --out.")
    return path


def find_results_directory(path: Path | None) -> Path:
    """Return `path` if it has a database, else its newest results subdirectory. None means results/."""
    parent = path or RESULTS_ROOT
    if (parent / DATABASE_FILENAME).is_file():
        return parent
    if not (directories := [database.parent for database in parent.glob(f"*/{DATABASE_FILENAME}")]):
        if is_published_directory(parent):
            raise BadInput(
                f"{parent} holds published findings, not a campaign. `findings`, `show`, `issue` and `replay` open it."
            )
        message = f"There are no results in {parent}. Create them with `qcross campaign --minutes 5`."
        if path is None and is_published_directory(PUBLISHED_DIRECTORY):
            message += f" `qcross findings {PUBLISHED_DIRECTORY}` lists the published findings."
        raise BadInput(message)
    return max(directories, key=lambda directory: (_get_last_run_time(directory), directory))


def is_published_directory(path: Path) -> bool:
    return not (path / DATABASE_FILENAME).is_file() and any(path.glob(f"*/{RECORDS_FILENAME}"))


def _get_last_run_time(directory: Path) -> float:
    """Return the mtime of the lock file in `directory`. Unlike the database, `qcross mark` does not update it."""
    lock_path = directory / LOCK_FILENAME
    return lock_path.stat().st_mtime if lock_path.exists() else 0


@contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    """Lock `directory` exclusively. The operating system releases the lock if the process exits."""
    directory.mkdir(parents=True, exist_ok=True)
    lock_path = reject_symlink(directory / LOCK_FILENAME)
    with lock_path.open("a") as lock_file:
        try:
            fcntl.flock(lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BadInput(f"Another campaign is running in {directory}.") from None
        lock_path.touch()
        yield

"""Prevents a user's script from changing files after it has received a substitute result.

A skipped pass returns its input, so a script that saved that result would overwrite a file with a wrong circuit.
"""

import builtins
import io
import os
import shutil
import sys
import sysconfig
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

_FILE_EVENTS = ("os.remove", "os.rename", "os.rmdir", "os.truncate")
_PROCESS_EVENTS = ("os.system", "os.exec", "subprocess.Popen")
_STANDARD_LIBRARY_DIRECTORY = sysconfig.get_path("stdlib")


def redirect_writes(is_active: Callable[[], bool]) -> None:
    """While `is_active()`, `open` writes to temporary copies, and later reads of those paths get the copies."""
    open_original = io.open
    copies: dict[Path, IO[bytes]] = {}

    def open_file(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        is_path = isinstance(file, str | bytes | os.PathLike) and not kwargs.get("opener")
        if is_path and is_active():
            path = Path(os.fsdecode(file)).resolve()
            if path not in copies and set(mode) & set("wax+") and (path.is_file() or not path.exists()):
                copies[path] = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - it lives as long as the process.
                if path.exists() and "w" not in mode:
                    with open_original(path, "rb") as source_file:
                        shutil.copyfileobj(source_file, copies[path])
            if path in copies:
                copies[path].seek(0)
                file, mode = f"/dev/fd/{copies[path].fileno()}", mode.replace("x", "w")
        return open_original(file, mode, *args, **kwargs)

    builtins.open = io.open = open_file


def is_change_by_user_code(event: str, arguments: tuple[Any, ...]) -> bool:
    """Return whether this audit event changes a file or runs a program, other than for a library or an import."""
    if event == "open":
        path, _, flags = arguments
        is_file = not isinstance(path, int) and not str(path).startswith("/dev/")
        is_change = is_file and flags & (os.O_WRONLY | os.O_RDWR)
    else:
        is_change = event in _FILE_EVENTS or event in _PROCESS_EVENTS
    if not is_change:
        return False
    for frame, _ in traceback.walk_stack(sys._getframe(2)):
        filename = frame.f_code.co_filename
        is_library = "site-packages" in filename or "dist-packages" in filename
        if is_library or filename.startswith("<frozen importlib") or Path(filename).stem == "tempfile":
            return False
        if filename != __file__ and not filename.startswith(("<frozen", _STANDARD_LIBRARY_DIRECTORY)):
            return True
    return False

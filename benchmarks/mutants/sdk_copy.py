"""An edited copy of an SDK's package, and an interpreter that imports it."""

import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from .edits import Edit


def find_site_packages(package: str) -> Path:
    spec = find_spec(package)
    if not (spec and spec.origin):
        raise SystemExit(f"{package} is not installed in {sys.executable}.")
    return Path(spec.origin).parents[1]


@contextmanager
def create_edited_interpreter(edit: Edit) -> Iterator[str]:
    """Yield the path of an interpreter in which the SDK has `edit`. The installed package is only read."""
    package = edit.file.partition("/")[0]
    with tempfile.TemporaryDirectory() as directory:
        site_packages = Path(directory, "site-packages")
        # The copy keeps modification times, so the bytecode of the other files stays valid.
        shutil.copytree(find_site_packages(package) / package, site_packages / package)
        path = site_packages / edit.file
        path.write_text(edit.apply_to(path.read_text("utf-8")), "utf-8")
        interpreter = Path(directory, "python")
        command = shlex.join(["env", f"PYTHONPATH={site_packages}", sys.executable])
        interpreter.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        interpreter.chmod(0o755)
        yield str(interpreter)

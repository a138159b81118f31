"""Locates an SDK's packages in an interpreter, and in a Git repository."""

import subprocess
import tempfile
from pathlib import Path, PurePosixPath

from qcross.errors import BadInput
from qcross.execution.fork_server import CHANNEL_ERRORS
from qcross.execution.processes import kill_process_group, start_process
from qcross.platforms import Platform
from qcross.runtime.protocol import SourceTree

NATIVE_SUFFIXES = (".so", ".dylib", ".pyd")


def locate_source_tree(platform: Platform, interpreter: str) -> SourceTree:
    """Raise BadInput if `interpreter` does not have the main package of `platform`."""
    with tempfile.TemporaryFile() as log:
        modules = sorted(platform.modules)
        process, channel = start_process(interpreter, "source_trees", modules, variables={}, log=log)
        try:
            with channel:
                tree: SourceTree = channel.receive()
        except CHANNEL_ERRORS:
            raise BadInput(f"{interpreter} did not start as Python 3.11 or later.") from None
        finally:
            kill_process_group(process)
    if platform.main_project.modules[0] not in (Path(directory).name for directory in tree.directories):
        raise BadInput(f"{platform.display_name} is not installed in {interpreter}.")
    return tree


def find_repository_prefix(repository: Path, module: str) -> str | None:
    """Return the path, from the root of `repository`, that precedes the tracked top-level package `module`."""
    command = ["git", "-C", str(repository), "ls-files", "-z", "--full-name", ":(top,glob)**/__init__.py"]
    output = subprocess.run(command, capture_output=True, errors="replace", check=False).stdout
    packages = {PurePosixPath(path).parent for path in output.split("\0")[:-1]}
    top_levels = (path for path in packages if len(path.parts) == 1 or path.parent not in packages)
    paths = [path for path in top_levels if path.name == module]
    return str(min(paths, key=lambda path: (len(path.parts), path))).removesuffix(module) if paths else None

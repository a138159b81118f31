"""Running uv, which finds interpreters and installs packages. It contacts only the user's package index."""

import configparser
import os
import subprocess
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from platformdirs import site_config_path, user_config_path
from uv import find_uv_bin

from qcross.errors import InstallError

TIMEOUT_SECONDS = 1800
"""Sufficient to download the largest environment, of about 250 MB, at 1.5 Mbit/s."""


def run_uv(*arguments: str, stdin: str = "", variables: Mapping[str, str] | None = None) -> str:
    """Return uv's output. Raises InstallError with its message if it fails."""
    try:
        result = subprocess.run(
            [find_uv_bin(), "--no-python-downloads", "--color=never", *arguments],
            input=stdin,
            capture_output=True,
            text=True,
            check=False,
            timeout=TIMEOUT_SECONDS,
            env={**_get_index_variables(), **os.environ, **(variables or {})},
        )
    except subprocess.TimeoutExpired:
        raise InstallError(f"uv did not finish in {TIMEOUT_SECONDS} seconds.") from None
    if result.returncode:
        message = result.stderr[max(0, result.stderr.find("error: ")) :].removeprefix("error: ")
        raise InstallError(" ".join(message.split()) or f"uv exited with status {result.returncode}.")
    return result.stdout


def find_python(versions: Iterable[str]) -> str | None:
    """Return an installed interpreter for the first available minor version in `versions`."""
    pyenv_root = Path(os.environ.get("PYENV_ROOT") or "~/.pyenv").expanduser()
    for version in versions:
        # pyenv's shim for a version fails unless that version is active, so search its directories first.
        directories = [
            Path(sys.base_prefix, "bin"),
            *sorted(pyenv_root.glob(f"versions/{version}*/bin"), reverse=True),
            *os.get_exec_path(),
        ]
        variables = {"PATH": os.pathsep.join(map(str, directories))}
        with suppress(InstallError):
            return run_uv("python", "find", "--system", "--no-project", version, variables=variables).strip()
    return None


def _get_index_variables() -> dict[str, str]:
    """Return the variables that select pip's configured index, which uv would otherwise bypass."""
    if os.environ.keys() & {"UV_DEFAULT_INDEX", "UV_INDEX_URL"}:
        return {}
    user_directories = "~/.pip", "~/.config/pip", user_config_path("pip")
    directories = "/etc", site_config_path("pip"), *user_directories, sys.prefix
    paths = [Path(directory, "pip.conf").expanduser() for directory in directories]
    parser = configparser.RawConfigParser()
    try:
        parser.read([*paths, os.environ.get("PIP_CONFIG_FILE", "")], encoding="utf-8-sig")
    except (configparser.Error, UnicodeDecodeError) as error:
        raise InstallError(f"pip's configuration cannot be read: {error}") from None
    configured_urls = (
        parser.get(section, key, fallback=None)
        for section in ("install", "global")
        for key in ("index-url", "index_url")
    )
    url = os.environ.get("PIP_INDEX_URL") or next(filter(None, configured_urls), None)
    return {"UV_DEFAULT_INDEX": url} if url else {}

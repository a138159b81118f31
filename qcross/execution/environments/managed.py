"""Managed environments: virtual environments in the user's cache, which are created and deleted atomically."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from qcross.errors import BadInput, InstallError
from qcross.execution.environments import uv
from qcross.platforms.environment import Environment

LOCK_TIMEOUT_SECONDS = 2 * uv.TIMEOUT_SECONDS

type Reporter = Callable[[str], None]


def get_cache_directory() -> Path:
    return user_cache_path("qcross").absolute() / "environments"


def get_directory(environment: Environment) -> Path:
    """Return the directory of `environment`. Its name has a digest, so new pins do not affect earlier campaigns."""
    specifiers = [requirement.specifier for requirement in environment.requirements]
    specification = "\n".join([*environment.python_versions, *specifiers, *environment.pins])
    digest = hashlib.sha256(specification.encode()).hexdigest()[:12]
    return get_cache_directory() / f"{environment.name}-{digest}"


def find_managed_interpreter(environment: Environment) -> str | None:
    """Return the interpreter of `environment`, or None if it is not installed or its base Python was removed."""
    interpreter = _get_interpreter_path(get_directory(environment))
    return str(interpreter) if interpreter.exists() else None


def install_environment(environment: Environment, report: Reporter = lambda _: None) -> str:
    """Install the environment unless it exists, and return its interpreter."""
    if interpreter := find_managed_interpreter(environment):
        return interpreter
    directory = get_directory(environment)
    with _lock_environment(environment.name, report):
        if interpreter := find_managed_interpreter(environment):
            return interpreter
        base_python = uv.find_python(environment.python_versions)
        if base_python is None:
            raise InstallError(_describe_missing_python(environment))
        report(f"Installing {environment.name} into {directory}, on {base_python}. This is done once.")
        _delete_directory(directory, environment.name)
        with _create_staging_directory(environment.name) as staging_directory:
            _build_environment(environment, base_python, staging_directory / "environment")
            (staging_directory / "environment").rename(directory)
    return str(_get_interpreter_path(directory))


def remove_environments(name: str, report: Reporter) -> list[Path]:
    """Remove every managed environment that contains the platform `name`, with any pins. Return their paths."""
    directories = [
        directory
        for directory in sorted(get_cache_directory().glob("[!.]*-*"))
        if name in _get_environment_name(directory).split("+")
    ]
    for process in psutil.process_iter(["cmdline"]):
        for directory in directories:
            if (process.info["cmdline"] or [""])[0].startswith(f"{directory}/"):
                raise BadInput(f"Process {process.pid} is running in {directory}. Stop it first.")
    for directory in directories:
        with _lock_environment(_get_environment_name(directory), report):
            _delete_directory(directory, _get_environment_name(directory))
    return directories


def _build_environment(environment: Environment, base_python: str, directory: Path) -> None:
    constraints = directory.with_name("constraints.txt")
    constraints.write_text("\n".join(environment.pins), "utf-8")
    uv.run_uv("venv", "--relocatable", "--no-project", "--python", base_python, str(directory))
    # uv splits a path in --constraints at spaces, so it gets the file as a URL.
    options = ["--python", str(_get_interpreter_path(directory)), "--constraints", constraints.as_uri()]
    specifiers = "\n".join(requirement.specifier for requirement in environment.requirements)
    uv.run_uv("pip", "install", "--compile-bytecode", *options, "--requirements", "-", stdin=specifiers)


def _describe_missing_python(environment: Environment) -> str:
    versions = environment.python_versions
    if not versions:
        return f"No version of Python supports all of {environment.name}."
    return (
        f"It needs Python {' or '.join(versions)}, and none is installed. Install Python {versions[0]}, "
        f"with your package manager or `uv python install {versions[0]}`."
    )


def _get_interpreter_path(directory: Path) -> Path:
    return directory / "bin" / "python"


def _get_environment_name(directory: Path) -> str:
    return directory.name.rpartition("-")[0]


@contextmanager
def _lock_environment(name: str, report: Reporter) -> Iterator[None]:
    """Lock the environments called `name`, and delete the staging directories of killed installations."""
    cache_directory = get_cache_directory()
    cache_directory.mkdir(parents=True, exist_ok=True)
    lock = FileLock(cache_directory / f".{name}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        report(f"Waiting for another process to finish installing {name}...")
        try:
            lock.acquire(LOCK_TIMEOUT_SECONDS)
        except Timeout:
            raise InstallError(f"Timeout on {lock.lock_file} after {LOCK_TIMEOUT_SECONDS} seconds.") from None
    try:
        for staging_directory in cache_directory.glob(f".{name}.staging-*"):
            shutil.rmtree(staging_directory, ignore_errors=True)
        yield
    finally:
        lock.release()


@contextmanager
def _create_staging_directory(name: str) -> Iterator[Path]:
    prefix, parent = f".{name}.staging-", get_cache_directory()
    with tempfile.TemporaryDirectory(prefix=prefix, dir=parent, ignore_cleanup_errors=True) as directory:
        yield Path(directory)


def _delete_directory(directory: Path, name: str) -> None:
    """Delete `directory` atomically, by renaming it first."""
    if directory.exists():
        with _create_staging_directory(name) as staging_directory:
            directory.rename(staging_directory / "environment")

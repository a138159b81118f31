"""Bisection of a Git repository in a temporary worktree, which leaves the user's checkout as it is."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from qcross.errors import BadInput, InstallError
from qcross.execution.environments.uv import run_uv
from qcross.execution.source_trees import NATIVE_SUFFIXES, find_repository_prefix, locate_source_tree
from qcross.platforms import Platform, Project

_FIRST_COMMIT_PATTERN = re.compile(r"^([0-9a-f]{40,64}) is the first ", re.MULTILINE)
_CANDIDATE_PATTERN = re.compile(r"^[0-9a-f]{40,64}$", re.MULTILINE)


class Repository:
    def __init__(self, path: Path) -> None:
        self.path = path

    def run_git(self, *arguments: str, check: bool = True) -> subprocess.CompletedProcess[str]:
        """Run Git without the repository's hooks, and with messages in English."""
        command = ["git", "-C", str(self.path), "-c", f"core.hooksPath={os.devnull}", *arguments]
        environment = os.environ | {"LC_ALL": "C"}
        result = subprocess.run(command, capture_output=True, errors="replace", env=environment, check=False)
        if check and result.returncode:
            message = " ".join((result.stderr or result.stdout).split())
            raise BadInput(f"`git {arguments[0]}` failed in {self.path}: {message}")
        return result

    def find_commit(self, revision: str) -> str | None:
        arguments = "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"
        return self.run_git(*arguments, check=False).stdout.strip() or None

    def require_commit(self, revision: str) -> str:
        if commit := self.find_commit(revision):
            return commit
        raise BadInput(
            f"{self.path} has no commit {revision!r}. A shallow clone needs `git fetch --unshallow`."
        )

    def find_release_commit(self, release: str) -> str | None:
        return self.find_commit(f"refs/tags/v{release}") or self.find_commit(f"refs/tags/{release}")

    def describe_commit(self, commit: str) -> str:
        return self.run_git("show", "--no-patch", "--abbrev=12", '--format=%h ("%s")', commit).stdout.strip()

    @contextmanager
    def create_worktree(self) -> Iterator["Repository"]:
        with tempfile.TemporaryDirectory(prefix="qcross-bisect-") as directory:
            path = Path(directory, "worktree")
            self.run_git("worktree", "add", "--detach", str(path))
            try:
                yield Repository(path)
            finally:
                self.run_git("worktree", "remove", "--force", str(path))


def bisect_commits(
    worktree: Repository, old_commit: str, new_commit: str, is_new: Callable[[str], bool | None]
) -> list[str]:
    """Return the first commit that satisfies `is_new`, or the candidates for it if that returns None for some.

    `is_new` receives the commit that is checked out.
    """
    result = worktree.run_git(
        "bisect", "start", "--term-old=old", "--term-new=new", new_commit, old_commit, "--"
    )
    while not (result.returncode or _FIRST_COMMIT_PATTERN.search(result.stdout)):
        verdict = is_new(worktree.require_commit("HEAD"))
        worktree.run_git("reset", "--hard")  # A build may modify tracked files.
        result = worktree.run_git("bisect", {True: "new", False: "old", None: "skip"}[verdict], check=False)
    worktree.run_git("bisect", "reset", "HEAD")
    if commits := _FIRST_COMMIT_PATTERN.findall(result.stdout) or _CANDIDATE_PATTERN.findall(result.stdout):
        return commits
    raise BadInput(f"`git bisect` stopped: {' '.join((result.stderr or result.stdout).split())}")


class CheckoutInstaller:
    """Provides an interpreter that imports a project from the commit that a worktree has checked out."""

    def __init__(self, worktree: Repository, platform: Platform, project: Project, interpreter: str) -> None:
        """`interpreter` has some version of `project`, and its dependencies."""
        self._worktree, self._platform, self._project = worktree.path, platform, project
        self._module, self._interpreter = project.modules[0], interpreter
        self._overlay_directory = worktree.path.with_name("overlay")
        self._overlay_interpreter = worktree.path.with_name("python")
        self._environment_directory = worktree.path.with_name("environment")
        directories = map(Path, locate_source_tree(platform, interpreter).directories)
        files = (
            path
            for directory in directories
            if directory.name == self._module
            for path in directory.rglob("*")
        )
        self._is_native = any(path.suffix in NATIVE_SUFFIXES for path in files)

    def install_checkout(self) -> str:
        """Raise InstallError if the commit lacks the package, or cannot be built."""
        if (prefix := find_repository_prefix(self._worktree, self._module)) is None:
            raise InstallError(f"The commit has no package {self._module}.")
        package_directory = self._worktree / prefix / self._module
        if not self._is_native and self._create_overlay(package_directory):
            return str(self._overlay_interpreter)
        return self._build_environment(package_directory)

    def _create_overlay(self, package_directory: Path) -> bool:
        """Put the package first on the interpreter's path, which needs no build. Return whether that takes effect."""
        self._overlay_directory.mkdir(exist_ok=True)
        (link := self._overlay_directory / self._module).unlink(missing_ok=True)
        link.symlink_to(package_directory)
        # Bytecode is validated by size and by time in seconds, which two commits' files may share.
        variables = f"PYTHONPATH={self._overlay_directory}", "PYTHONDONTWRITEBYTECODE=1"
        command = shlex.join(["env", *variables, self._interpreter])
        self._overlay_interpreter.write_text(f'#!/bin/sh\nexec {command} "$@"\n', "utf-8")
        self._overlay_interpreter.chmod(0o700)
        return str(link) in locate_source_tree(self._platform, str(self._overlay_interpreter)).directories

    def _build_environment(self, package_directory: Path) -> str:
        parents = (parent for parent in package_directory.parents if parent.is_relative_to(self._worktree))
        roots = (
            path for path in parents if (path / "pyproject.toml").exists() or (path / "setup.py").exists()
        )
        if (root := next(roots, None)) is None:
            raise InstallError(f"The commit has no pyproject.toml or setup.py for {self._module}.")
        shutil.rmtree(self._environment_directory, ignore_errors=True)
        run_uv("venv", "--no-project", "--python", self._interpreter, str(self._environment_directory))
        environment, package = self._platform.environment, self._project.package
        other_packages = {item.package for item in (environment.requirements if environment else ())} - {
            package
        }
        interpreter = str(self._environment_directory / "bin/python")
        # uv would reuse an earlier commit's wheel unless the project's metadata files differ.
        options = "--python", interpreter, "--reinstall-package", package
        run_uv("pip", "install", *options, f"{package} @ {root.as_uri()}", *sorted(other_packages))
        return interpreter

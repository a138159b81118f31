import sys
from contextlib import suppress

from packaging.version import Version

from qcross.errors import InstallError
from qcross.execution.environments.managed import find_managed_interpreter, install_environment
from qcross.execution.environments.uv import run_uv
from qcross.platforms import Platform
from qcross.platforms.environment import Environment, Requirement

PYTHON_VERSIONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
"""The versions that `qcross.runtime` supports, oldest first, because old releases have wheels only for those."""


def install_release(platform: Platform, package: str, release: str) -> str:
    """Return an interpreter with `release` of `package` and compatible versions of the other `platform` packages."""
    if environment := platform.environment:
        packages = {requirement.package for requirement in environment.requirements}
        newest_python = max(map(Version, environment.python_versions))
    else:
        projects = platform.projects.items()
        packages = {project.package for key, project in projects if key not in platform.services}
        newest_python = Version(PYTHON_VERSIONS[-1])
    specifiers = (f"{package}=={release}", *sorted(packages - {package}))
    requirements = tuple(Requirement(specifier, module="") for specifier in specifiers)
    versions = (version for version in PYTHON_VERSIONS if Version(version) <= newest_python)
    name = (environment or platform).name
    candidates = [Environment(name, (version,), requirements) for version in versions]
    for candidate in sorted(candidates, key=lambda candidate: find_managed_interpreter(candidate) is None):
        with suppress(InstallError):
            return install_environment(candidate)
    raise InstallError(f"{package} {release} cannot be installed on any available Python version.")


def list_releases(package: str, oldest_release: str) -> list[str]:
    """Return the releases of `package` since `oldest_release`, ascending. uv cannot list them, so it resolves each."""
    releases: list[str] = []
    options = ["--no-deps", "--no-header", "--no-annotate", "--universal", "--python", sys.executable]
    while not releases or releases[-1] != oldest_release:
        requirement = f"{package}>={oldest_release}" + (f",<{releases[-1]}" if releases else "")
        try:
            pinned_requirement = run_uv("pip", "compile", *options, "-", stdin=requirement)
        except InstallError:
            if not releases:
                raise
            break
        releases.append(pinned_requirement.partition("==")[2].split()[0])
    return releases[::-1]

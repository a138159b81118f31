"""Inspection of the SDKs' installations, and detection of errors that a missing package causes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from qcross.cases.identifiers import SdkIdentifiers
from qcross.execution.environments.interpreters import format_pip_command
from qcross.execution.sdk_process import SdkProcess, SdkProcessPool
from qcross.execution.servers import get_server_versions
from qcross.runtime import identifiers
from qcross.runtime.protocol import SdkError


@dataclass(frozen=True)
class Installation:
    versions: dict[str, str]
    """The versions of the SDKs' packages and servers."""
    missing_requirements: dict[str, str]
    """For each package that a platform needs and cannot import, the command that installs it."""
    executable_lines: dict[tuple[str, str, str], int] = field(default_factory=dict)
    """A bitmap for each source file of the SDKs, by platform, release and path."""
    identifiers: dict[str, SdkIdentifiers] = field(default_factory=dict)
    """By platform, the identifiers in its SDK's source."""


def inspect_installation(sdk_processes: SdkProcessPool, platform_names: Sequence[str]) -> Installation:
    return Installation(
        sdk_processes.get_versions(platform_names) | get_server_versions(sdk_processes),
        {
            package: command
            for name in platform_names
            for package, command in get_install_commands(sdk_processes[name]).items()
        },
        {
            (name, sdk_processes[name].release, path): lines
            for name in platform_names
            for path, lines in sdk_processes[name].list_executable_lines().items()
        },
        {name: harvest_identifiers(sdk_processes[name]) for name in platform_names},
    )


def harvest_identifiers(sdk_process: SdkProcess) -> SdkIdentifiers:
    names, included_gates = sdk_process.inspect_source(identifiers.harvest_identifiers)
    return SdkIdentifiers(tuple(names), included_gates)


def get_install_commands(sdk_process: SdkProcess) -> dict[str, str]:
    """Return the command that installs each missing requirement of `sdk_process`, by package."""
    return {
        requirement.package: format_pip_command(
            sdk_process.interpreter, ["--reinstall-package", requirement.package, requirement.specifier]
        )
        for requirement in sdk_process.missing_requirements
    }


def find_missing_package(error: SdkError, sdk_process: SdkProcess) -> str | None:
    """Return the package or module whose absence caused `error`, if it is an installation error."""
    environment = sdk_process.platform.environment
    for requirement in environment.requirements if environment else ():
        is_match = requirement.matches_error(error.message, error.failed_import)
        if is_match and requirement in sdk_process.missing_requirements:
            return requirement.package
    if error.failed_import is None:
        return None
    module = error.failed_import.partition(".")[0]
    if not error.frames and module in sdk_process.platform.modules:
        return None  # The script imports a name that this SDK release does not define.
    if module and module not in sdk_process.platform.modules:
        return module
    packages = " and ".join(requirement.package for requirement in sdk_process.missing_requirements)
    return packages or module or "an optional module"

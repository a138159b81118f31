"""Interpreter selection for each platform: the `--python` override, else `sys.executable`, else a managed one."""

import shlex
import sys
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import reduce
from importlib.util import find_spec

from qcross.cases import plugins
from qcross.errors import InstallError
from qcross.execution.environments.managed import Reporter, find_managed_interpreter, install_environment
from qcross.platforms import Platform
from qcross.platforms.environment import Environment


def is_in_current_interpreter(platform: Platform) -> bool:
    return find_spec(platform.main_project.modules[0]) is not None


def find_interpreter(platform: Platform) -> str | None:
    """Return `sys.executable` if it has the SDK, else the interpreter of an installed managed environment."""
    if is_in_current_interpreter(platform):
        return sys.executable
    return find_managed_interpreter(platform.environment) if platform.environment else None


def get_interpreter(platform: Platform) -> str:
    """Return the result of `find_interpreter`, or raise InstallError if it is None."""
    if interpreter := find_interpreter(platform):
        return interpreter
    raise InstallError(f"{platform.display_name} is not installed: run {format_install_command(platform)}")


def get_default_platforms() -> list[str]:
    """Return the platforms of a preset with empty `platforms`: the core platforms and any others that are installed."""
    return [
        name
        for name, platform in plugins.load_platforms().items()
        if _is_core(platform) or find_interpreter(platform)
    ]


def format_install_command(platform: Platform) -> str:
    if platform.environment:
        return f"qcross env install {platform.name}"
    return format_pip_command(sys.executable, [platform.main_project.package])


def format_pip_command(interpreter: str, specifiers: Iterable[str]) -> str:
    """Return the command that installs `specifiers`. It uses uv, because `interpreter` may have no pip."""
    return shlex.join(["uv", "pip", "install", "--python", interpreter, *specifiers])


def _is_core(platform: Platform) -> bool:
    return platform.environment is not None and platform.environment.is_core


def _print_to_stderr(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@dataclass(frozen=True)
class InterpreterProvider:
    """Provides the interpreters for one run, and installs those that are missing unless it is `offline`."""

    overrides: Mapping[str, str] = field(default_factory=dict)
    """The interpreter paths from `--python`, by platform name."""
    offline: bool = False
    report: Reporter = _print_to_stderr

    def find_interpreter(self, name: str) -> str | None:
        return self.overrides.get(name) or find_interpreter(plugins.load_platforms()[name])

    def require_interpreter(self, name: str) -> str:
        platform = plugins.load_platforms()[name]
        if interpreter := self.find_interpreter(name):
            return interpreter
        if platform.environment is None:
            return get_interpreter(platform)
        offline_hint = f"Run {format_install_command(platform)}"
        return self._install_environment(platform.environment, platform.display_name, offline_hint)

    def require_interpreters(self, names: Iterable[str]) -> dict[str, str]:
        return {name: self.require_interpreter(name) for name in names}

    def require_shared_interpreter(self, names: Collection[str]) -> str:
        """Return one interpreter for a script that imports the SDKs of the platforms in `names`."""
        if overrides := [self.overrides[name] for name in names if name in self.overrides]:
            return overrides[0]
        platforms = [plugins.load_platforms()[name] for name in sorted(names)]
        if all(map(is_in_current_interpreter, platforms)):
            return sys.executable
        environments = {
            platform.environment.name: platform.environment for platform in platforms if platform.environment
        }
        if len(environments) < 2:
            missing_names = (
                platform.name for platform in platforms if not is_in_current_interpreter(platform)
            )
            return self.require_interpreter(next(missing_names))
        environment = reduce(Environment.combine, environments.values())
        display_name = f"An environment with {' and '.join(platform.display_name for platform in platforms)}"
        interpreter = find_managed_interpreter(environment)
        return interpreter or self._install_environment(environment, display_name, "Pass --python")

    def require_default_platforms(self) -> list[str]:
        """Install and return the default platforms. One that cannot be installed is reported and omitted."""
        names = []
        for name in sorted({*get_default_platforms(), *self.overrides}):
            try:
                self.require_interpreter(name)
            except InstallError as error:
                self.report(f"{error}\nContinuing without {name}.")
            else:
                names.append(name)
        if not names:
            raise InstallError("No platform is installed.")
        return names

    def _install_environment(self, environment: Environment, display_name: str, offline_hint: str) -> str:
        if self.offline:
            raise InstallError(f"{display_name} is not installed, and --offline is set. {offline_hint}")
        try:
            return install_environment(environment, self.report)
        except InstallError as error:
            raise InstallError(f"{display_name} cannot be installed. {error}") from None

"""An SDK's installation requirements: the contents of a platform's `environment.toml`."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement as ParsedRequirement


@dataclass(frozen=True)
class Requirement:
    specifier: str
    """A pip requirement specifier, such as "name>=1.0"."""
    module: str
    """A module that can be imported only if the package is installed and intact."""
    error_pattern: str = ""
    """A regular expression for the SDK's errors, other than failed imports, that mean that the package is missing."""

    @property
    def package(self) -> str:
        return ParsedRequirement(self.specifier).name

    def matches_error(self, message: str, failed_import: str | None) -> bool:
        """Return whether the package's absence would explain an error with this message and failed import."""
        if failed_import is not None and self.module.partition(".")[0] in f"{failed_import} {message}":
            return True
        return bool(self.error_pattern and re.search(self.error_pattern, message))


@dataclass(frozen=True)
class Environment:
    name: str
    python_versions: tuple[str, ...]
    """Minor versions, such as "3.14", in order of preference."""
    requirements: tuple[Requirement, ...]
    pins: tuple[str, ...] = ()
    """Constraints that pin the tested release of each package that the requirements install."""
    is_core: bool = False
    """Whether a preset with empty `platforms` includes this platform, installing it if necessary."""

    def combine(self, other: "Environment") -> "Environment":
        """Return the environment with the requirements of `self` and `other`."""
        return Environment(
            f"{self.name}+{other.name}",
            tuple(version for version in self.python_versions if version in other.python_versions),
            (*self.requirements, *other.requirements),
            (*self.pins, *other.pins),
        )


def read_environment(path: Path) -> Environment:
    table = tomllib.loads(path.read_text("utf-8"))
    return Environment(
        table["name"],
        tuple(table["python_versions"]),
        tuple(Requirement(**requirement) for requirement in table["requirements"]),
        tuple(table.get("pins", ())),
        table.get("is_core", False),
    )

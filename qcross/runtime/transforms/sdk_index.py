from collections.abc import Mapping
from importlib import import_module
from typing import Any, NamedTuple

PROGRAM_PLATFORM_NAME = "program"


class SdkIndex(NamedTuple):
    """Maps Python objects to platform names, without importing the engine or an SDK."""

    module_platforms: Mapping[str, str]
    """The platform name of each top-level module."""
    adapter_modules: Mapping[str, str]
    """By platform name, as is `importer_modules`."""
    importer_modules: Mapping[str, str]

    def find_module_platform(self, module: str) -> str | None:
        return self.module_platforms.get(module.partition(".")[0])

    def find_type_platform(self, cls: type) -> str | None:
        """Return the platform that defines `cls` or one of its bases."""
        return next(filter(None, (self.find_module_platform(base.__module__) for base in cls.__mro__)), None)

    def load_adapter(self, platform_name: str) -> Any:
        return import_module(self.adapter_modules[platform_name]).ADAPTER

"""Makes runtime packages importable by path, and calls the `main` function of one module of `qcross.runtime`.

python -P __main__.py PACKAGE_DIRECTORIES MODULE SOCKET_DESCRIPTOR ARGUMENT...

PACKAGE_DIRECTORIES is a JSON object that maps the name of each top-level package to its directory.
"""

import importlib
import json
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any


class DeferredLoader(SourceFileLoader):
    """Defers a package's `__init__`, which may import the engine, until the first attribute access."""

    def exec_module(self, module: ModuleType) -> None:
        def get_attribute(name: str) -> Any:
            is_submodule = PathFinder.find_spec(name, module.__path__) is not None
            if is_submodule or (name.startswith("__") and name != "__all__"):
                raise AttributeError(name)
            del module.__getattr__
            SourceFileLoader.exec_module(self, module)
            return getattr(module, name)

        vars(module)["__getattr__"] = get_attribute


class PackageFinder:
    def __init__(self, directories: dict[str, str]) -> None:
        self._directories = directories

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        top_level, *subpackages = name.split(".")
        if top_level not in self._directories:
            return None
        file = Path(self._directories[top_level], *subpackages, "__init__.py")
        loader = DeferredLoader(name, str(file))
        return spec_from_file_location(name, file, loader=loader) if file.exists() else None


if __name__ == "__main__":
    sys.meta_path.insert(0, PackageFinder(json.loads(sys.argv[1])))
    importlib.import_module(f"qcross.runtime.{sys.argv[2]}").main(*sys.argv[3:])

"""Derives a script's import statements from the dotted paths in it."""

import inspect
import re
import sys
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module

_LIBRARY_MODULES = (
    "scipy",
    "sympy",
    "networkx",
    "ast",
    "collections",
    "copy",
    "fractions",
    "functools",
    "io",
    "pickle",
)
STRING_PATTERN = r"""'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*\""""


@cache
def _split_path(path: str) -> tuple[str, str]:
    """Return the longest prefix of `path` that is a module, and the rest."""
    module, *names = path.split(".")
    with suppress(ImportError):  # The script will raise the same error.
        import_module(module)
        while names and inspect.ismodule(getattr(sys.modules[module], names[0], sys)):
            import_module(f"{module}.{names[0]}")
            module = f"{module}.{names.pop(0)}"
    return module, ".".join(names)


def add_imports(
    setup: str, call: str, packages: Collection[str], aliases: Mapping[str, str]
) -> tuple[str, str]:
    """Return `setup` with its imports and `call`. Classes of submodules are imported by name, if that is unique."""
    statements, class_modules = {"import numpy as np": None}, dict[str, str]()
    roots = "|".join((*packages, *_LIBRARY_MODULES))

    def shorten_path(match: re.Match[str]) -> str:
        if not (path := match["path"]):
            return match[0]
        root, _, attributes = path.partition(".")
        module, rest = _split_path(path)
        class_name = rest.partition(".")[0]
        if root in aliases:
            statements[f"import {root} as {aliases[root]}"] = None
            return f"{aliases[root]}.{attributes}"
        if (
            "." in module
            and class_name[:1].isupper()
            and class_modules.setdefault(class_name, module) == module
        ):
            statements[f"from {module} import {class_name}"] = None
            return rest
        statements[f"import {module}"] = None
        return path

    pattern = rf"{STRING_PATTERN}|(?<![\w.])(?P<path>(?:{roots})(?:\.\w+)+)"
    setup, call = (re.sub(pattern, shorten_path, text) for text in (setup, call))
    return "\n".join([*statements, setup]), call

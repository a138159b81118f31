"""Names the entry points of an SDK's extension modules."""

import sys
from collections.abc import Collection
from importlib.machinery import EXTENSION_SUFFIXES
from types import BuiltinFunctionType, ModuleType
from typing import Any

from qcross.runtime.tracing.messages import FunctionKey


class NativeNames:
    def __init__(self, packages: Collection[str]) -> None:
        self._packages = packages
        # A submodule of an extension may not know its full name.
        self._module_names = {
            id(module): name for name, module in list(sys.modules.items()) if self._is_sdk_module(name)
        }

    def find_key(self, callee: Any, first_argument: Any = None) -> FunctionKey | None:
        """Return the key of `callee` if it is a native function, method or callable object of the SDK."""
        if isinstance(callee, type):
            # A constructor, which is an entry point only if the class is defined in an extension module.
            is_native = _is_extension_file(getattr(sys.modules.get(callee.__module__), "__file__", None))
            return self._make_key(callee.__module__, callee.__name__) if is_native else None
        if self._is_sdk_module(type(callee).__module__):
            is_native = not hasattr(type(callee).__call__, "__code__")
            return self._make_key(type(callee).__module__, type(callee).__name__) if is_native else None
        if hasattr(callee, "__code__") or hasattr(callee, "__wrapped__") or not hasattr(callee, "__name__"):
            return None
        owner, name = getattr(callee, "__self__", None), callee.__name__
        if isinstance(owner, ModuleType):
            return self._make_key(self._module_names.get(id(owner), owner.__name__), name)
        if isinstance(callee, BuiltinFunctionType) and owner is None and callee.__module__ is None:
            return self._find_unbound_key(callee)
        receiver = getattr(callee, "__objclass__", first_argument if owner is None else owner)
        for base in (receiver if isinstance(receiver, type) else type(receiver)).__mro__:
            if name in vars(base) and not hasattr(getattr(base, name), "__code__"):
                return self._make_key(base.__module__, f"{base.__name__}.{name}")
        return self._make_key(getattr(callee, "__module__", None), name)

    def _find_unbound_key(self, callee: BuiltinFunctionType) -> FunctionKey | None:
        """Return the key of a PyO3 function or static method, which has no `__self__` and no `__module__`."""
        match callee.__reduce__():
            case (_, (type() as owner, name)):
                return self._make_key(owner.__module__, f"{owner.__name__}.{name}")
        for module_name in filter(self._is_sdk_module, list(sys.modules)):
            attributes = vars(sys.modules[module_name])
            if attributes.get(callee.__name__) is callee and _is_extension_file(attributes.get("__file__")):
                return FunctionKey(module_name, callee.__name__)
        return None

    def _make_key(self, module: object, name: str) -> FunctionKey | None:
        return FunctionKey(str(module), name) if self._is_sdk_module(module) else None

    def _is_sdk_module(self, module: object) -> bool:
        return isinstance(module, str) and module.partition(".")[0] in self._packages


def _is_extension_file(module_file: str | None) -> bool:
    """A submodule of an extension has no file."""
    return module_file is None or module_file.endswith(tuple(EXTENSION_SUFFIXES))

import fnmatch
import importlib.machinery
import pkgutil
import sys
import types
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, wraps
from typing import Any

from qcross.runtime.capture.messages import CallKind, SdkSpec
from qcross.runtime.capture.stubs import CallHandler, Stub


class Interceptor:
    """An import hook that patches each SDK module after it loads, before the importing code can use it."""

    def __init__(self, sdks: Sequence[SdkSpec], on_call: CallHandler) -> None:
        self._on_call = on_call
        self._calls = {entry: (sdk.runtime_package, sdk.calls[entry]) for sdk in sdks for entry in sdk.calls}
        self._stubs = [entry for sdk in sdks for entry in sdk.stubs]
        self._replacements = {name: target for sdk in sdks for name, target in sdk.replacements.items()}
        self._sdk_modules = {module for sdk in sdks for module in sdk.modules}
        call_names = (*self._calls, *self._stubs, *self._replacements)
        self._patched_modules = {entry.split(":")[0] for entry in call_names}

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if any(f"{name}.".startswith(f"{module}.") for module in self._stubs):
            return importlib.machinery.ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        if name not in self._patched_modules:
            return None
        specs = (finder.find_spec(name, path, target) for finder in sys.meta_path if finder is not self)
        if (spec := next(filter(None, specs), None)) and spec.loader:
            vars(spec.loader)["exec_module"] = partial(self._execute_and_patch, spec.loader.exec_module)
        return spec

    def create_module(self, _spec: Any) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        vars(module)["__getattr__"] = Stub(module.__name__, self._on_call).__getattr__

    def _execute_and_patch(self, exec_module: Callable[[Any], None], loaded_module: types.ModuleType) -> None:
        exec_module(loaded_module)
        module = loaded_module.__name__
        for target_object, name, _ in _resolve_entries(module, self._stubs):
            _replace_attribute(module, target_object, name, Stub(name, self._on_call))
        for target_object, name, call_name in _resolve_entries(module, self._calls):
            if callable(function := getattr(target_object, name, None)):
                wrapper = self._wrap_function(name, function, *self._calls[call_name])
                _replace_attribute(module, target_object, name, wrapper)
        for target_object, name, call_name in _resolve_entries(module, self._replacements):
            if not hasattr(target_object, name):
                setattr(target_object, name, pkgutil.resolve_name(self._replacements[call_name]))

    def _wrap_function(
        self, name: str, function: Callable[..., Any], runtime_package: str, kind: CallKind
    ) -> Callable[..., Any]:
        @wraps(function)
        def intercept_call(*args: Any, **kwargs: Any) -> Any:
            # An SDK also compiles and simulates internally, for example to control a gate.
            caller = sys._getframe(1).f_globals
            is_sdk_code = caller is globals() or caller.get("__name__", "").split(".")[0] in self._sdk_modules
            if not is_sdk_code or kind == "inner execution":
                # An iterator of circuits or values can be consumed only once.
                args = tuple(list(value) if isinstance(value, Iterator) else value for value in args)
                kwargs |= {key: list(value) for key, value in kwargs.items() if isinstance(value, Iterator)}
                result = self._on_call(runtime_package, kind, name, function, args, kwargs)
                if result is not NotImplemented:
                    return result
                if any(isinstance(argument, Stub) for argument in (*args, *kwargs.values())):
                    return Stub(name, self._on_call, [(name, args), *kwargs.items()])
            return function(*args, **kwargs)

        return intercept_call


def _resolve_entries(module: str, call_names: Iterable[str]) -> Iterator[tuple[Any, str, str]]:
    """Yield the owner, the attribute name and the entry for `call_names` in `module`. Skip missing attributes."""
    for entry in call_names:
        if entry.startswith(f"{module}:"):
            *path, pattern = entry.partition(":")[2].split(".")
            target_object: Any = sys.modules[module]
            for name in path:
                target_object = getattr(target_object, name, None)
            if target_object is not None:
                names = fnmatch.filter(dir(target_object), pattern) if "*" in pattern else [pattern]
                yield from ((target_object, name, entry) for name in names)


def _replace_attribute(module: str, target_object: Any, name: str, new_value: Any) -> None:
    """Set `owner.name` to `new_value`, also in each module of the package that has already imported it."""
    old_value = getattr(target_object, name, None)
    setattr(target_object, name, new_value)
    if old_value is None:
        getattr(target_object, "__all__", []).append(name)
        return
    for module_name, loaded_module in list(sys.modules.items()):
        is_same_package = module_name.split(".")[0] == module.split(".")[0]
        if is_same_package and getattr(loaded_module, "__dict__", {}).get(name) is old_value:
            setattr(loaded_module, name, new_value)

import inspect
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from importlib import import_module, util
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from qcross.errors import BadInput, make_unknown_name_error
from qcross.runtime.errors import describe_type
from qcross.runtime.transforms.sdk_index import PROGRAM_PLATFORM_NAME, SdkIndex

__tracebackhide__ = True


@dataclass(frozen=True)
class TransformUnderTest:
    name: str
    function: Callable[[Any], Any]
    platform_name: str | None
    """None if the transform takes a Program."""
    is_platform_inferred: bool
    """The platform is a heuristic result: no argument, annotation or SDK class specified it."""


def load_transform(transform: Any, platform_name: str | None, index: SdkIndex) -> TransformUnderTest:
    """Load `transform`, which is the object itself or its name as MODULE:FUNCTION."""
    if isinstance(transform, str):
        name, transform = transform, _import_object(transform)
    else:
        name = str(getattr(_unwrap_function(transform), "__name__", type(transform).__name__))
    if isinstance(transform, type):
        try:
            transform = transform()
        except Exception as error:
            raise BadInput(f"Calling {name}() raised {error!r}. Pass an instance.") from None
    input_types = _get_annotated_types(transform, index)
    if platform_name is None:
        input_platform, is_inferred = _infer_platform(transform, input_types, name, index)
    else:
        input_platform, is_inferred = None if platform_name == PROGRAM_PLATFORM_NAME else platform_name, False
    input_type = input_types[0] if len(input_types) == 1 else None
    adapter = input_platform and index.load_adapter(input_platform)
    function = adapter.to_function(transform, input_type) if adapter else transform
    if not callable(function):
        raise BadInput(f"{name} is {describe_type(transform)}, not a function, a pass or a pass manager.")
    try:
        if signature := _get_signature(function):
            signature.bind(None)
    except TypeError as error:
        raise BadInput(f"{name} cannot be called with a circuit alone: {error}.") from None
    return TransformUnderTest(name, function, input_platform, is_inferred)


def _infer_platform(
    transform: Any, input_types: list[type], name: str, index: SdkIndex
) -> tuple[str | None, bool]:
    """Return the platform whose circuits `transform` accepts, and whether that is a heuristic result."""
    platforms = set(map(index.find_type_platform, input_types))
    platforms = platforms or set(filter(None, _iter_defining_platforms(transform, index)))
    if len(platforms) > 1:
        raise make_platform_error(name, f"it matches {len(platforms)} platforms", index)
    if platforms:
        return platforms.pop(), False
    referenced_platforms = set(_iter_referenced_platforms(transform, index))
    return referenced_platforms.pop() if len(referenced_platforms) == 1 else None, True


def make_platform_error(name: str, reason: str, index: SdkIndex) -> BadInput:
    platform_names = ", ".join([PROGRAM_PLATFORM_NAME, *index.adapter_modules])
    return BadInput(
        f"Cannot infer the circuit type of {name}: {reason}. Annotate its first parameter, "
        f"or specify the platform (--platform, or platform=): {platform_names}."
    )


def _import_object(target: str) -> Any:
    source, colon, path = target.rpartition(":")
    if not (source and colon and path):
        raise BadInput(f"transform must be MODULE:FUNCTION or FILE.py:FUNCTION, not {target!r}.")
    value: Any = _import_source(source)
    for attribute_name in path.split("."):
        if not hasattr(value, attribute_name):
            public_names = [name for name in dir(value) if not name.startswith("_")]
            raise make_unknown_name_error(f"name in {source}:", attribute_name, public_names)
        value = getattr(value, attribute_name)
    return value


def _import_source(source: str) -> ModuleType:
    file = Path(source).expanduser() if source.lower().endswith(".py") or os.sep in source else None
    if file and not file.is_file():
        raise BadInput(f"There is no file {source}.")
    for directory in (Path.cwd(), *([file.resolve().parent] if file else [])):
        if str(directory) not in sys.path:
            sys.path.insert(0, str(directory))
    try:
        return _import_file(file.resolve()) if file else import_module(source)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{source}.".startswith(f"{error.name}."):
            raise BadInput(f"There is no module {source} in the current directory or on sys.path.") from None
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
        location = f" at line {frames[-1].lineno} of {frames[-1].filename}" if frames else ""
        raise BadInput(f"Importing {source} raised {type(error).__name__}{location}: {error}") from None


def _import_file(file: Path) -> ModuleType:
    """Import `file`, as part of its package if it has one, so that its relative imports work."""
    root = next(directory for directory in file.parents if not (directory / "__init__.py").is_file())
    if root != file.parent:
        sys.path.insert(0, str(root))
        return import_module(".".join(file.with_suffix("").relative_to(root).parts).removesuffix(".__init__"))
    name = f"{file.stem}_under_test" if file.stem in sys.modules else file.stem
    module_spec = util.spec_from_file_location(name, file)
    if module_spec is None or module_spec.loader is None:
        raise ImportError(f"{file} is not a Python file")
    sys.modules[name] = module = util.module_from_spec(module_spec)
    module_spec.loader.exec_module(module)
    return module


def _unwrap_function(transform: Any) -> Any:
    return _unwrap_function(transform.func) if isinstance(transform, partial) else inspect.unwrap(transform)


def _get_globals(transform: Any) -> dict[str, Any]:
    function = _unwrap_function(transform)
    return getattr(function, "__globals__", None) or getattr(type(function).__call__, "__globals__", {})


def _get_signature(transform: Any) -> inspect.Signature | None:
    try:
        return inspect.signature(transform)
    except Exception:  # Native functions have no signature, and `inspect` calls `__eq__`, which may raise.
        return None


def _get_annotated_types(transform: Any, index: SdkIndex) -> list[type]:
    """Return the Program and SDK classes named in the annotation of the first parameter."""
    signature = _get_signature(transform)
    parameters = signature.parameters.values() if signature else ()
    annotation = next((parameter.annotation for parameter in parameters), None)
    candidates = [annotation, *getattr(annotation, "__args__", ())]
    if isinstance(annotation, str):
        namespace = _get_globals(transform)
        candidates = [
            _resolve_dotted_name(name, namespace, index) for name in re.findall(r"[\w.]+", annotation)
        ]
    classes = [candidate for candidate in candidates if isinstance(candidate, type)]
    program_module = sys.modules.get(
        "qcross.program.program"
    )  # Another interpreter may be unable to import it.
    return [
        cls
        for cls in classes
        if cls is getattr(program_module, "Program", None) or index.find_type_platform(cls)
    ]


def _resolve_dotted_name(dotted_name: str, names: dict[str, Any], index: SdkIndex) -> Any:
    root, *attributes = dotted_name.split(".")
    if root not in names and index.find_module_platform(root):  # It was imported for type checkers only.
        names = {root: import_module(root)}
    return reduce(lambda value, part: getattr(value, part, None), attributes, names.get(root))


def _iter_defining_platforms(transform: Any, index: SdkIndex) -> Iterator[str | None]:
    """Yield the platforms that define `transform`: a pass, a bound method, a list, a wrapper or a function."""
    for member in transform if isinstance(transform, list) else [transform, _unwrap_function(transform)]:
        yield index.find_type_platform(type(getattr(member, "__self__", member)))
        yield index.find_module_platform(getattr(member, "__module__", None) or "")


def _iter_referenced_platforms(transform: Any, index: SdkIndex) -> Iterator[str | None]:
    """Yield the platform of each name that the function's code references, or None for Program."""
    function = _unwrap_function(transform)
    if not inspect.isfunction(function):
        return
    names = list(_iter_code_names(function.__code__))
    values = [function.__globals__.get(name) for name in names]
    for value in (*values, *(cell.cell_contents for cell in function.__closure__ or ())):
        module = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
        if platform := index.find_type_platform(value if isinstance(value, type) else type(value)):
            yield platform
        elif isinstance(module, str):
            names.append(module)
    for name in names:
        if name == "operations" or name.startswith("qcross.program"):
            yield None
        elif platform := index.find_module_platform(name):
            yield platform


def _iter_code_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _iter_code_names(constant)

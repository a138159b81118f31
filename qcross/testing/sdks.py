import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, cast

from qcross.cases import Call, plugins
from qcross.cases.call_sequence import make_default_call
from qcross.errors import BadInput, make_unknown_name_error
from qcross.execution.environments.interpreters import is_in_current_interpreter
from qcross.platforms import Platform
from qcross.platforms.adapter import Adapter
from qcross.program import Program
from qcross.runtime.invocation import create_namespace
from qcross.runtime.transforms.sdk_index import PROGRAM_PLATFORM_NAME as PROGRAM_PLATFORM_NAME
from qcross.runtime.transforms.sdk_index import SdkIndex

__tracebackhide__ = True


def get_platforms() -> dict[str, Platform]:
    return {name: platform for name, platform in plugins.load_platforms().items() if platform.adapter_module}


def get_sdk_index() -> SdkIndex:
    return _create_sdk_index(tuple(get_platforms().values()))


@cache
def _create_sdk_index(platforms: tuple[Platform, ...]) -> SdkIndex:
    return SdkIndex(
        {module: platform.name for platform in platforms[::-1] for module in platform.main_project.modules},
        {platform.name: platform.adapter_module for platform in platforms},
        {platform.name: platform.importer_module for platform in platforms},
    )


def find_platform(name: str) -> Platform | None:
    """Return the platform `name`, which need not be installed, or None for "program"."""
    name = str(name).strip().lower()
    if name != PROGRAM_PLATFORM_NAME and name not in get_platforms():
        raise make_unknown_name_error("platform", name, [PROGRAM_PLATFORM_NAME, *get_platforms()])
    return get_platforms().get(name)


def resolve_platform(name: str) -> Platform | None:
    if (platform := find_platform(name)) and not is_in_current_interpreter(platform):
        versions_text = " or ".join(platform.environment.python_versions) if platform.environment else ""
        raise BadInput(
            f"{platform.display_name} is not installed in {sys.executable}, where your code runs. "
            f"Install it together with QCross{f'; it supports Python {versions_text}' if versions_text else ''}."
        )
    return platform


def find_type_platform(circuit_type: type) -> Platform | None:
    """Return the platform that defines `circuit_type` or one of its bases."""
    return get_platforms().get(get_sdk_index().find_type_platform(circuit_type) or "")


def load_adapter(platform: Platform) -> Adapter:
    return cast(Adapter, import_module(platform.adapter_module).ADAPTER)


@cache
def load_importer(platform: Platform) -> Callable[[dict[str, Any]], dict[str, Any]]:
    return import_module(f"{platform.runtime_package}.importer").import_circuit  # type: ignore[no-any-return]


def get_build_call(platform: Platform) -> Call:
    return make_default_call(platform, platform.build.name)


def find_missing_feature(program: Program, platform: Platform) -> str | None:
    """Return a sentence, without its period, on a feature of `program` that `platform` lacks."""
    for feature in sorted(program.features - platform.capabilities):
        if not feature.startswith("style:"):
            return f"{platform.display_name} cannot express {feature.removeprefix('gate:')}"
    return None


def render_circuit(program: Program, platform: Platform) -> str:
    """Return the source that builds `program` as the variable `circuit`, which a campaign would run."""
    if reason := find_missing_feature(program, platform):
        raise BadInput(f"{reason}.")
    return get_build_call(platform).render_source(program)


def build_circuit(program: Program, platform: Platform | None) -> Any:
    if platform is None:
        return program
    namespace: dict[str, Any] = create_namespace()
    exec(render_circuit(program, platform), namespace)
    return namespace["circuit"]

"""The functions that a worker invokes to list, generate and check API scripts.

This module also takes the place of a platform's importer, so that the process has none of that platform's patches.
"""

import os
import sys
import traceback
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from qcross.runtime.api import assertions
from qcross.runtime.api.builder import DiscardError, ScriptBuilder
from qcross.runtime.api.imports import add_imports
from qcross.runtime.api.messages import ApiScript, CheckOutcome, EntrySummary, Inventory, PropertySummary
from qcross.runtime.api.native_errors import is_native_call, is_native_fault
from qcross.runtime.api.surface import Surface
from qcross.runtime.errors import SCRIPT_NAME, describe_error, get_innermost_entry
from qcross.runtime.protocol import CallTimeoutError, SdkError

_UNINTENDED_TYPES = (ArithmeticError, AssertionError, AttributeError, LookupError, NameError, RecursionError)
_BLOCKED_EVENTS = {
    *("socket.connect", "socket.getaddrinfo", "socket.sendto", "subprocess.Popen", "os.system"),
    *("os.remove", "os.rename", "os.rmdir", "os.truncate", "shutil.rmtree", "webbrowser.open"),
}

_script_variables: dict[str, Any] = {}


class BlockedEffectError(BaseException):
    """A generated call tried to connect, run a program or write a file. SDKs' `except Exception` cannot catch it."""


def _block_effects(event: str, arguments: tuple[Any, ...]) -> None:
    is_write = event == "open" and isinstance(arguments[0], str) and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if _script_variables and (event in _BLOCKED_EVENTS or is_write):
        file_names = [frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe())]
        # A module that is being imported may write its bytecode or a cache.
        if SCRIPT_NAME in file_names and not any(name.startswith("<frozen importlib") for name in file_names):
            raise BlockedEffectError(event)


def prepare_process() -> None:
    sys.addaudithook(_block_effects)


def _load_surface(module: str) -> Surface:
    surface: Surface = import_module(module).SURFACE
    return surface


def list_inventory(module: str) -> Inventory:
    surface = _load_surface(module)
    reasons = {entry: surface.get_exclusion_reason(entry) for entry in surface.entries}
    properties = []
    for api_property in surface.properties:
        entries = (
            entry for entry, reason in reasons.items() if not reason and entry.kind in api_property.kinds
        )
        if names := [entry.name for entry in entries if api_property.applies_to(entry)]:
            properties.append(
                PropertySummary(api_property.name, api_property.promise, api_property.weight, names)
            )
    return Inventory(
        [EntrySummary(entry.name, entry.kind, reason) for entry, reason in reasons.items()], properties
    )


def generate_script(
    module: str,
    packages: list[str],
    entry_name: str,
    property_name: str,
    seed: str | None,
    choices: Mapping[str, int],
) -> ApiScript | str:
    """Return a script, or the reason why there is none."""
    surface = _load_surface(module)
    api_property = next(candidate for candidate in surface.properties if candidate.name == property_name)
    builder = ScriptBuilder(surface, surface.entries_by_name[entry_name], seed, choices)
    try:
        function, arguments = api_property.generate_check(builder)
    except DiscardError as error:
        return str(error)
    if not api_property.promise:
        builder.mark_unconfirmed("The SDK does not document this property.")
    call = f"{function.__name__}({', '.join(arguments)})"
    setup, call = add_imports("\n".join(builder.statements), call, packages, surface.module_aliases)
    return ApiScript(
        entry_name,
        property_name,
        builder.record,
        setup,
        function.__module__,
        call,
        builder.unconfirmed_reason,
        tuple(dict.fromkeys(builder.covered_entry_names)),
        tuple(builder.example_choices),
        builder.entry.summary,
    )


def run_setup(setup: str) -> SdkError | None:
    """Run `setup` in a new namespace. Return its exception if the SDK rejected an argument."""
    _script_variables.clear()
    _script_variables["__name__"] = "__main__"
    try:
        exec(compile(setup, SCRIPT_NAME, "exec"), _script_variables)
    except BaseException as error:  # A Rust panic is not an Exception.
        return describe_error(error)
    return None


def get_script_variables() -> dict[str, Any]:
    """Return the namespace of the last setup."""
    return _script_variables


def run_check(module: str, call: str, packages: list[str]) -> CheckOutcome:
    """Evaluate `call` on the variables of the last setup."""
    function_name = call.partition("(")[0]
    _script_variables[function_name] = getattr(import_module(module), function_name)
    try:
        skip_reason = eval(compile(call, SCRIPT_NAME, "eval"), _script_variables)
    except BaseException as error:
        return _classify_exception(error, packages)
    return CheckOutcome("skip", skip_reason) if skip_reason else CheckOutcome("pass")


def _classify_exception(exception: BaseException, packages: list[str]) -> CheckOutcome:
    error, entry = describe_error(exception), get_innermost_entry(exception)
    codes = [frame.f_code for frame, _ in traceback.walk_tb(exception.__traceback__)]
    assert entry is not None
    is_environmental = isinstance(exception, CallTimeoutError | MemoryError | BlockedEffectError)
    if is_environmental or error.failed_import is not None:
        return CheckOutcome("skip", f"the check ended with {error.type}")
    if isinstance(exception, AssertionError) and entry.tb_frame.f_globals is vars(assertions):
        component, _, description = str(exception).partition(": ")
        return CheckOutcome("mismatch", description, component)
    has_sdk_frame = any(frame.package in packages for frame in error.frames)
    is_sdk_type = type(exception).__module__.partition(".")[0] in packages
    is_required = assertions.require_success.__code__ in codes
    if error.type == "PanicException" or is_native_fault(error.message):
        is_deliberate = False
    elif is_sdk_type or isinstance(exception, NotImplementedError):
        is_deliberate = True
    elif has_sdk_frame:
        is_raised_by_sdk = error.is_explicit and error.frames[-1].package in packages
        # Native code raises without a frame of its own.
        is_native = type(exception) is RuntimeError
        is_deliberate = is_raised_by_sdk or is_native
    elif is_required or type(exception) is RuntimeError or is_native_call(entry, exception, packages):
        is_deliberate = not isinstance(exception, _UNINTENDED_TYPES)
    else:
        return CheckOutcome("harness error", "".join(traceback.format_exception(exception)), error=error)
    if is_deliberate and not is_required:
        return CheckOutcome("skip", f"the SDK refused with {error.type}", error=error)
    return CheckOutcome("crash", f"{error.type}: {error.message}", error=error, is_deliberate=is_deliberate)

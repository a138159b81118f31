"""Recognizes the exceptions of native code, which has no frame in a traceback."""

import ast
import linecache
import re
from collections.abc import Collection
from types import TracebackType

_FAULT_PATTERN = re.compile(
    r"(?i:bad[ _](optional|variant|any|array|function)[ _]|std::bad_cast)|^(unordered_)?map::at|^_Map_base::at"
    r"|^(vector|basic_string|bitset)::|^bimap<>: invalid key|^Assertion '.*failed"
)
"""The messages of the C++ standard library, of Boost and of assertion macros."""


def is_native_fault(message: str) -> bool:
    """Return whether `message` reports a violated invariant of C++ code, and not a rejected argument."""
    return _FAULT_PATTERN.search(message) is not None


def is_native_call(entry: TracebackType, exception: BaseException, packages: Collection[str]) -> bool:
    """Return whether the innermost traceback `entry` calls a function of `packages`, which must then be native."""
    # Bindings raise TypeError for arguments that match no signature, which is a fault of the caller.
    if isinstance(exception, TypeError):
        return False
    frame = entry.tb_frame
    _, line, _, column = list(frame.f_code.co_positions())[entry.tb_lasti // 2]
    for node in ast.walk(ast.parse("".join(linecache.getlines(frame.f_code.co_filename)))):
        if isinstance(node, ast.Call) and (node.end_lineno, node.end_col_offset) == (line, column):
            root, *attributes = ast.unparse(node.func).split(".")
            owners = [{**frame.f_globals, **frame.f_locals}.get(root)]
            for attribute in attributes:
                owners.append(getattr(owners[-1], attribute, None))
            modules = (str(getattr(owner, "__module__", "")) for owner in owners[-2:])
            return any(module.partition(".")[0] in packages for module in modules)
    return False

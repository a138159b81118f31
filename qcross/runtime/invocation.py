"""Execution of a request's code in a namespace, in an SDK process or, for `qcross.testing`, in the user's process."""

import math
from collections.abc import Callable
from functools import cache, lru_cache, partial
from types import CodeType
from typing import Any

import numpy as np

from qcross.runtime.errors import SCRIPT_NAME
from qcross.runtime.protocol import Invocation, Namespace


def create_namespace() -> Namespace:
    return {"pi": math.pi, "np": np, "values": {}}


@lru_cache(maxsize=64)
def _compile_source(source: str) -> CodeType:
    return compile(source, SCRIPT_NAME, "exec")


@cache
def _load_function(module: str, name: str) -> Any:
    # Unlike importlib.import_module, this leaves no frames of the import system in a traceback.
    return getattr(__import__(module, fromlist=[name]), name)


def bind_code(code: str | Invocation, namespace: Namespace) -> Callable[[], Any]:
    """Compile or import `code`, and return a function that runs it and stores its outputs in `namespace`."""
    if isinstance(code, str):
        return partial(exec, _compile_source(code), namespace)
    function = _load_function(code.module, code.function)
    parameters = function.__code__.co_varnames[: function.__code__.co_argcount]
    arguments = {name: namespace[name] for name in parameters if name in namespace} | dict(code.arguments)

    def invoke_function() -> Any:
        result = function(**arguments)
        if code.outputs:
            namespace.update(zip(code.outputs, result if len(code.outputs) > 1 else [result], strict=True))
        return result

    return invoke_function

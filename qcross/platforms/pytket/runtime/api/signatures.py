"""Reads the signatures of nanobind functions, which `inspect` cannot."""

import inspect
import re
from dataclasses import replace
from functools import cache
from typing import Any

from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.inventory import Entry, Parameter


def _get_signatures(value: Any) -> Any:
    return getattr(value.__init__ if inspect.isclass(value) else value, "__nb_signature__", ())


def get_return_type(function: Any) -> str:
    """Return the name of the result's type, without its module."""
    if signatures := _get_signatures(function):
        return str(signatures[0][0]).rpartition(" -> ")[2].rpartition(".")[2]
    annotation = getattr(function, "__annotations__", {}).get("return", "")
    return str(getattr(annotation, "__name__", annotation)).rpartition(".")[2]


def _parse_parameters(signature: str, defaults: Any) -> tuple[Parameter, ...]:
    text = signature.partition("(")[2].rpartition(") -> ")[0]
    # nanobind writes "\0" for the first default. An array's annotation is not valid Python.
    pattern = r"(\w+): (.*?)(?: = \\=?(\d+))?(?=, (?:\w+: |[*/])|$)"
    return tuple(
        Parameter(
            match[1],
            re.sub(r"numpy\.ndarray\[.*?\]", "ndarray", match[2]).removesuffix(" = None"),
            is_required=not match[3] and not match[2].endswith(" = None"),
            default=defaults[int(match[3])] if match[3] else None,
            kind="positional" if ", /" in text[match.end() :] else "any",
        )
        for match in re.finditer(pattern, text)
    )


@cache
def list_overloads(entry: Entry) -> list[Entry]:
    """Return a copy of `entry` for each of its signatures."""
    return [
        replace(entry, declared_parameters=_parse_parameters(signature, defaults))
        for signature, _, defaults in _get_signatures(entry.value)
    ] or [entry]


def generate_overloaded_call(builder: ScriptBuilder, entry: Entry) -> str:
    return builder.generate_call(builder.sample_from(list_overloads(entry)))

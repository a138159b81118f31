"""Properties that are tables: each row compares a call with an expression of its documented result."""

import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.checks import check_result
from qcross.runtime.api.imports import STRING_PATTERN
from qcross.runtime.api.inventory import Entry
from qcross.runtime.api.surface import CheckCall, CheckFunction, Property

Variables = Mapping[str, str | Callable[[ScriptBuilder], str]]
"""By variable name, the source text of its value, or a generator of it. Statements may follow on further lines."""

_NAME_PATTERN = re.compile(rf"{STRING_PATTERN}|(?<![\w.])([A-Za-z_]\w*)\b(?!=[^=])")


class Reference(NamedTuple):
    entry_names: str
    """The ends of the dotted names of the entries that `actual` calls, separated by spaces. The first is blamed."""
    actual: str
    """An expression, which statements may precede on lines of their own. It must not raise."""
    expected: str
    """An expression that the setup evaluates. Arrays and floating-point numbers are compared with `tolerance`."""
    tolerance: float = 1e-7
    up_to_phase: bool = False
    unconfirmed_reason: str = ""


def define_variables(builder: ScriptBuilder, source: str, variables: Variables) -> None:
    """Assign each of `variables` that `source` uses, directly or indirectly, unless the script already has."""
    defined_names: set[str] = builder.get_shared("defined variables", set)
    for name in _NAME_PATTERN.findall(source):
        if name in variables and name not in defined_names:
            defined_names.add(name)
            definition = variables[name]
            with builder.enter_scope(name):
                value = definition if isinstance(definition, str) else definition(builder)
            define_variables(builder, value, variables)
            builder.statements.append(f"{name} = {value}")


def format_function(signature: str, body: str) -> str:
    """Return the definition of a function that returns the last line of `body`."""
    *statements, result = body.split("\n")
    return f"def {signature}:\n" + textwrap.indent("\n".join([*statements, f"return {result}"]), "    ")


def generate_reference_check(builder: ScriptBuilder, reference: Reference, variables: Variables) -> CheckCall:
    define_variables(builder, f"{reference.actual}\n{reference.expected}", variables)
    builder.statements.append(f"expected = {reference.expected}")
    builder.statements.append(format_function("compute_result()", reference.actual))
    builder.mark_unconfirmed(reference.unconfirmed_reason)
    arguments = [repr(reference.entry_names.split()[0]), "compute_result", "expected"]
    arguments += [f"tolerance={reference.tolerance}"] * (reference.tolerance != 1e-7)
    return CheckCall(check_result, arguments + ["up_to_phase=True"] * reference.up_to_phase)


def declare_reference_property(
    name: str,
    promise: str,
    kinds: tuple[str, ...],
    variables: Variables,
    references: Sequence[Reference],
    check: CheckFunction = check_result,
) -> Property:
    def list_references(entry: Entry) -> list[Reference]:
        return [
            reference
            for reference in references
            if entry.name.endswith(tuple(f".{suffix}" for suffix in reference.entry_names.split()))
        ]

    def generate_check(builder: ScriptBuilder) -> CheckCall:
        reference = builder.sample_from(list_references(builder.entry))
        return CheckCall(check, generate_reference_check(builder, reference, variables).arguments)

    return Property(name, promise, kinds, generate_check, list_references, weight=0.5)


def qualify_names(api_property: Property, paths: Mapping[str, str]) -> Property:
    """Return `api_property` with each short name in its scripts replaced by its dotted path in `paths`."""

    def qualify_source(source: str) -> str:
        return _NAME_PATTERN.sub(lambda match: paths.get(match[1], match[0]), source)

    def generate_check(builder: ScriptBuilder) -> CheckCall:
        function, arguments = api_property.generate_check(builder)
        builder.statements[:] = map(qualify_source, builder.statements)
        return CheckCall(function, list(map(qualify_source, arguments)))

    return replace(api_property, generate_check=generate_check)

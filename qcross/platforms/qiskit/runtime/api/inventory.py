"""Qiskit's entries and their kinds."""

import inspect
import re
from collections.abc import Callable
from importlib.metadata import entry_points
from typing import Any

from qiskit.circuit import AnnotatedOperation, Gate, Operation, QuantumCircuit
from qiskit.transpiler.basepasses import BasePass

from qcross.runtime.api.inventory import Entry, discover_entries, discover_methods

_ABSTRACT_NAMES = ("ProductFormula",)
"""Documented as base classes, but not declared abstract."""
_HELPER_PATTERN = r"isinstance.*|(condition|node)_resources|generate_gray_code|gray_code_chain"
"""Internal functions that a package imports and its API reference omits."""


def _is_concrete(value: Any) -> bool:
    if inspect.isclass(value):
        is_abstract = inspect.isabstract(value) or value.__name__ in _ABSTRACT_NAMES
        return not is_abstract and not issubclass(value, BaseException)
    return callable(value) and not re.fullmatch(_HELPER_PATTERN, getattr(value, "__name__", ""))


def _get_circuit_kind(name: str, value: Any) -> str | None:
    if not _is_concrete(value) or value is QuantumCircuit:
        return None
    if not inspect.isclass(value):
        if ".templates." in value.__module__:
            return "identity template"
        return "template" if re.search(r"\.(library|random)\.(?!get_)", name) else "function"
    if issubclass(value, Gate | AnnotatedOperation):
        return "gate"
    if issubclass(value, Operation):
        return "instruction"
    if issubclass(value, QuantumCircuit):
        return "template"
    return "class" if re.search(r"\.(Parameter|Commutation|Equivalence)\w*$", name) else None


def _get_transpiler_kind(name: str, value: Any) -> str | None:
    if not _is_concrete(value):
        return None
    if inspect.isclass(value) and issubclass(value, BasePass):
        return "pass"
    if re.search(r"\.(transpile|generate_preset_\w+|GenericBackendV2|Target)$", name):
        return "compiler"
    return "class" if re.search(r"\.(CouplingMap|Layout|InstructionDurations)$", name) else None


def _select_concrete(kind: str) -> Callable[[str, Any], str | None]:
    return lambda _, value: kind if _is_concrete(value) else None


def _get_serializer_kind(name: str, value: Any) -> str | None:
    return "serializer" if re.search(r"\.((dump|load)\w*|Exporter)$", name) else None


PLUGIN_NAMES = {
    f"{point.module}.{point.attr}": point.name
    for group in ("qiskit.synthesis", "qiskit.unitary_synthesis")
    for point in entry_points(group=group)
    if point.module.startswith("qiskit.")
}
"""By the dotted path of a plugin class, its name: "operation.method", or "method" for unitary synthesis."""

ENTRIES = [
    *discover_entries(
        ["qiskit.circuit.library", "qiskit.circuit", "qiskit.circuit.random"], _get_circuit_kind
    ),
    *discover_methods("qiskit.circuit.QuantumCircuit", QuantumCircuit, "method"),
    *discover_entries(["qiskit.synthesis"], _select_concrete("synthesis")),
    *(Entry(name, "plugin", None, ()) for name in PLUGIN_NAMES),
    *discover_entries(
        [
            "qiskit.transpiler.passes",
            "qiskit.transpiler",
            "qiskit.compiler",
            "qiskit.providers.fake_provider",
        ],
        _get_transpiler_kind,
    ),
    *discover_entries(["qiskit.converters"], _select_concrete("converter")),
    *discover_entries(["qiskit.qpy", "qiskit.qasm2", "qiskit.qasm3"], _get_serializer_kind),
    *discover_entries(["qiskit.quantum_info"], _select_concrete("quantum_info")),
]


def match_names(pattern: str) -> Callable[[Entry], object]:
    """Return a predicate for entries whose short name matches `pattern` in full."""
    return lambda entry: re.fullmatch(pattern, entry.short_name)

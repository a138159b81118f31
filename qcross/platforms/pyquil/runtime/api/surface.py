"""PyQuil's inventory, and the properties that its entries must have."""

import inspect
from typing import Any

from qcross.platforms.pyquil.runtime.api import (
    gate_properties,
    pauli_properties,
    program_properties,
    rules,
    simulator_properties,
)
from qcross.runtime.api.inventory import Entry, discover_entries, discover_methods
from qcross.runtime.api.references import qualify_names
from qcross.runtime.api.surface import Surface

_MODULES = [
    f"pyquil.{name}"
    for name in (
        "gates",
        "paulis",
        "simulation",
        "simulation.tools",
        "noise",
        "wavefunction",
        "pyqvm",
        "quil",
    )
]
_METHOD_OWNERS = (
    *("Program", "PauliTerm", "PauliSum", "Wavefunction", "PyQVM", "KrausModel", "NoiseModel"),
    *("NumpyWavefunctionSimulator", "ReferenceWavefunctionSimulator", "ReferenceDensitySimulator"),
)


def _is_imported(name: str, value: Any) -> bool:
    """Return whether the module of `name` only imports `value`, other than from its private implementation."""
    return not value.__module__.replace("._", ".").startswith(name.rpartition(".")[0])


def _get_kind(name: str, value: Any) -> str | None:
    module, _, short_name = name.rpartition(".")
    if not inspect.isfunction(value) or _is_imported(name, value):
        return None
    if module != "pyquil.gates":
        return "function"
    if not short_name.isupper():
        return None
    result_type = value.__annotations__.get("return")
    return "gate" if getattr(result_type, "__name__", result_type) == "Gate" else "instruction"


_FUNCTIONS = discover_entries(_MODULES, _get_kind)
_CLASSES = discover_entries(
    ["pyquil.quilatom", "pyquil.quilbase", *_MODULES],
    lambda name, value: "class" if inspect.isclass(value) and not _is_imported(name, value) else None,
)
_PATHS = {entry.short_name: entry.name for entry in (*_CLASSES, *_FUNCTIONS)}
_OPERATORS = ("__add__", "__radd__", "__sub__", "__rsub__", "__mul__", "__rmul__", "__pow__")
_TOPICS = (gate_properties, pauli_properties, program_properties, simulator_properties)

SURFACE = Surface(
    entries=[
        *_FUNCTIONS,
        *(
            Entry(f"{entry.name}.{name}", "method", getattr(entry.value, name))
            for entry in _CLASSES
            if entry.short_name in ("PauliTerm", "PauliSum")
            for name in _OPERATORS
        ),
        *(
            method
            for entry in _CLASSES
            if entry.short_name in _METHOD_OWNERS
            for method in discover_methods(entry.name, entry.value, "method")
            if getattr(method.value, "__module__", None)  # A named tuple inherits count and index.
        ),
    ],
    properties=[qualify_names(item, _PATHS) for topic in _TOPICS for item in topic.PROPERTIES],
    value_rules=rules.VALUE_RULES,
    argument_generators=rules.ARGUMENT_GENERATORS,
    exclusions={
        "estimate_assignment_probs": "It needs a QVM or a QPU.",
        r"Wavefunction\.plot": "It draws a figure.",
    },
)

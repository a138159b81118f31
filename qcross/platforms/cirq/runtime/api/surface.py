"""Cirq's inventory."""

import inspect
import re
from dataclasses import replace
from typing import Any

import cirq

from qcross.platforms.cirq.runtime.api import (
    circuit_properties,
    gate_properties,
    protocol_properties,
    rules,
    simulation_properties,
    synthesis_properties,
)
from qcross.runtime.api.inventory import discover_entries, discover_methods
from qcross.runtime.api.surface import Surface

_KINDS_BY_BASE_CLASS = {
    cirq.Gate: "gate",
    cirq.Operation: "operation",
    cirq.Sweep: "sweep",
    cirq.SimulatesSamples: "simulator",
    cirq.StabilizerSampler: "simulator",
    cirq.CompilationTargetGateset: "gateset",
    cirq.Result: "result",
}


def _takes_circuit(function: Any) -> bool:
    return inspect.isfunction(function) and "circuit" in function.__code__.co_varnames[:2]


def _get_kind(name: str, value: Any) -> str | None:
    is_transformer_module = value.__module__.startswith("cirq.transformers")
    if isinstance(value, cirq.Gate):
        return "gate"
    if inspect.isclass(value):
        # These two are base classes too, although Python can instantiate them.
        if (
            inspect.isabstract(value)
            or value in (cirq.Pauli, cirq.PointOptimizer)
            or getattr(value, "_is_protocol", False)
        ):
            return None
        kinds = (kind for base, kind in _KINDS_BY_BASE_CLASS.items() if issubclass(value, base))
        return next(kinds, "transformer" if _takes_circuit(inspect.unwrap(value.__call__)) else None)
    if not inspect.isfunction(value):
        return (
            "transformer"
            if callable(value) and _takes_circuit(inspect.unwrap(type(value).__call__))
            else None
        )
    if value.__module__.startswith("cirq.protocols"):
        return "protocol"
    if is_transformer_module and _takes_circuit(inspect.unwrap(value)):
        return "transformer"
    if "_decompositions." in value.__module__ or name.endswith(("kak_decomposition", "axis_angle")):
        return "decomposition"
    returns_gate = re.search(r"(Gate|Channel|R[xyz])$", str(value.__annotations__.get("return")))
    return "gate" if returns_gate and value.__module__.startswith("cirq.ops") else None


_MODULES = ("cirq", "cirq.transformers", "cirq.transformers.gauge_compiling")

SURFACE = Surface(
    entries=[
        *(
            entry
            if inspect.isclass(entry.value) or inspect.isfunction(entry.value)
            else replace(entry, is_constant=True, declared_parameters=())
            for entry in discover_entries(_MODULES, _get_kind)
        ),
        *discover_methods("cirq.Circuit", cirq.Circuit, "circuit method"),
    ],
    properties=[
        *gate_properties.PROPERTIES,
        *protocol_properties.PROPERTIES,
        *circuit_properties.PROPERTIES,
        *synthesis_properties.PROPERTIES,
        *simulation_properties.PROPERTIES,
    ],
    value_rules=[*rules.VALUE_RULES, *circuit_properties.VALUE_RULES],
    argument_generators=rules.ARGUMENT_GENERATORS,
    exclusions={
        "save_qasm": "It writes a file.",
        "RandomizedMeasurements|symbolize_single_qubit_gates_by_indexed_tags": "It changes the circuit by design.",
        "RouteCQC|routed_circuit_with_mapping": "It needs a device graph. Steps test it.",
    },
)

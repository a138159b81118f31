"""PennyLane's inventory and properties."""

import inspect
import re
from pkgutil import resolve_name
from typing import Any

import pennylane as qml

from qcross.platforms.pennylane.runtime.api import (
    decomposition_properties,
    function_properties,
    gradient_properties,
    measurement_properties,
    protocol_properties,
    rules,
    transform_properties,
    view_properties,
)
from qcross.runtime.api.inventory import Entry, discover_entries, discover_methods, read_parameters
from qcross.runtime.api.surface import Surface

_MODULES = (
    "pennylane",
    *(
        f"pennylane.{name}"
        for name in (
            "ops",
            "ops.functions",
            "templates",
            "transforms",
            "gradients",
            "devices.preprocess",
            "pauli",
        )
    ),
)
_ARITHMETIC_KINDS = {
    **dict.fromkeys(("adjoint", "ctrl", "pow", "prod", "exp", "evolve", "change_op_basis"), "gate"),
    **dict.fromkeys(("sum", "s_prod", "dot", "commutator"), "observable"),
}
_BASE_CLASSES = ("CompositeOp", "SymbolicOp", "ScalarSymbolicOp")


def _get_operator_kind(value: type) -> str | None:
    module = value.__module__
    if module == "pennylane.operation" or inspect.isabstract(value) or value.__name__ in _BASE_CLASSES:
        return None
    if "qutrit" in module:
        return "qutrit operator"
    is_photonic = any(
        name in module for name in ("ops.cv", "cv_neural", "displacement", "squeezing", "interferometer")
    )
    if is_photonic:
        return "continuous-variable operator"
    if issubclass(value, qml.operation.Channel):
        return "channel"
    if (
        module.endswith("ops.meta")
        or "mid_measure" in module
        or value in (qml.QubitDensityMatrix, qml.ops.Conditional)
    ):
        return "directive"
    if "templates" in module or issubclass(value, qml.operation.StatePrepBase):
        return "template"
    if module.endswith("observables") or issubclass(value, qml.ops.Sum | qml.ops.SProd):
        return "observable"
    return "gate"


def _get_function_kind(value: Any) -> str | None:
    module, name = value.__module__, value.__name__
    if module.startswith("pennylane.measurements"):
        return "measurement"
    if module.startswith("pennylane.io"):
        return "converter"
    is_synthesis = module.startswith("pennylane.ops.op_math.decompositions")
    is_utility = re.match(r"pennylane\.(ops\.functions|pauli)\.", module) and not name.startswith("assert_")
    return "function" if is_synthesis or is_utility else None


def get_kind(name: str, value: Any) -> str | None:
    if value is qml.pauli.PauliWord or value is qml.pauli.PauliSentence:
        return "function"
    if inspect.isclass(value):
        return _get_operator_kind(value) if issubclass(value, qml.operation.Operator) else None
    if kind := _ARITHMETIC_KINDS.get(value.__name__ if inspect.isfunction(value) else ""):
        return kind
    if hasattr(value, "tape_transform"):
        return "transform"
    return _get_function_kind(value) if inspect.isfunction(value) else None


def _discover_devices() -> list[Entry]:
    """Return each device and its options, except `shots`, which is deprecated in favor of the tape's."""
    entries = []
    for path in measurement_properties.DEVICE_CLASSES.values():
        device_class = resolve_name(path)
        names = [
            parameter.name for parameter in read_parameters(device_class, "") if parameter.name != "shots"
        ]
        entries += [
            Entry(path, "device", device_class),
            *(Entry(f"{path}.{name}", "device option", name) for name in names),
        ]
    return entries


SURFACE = Surface(
    entries=[
        *discover_entries(_MODULES, get_kind),
        *discover_methods("pennylane.tape.QuantumScript", qml.tape.QuantumScript, "tape method"),
        *_discover_devices(),
    ],
    properties=[
        *decomposition_properties.PROPERTIES,
        *view_properties.PROPERTIES,
        *protocol_properties.PROPERTIES,
        *gradient_properties.PROPERTIES,
        *measurement_properties.PROPERTIES,
        *transform_properties.PROPERTIES,
        *function_properties.PROPERTIES,
    ],
    value_rules=rules.VALUE_RULES,
    exclusions={
        "FromBloq|to_bloq|bloq_registers": "needs Qualtran",
        "from_qasm|from_qiskit(_noise|_op)?": "needs pennylane-qiskit",
        "from_pyquil|from_quil(_file)?": "needs pennylane-rigetti",
        "pulse_odegen|stoch_pulse_grad": "needs JAX",
        "gridsynth": "needs Catalyst",
        "max_workers": "starts processes",
        "draw": "draws a figure",
    },
    module_aliases={"pennylane": "qml"},
)

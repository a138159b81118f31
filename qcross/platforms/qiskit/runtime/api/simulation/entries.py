"""The inventory of Aer, the primitives and result post-processing."""

import inspect
from typing import Any

from qiskit.circuit import Instruction
from qiskit.primitives import BaseEstimatorV2, BaseSamplerV2, BitArray

from qcross.platforms.qiskit.runtime.api.simulation import aer_properties, primitive_properties
from qcross.runtime.api.inventory import Entry, discover_entries, discover_methods

_KINDS_BY_BASE_CLASS = {
    Instruction: "simulator instruction",
    BaseEstimatorV2: "estimator",
    BaseSamplerV2: "sampler",
    dict: "result",
}


def _get_kind(name: str, value: Any) -> str | None:
    if name.startswith("qiskit_aer.noise."):
        is_channel = name.endswith("_error") or ".Pauli" in name
        return "noise channel" if is_channel else None
    if inspect.isclass(value) and not inspect.isabstract(value):
        return next((kind for base, kind in _KINDS_BY_BASE_CLASS.items() if issubclass(value, base)), None)
    return "result" if name.startswith("qiskit.result.") and inspect.isfunction(value) else None


def _list_options() -> list[Entry]:
    simulators = discover_entries(
        ["qiskit_aer"], lambda name, _: name if name == aer_properties.SIMULATOR else None
    )
    return [
        Entry(f"{simulator.name}.{name}", "simulator option", default)
        for simulator in simulators
        for name, default in simulator.value._default_options().items()
    ]


_MODULES = (
    "qiskit.primitives",
    "qiskit.result",
    "qiskit_aer.primitives",
    "qiskit_aer.library",
    "qiskit_aer.noise",
)

ENTRIES = [
    *discover_entries(_MODULES, _get_kind),
    *discover_methods("qiskit.primitives.BitArray", BitArray, "result"),
    *_list_options(),
]
PROPERTIES = [*aer_properties.PROPERTIES, *primitive_properties.PROPERTIES]
EXCLUSIONS = {
    r"AerSimulator\.(device|.*(gpu|cuStateVec|cuTensorNet|tensor_network|per_device).*)": "It needs a GPU.",
    r"AerSimulator\.executor": "It starts other processes.",
    r"AerSimulator\.extended_stabilizer_.*": "It tunes an approximation that has no documented error bound.",
}

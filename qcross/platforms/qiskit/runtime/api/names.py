"""The dotted path of each class that generators write by its short name."""

import inspect
from importlib import import_module

_MODULES = (
    "qiskit.converters",
    "qiskit.synthesis",
    "qiskit.transpiler.passes",
    "qiskit.transpiler",
    "qiskit.providers.fake_provider",
    "qiskit.quantum_info",
    "qiskit.circuit",
    "qiskit.circuit.library",
)
CLASS_PATHS = {
    name: f"{module}.{name}"
    for module in _MODULES
    for name, value in vars(import_module(module)).items()
    if inspect.isclass(value)
}

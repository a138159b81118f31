"""pytket's inventory, and the properties that its entries must have."""

import inspect
from importlib import import_module
from typing import Any

from pytket.circuit import Op, OpType
from pytket.mapping import RoutingMethod
from pytket.passes import BasePass
from pytket.placement import Placement
from pytket.predicates import Predicate
from pytket.qasm import circuit_from_qasm_str

from qcross.platforms.pytket.runtime.api import (
    architecture_properties,
    circuit_properties,
    classical_properties,
    gate_properties,
    library_properties,
    pass_properties,
    pauli_properties,
    result_properties,
    rules,
)
from qcross.platforms.pytket.runtime.api.circuits import GATES
from qcross.platforms.pytket.runtime.api.signatures import get_return_type
from qcross.runtime.api.inventory import Entry, discover_entries
from qcross.runtime.api.references import qualify_names
from qcross.runtime.api.surface import Surface

_MODULES = [
    f"pytket.{name}"
    for name in (
        *("circuit", "passes", "transform", "predicates", "architecture", "placement", "mapping", "pauli"),
        *("tableau", "tailoring", "partition", "zx", "qasm", "quipper", "utils", "circuit_library"),
        *("backends.backendresult", "utils.spam"),
    )
]
_METHOD_OWNERS = (
    *(
        "Circuit",
        "Transform",
        "Rewrite",
        "Architecture",
        "SquareGrid",
        "Placement",
        "MappingManager",
        "PassSelector",
    ),
    *("QubitPauliString", "QubitPauliTensor", "QubitPauliOperator", "UnitaryTableau", "UnitaryRevTableau"),
    *("FrameRandomisation", "PauliFrameRandomisation", "UniversalFrameRandomisation", "MeasurementSetup"),
    *(
        "BackendResult",
        "OutcomeArray",
        "EmpiricalDistribution",
        "ProbabilityDistribution",
        "Graph",
        "SpamCorrecter",
    ),
)
_KINDS_BY_BASE = {
    BasePass: "pass",
    Placement: "placement",
    RoutingMethod: "routing method",
    Predicate: "predicate",
}
_KINDS_BY_RESULT = {"BasePass": "pass", "Transform": "transform", "Rewrite": "rewrite"}


def _is_constructible(value: Any) -> bool:
    return inspect.isfunction(value.__init__) or hasattr(vars(value).get("__init__"), "__nb_signature__")


def _get_kind(name: str, value: Any) -> str | None:
    if inspect.isclass(value):
        if not _is_constructible(value) or value is RoutingMethod:
            return None
        if issubclass(value, Op):
            return "box" if hasattr(value, "get_circuit") and "Assertion" not in name else "operation"
        return next((kind for base, kind in _KINDS_BY_BASE.items() if issubclass(value, base)), None)
    # The functions of pytket.circuit build classical expressions, and BackendResult's module only imports some.
    if not callable(value) or name.startswith(("pytket.circuit.", "pytket.backends.")):
        return None
    if name.startswith("pytket.circuit_library."):
        return "library circuit"
    return _KINDS_BY_RESULT.get(get_return_type(value), "exporter" if ".qasm." in name else "function")


def _find_class_paths() -> dict[str, str]:
    """Return the dotted path of each class and pass by its short name, under which generators refer to it."""
    paths: dict[str, str] = {}
    for module in _MODULES:
        for name, value in vars(import_module(module)).items():
            is_own = str(getattr(value, "__module__", "")).startswith("pytket")
            if name[0].isupper() and is_own and callable(value) and not module.endswith("library"):
                paths.setdefault(name, f"{module}.{name}")
    return paths


def _discover_methods(class_path: str) -> list[Entry]:
    """Return the methods that the class defines itself. `inspect` does not recognize native static methods."""
    module, _, class_name = class_path.rpartition(".")
    owner = getattr(import_module(module), class_name)
    members = {name: getattr(owner, name) for name in vars(owner) if not name.startswith("_")}
    return [
        Entry(f"{class_path}.{name}", _KINDS_BY_RESULT.get(get_return_type(value), "method"), value)
        for name, value in members.items()
        if callable(value)
    ]


# The first call builds the parser, and Lark caches its tables in a temporary file, which a script may not write.
circuit_from_qasm_str("OPENQASM 2.0;")

_CLASS_PATHS = _find_class_paths()
_TOPICS = (
    architecture_properties,
    circuit_properties,
    classical_properties,
    gate_properties,
    library_properties,
    pass_properties,
    pauli_properties,
    result_properties,
)

SURFACE = Surface(
    entries=[
        *(Entry(f"pytket.circuit.OpType.{name}", "gate", OpType[name], ()) for name in GATES),
        *discover_entries(_MODULES, _get_kind),
        *(entry for name in _METHOD_OWNERS for entry in _discover_methods(_CLASS_PATHS[name])),
    ],
    properties=[qualify_names(item, _CLASS_PATHS) for topic in _TOPICS for item in topic.PROPERTIES],
    value_rules=rules.VALUE_RULES,
    argument_generators=rules.ARGUMENT_GENERATORS,
    exclusions={
        r"\w*wasm\w*|WASMOp": "It needs a compiled WebAssembly module.",
        r"to_latex_file|circuit_(to|from)_qasm|circuit_from_quipper": "It reads or writes a file.",
        r"Graph\.\w*(get|view|save)_\w+": "It draws a figure.",
        r"get_(operator|pauli)_expectation_value": "It needs a backend, which only extension packages provide.",
        r"zx\.\w+_from_\w*diagram": "It needs the optional package quimb.",
    },
)

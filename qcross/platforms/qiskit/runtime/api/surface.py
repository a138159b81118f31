"""Qiskit's API surface."""

from importlib.util import find_spec

from qcross.platforms.qiskit.runtime.api import (
    arithmetic_rules,
    class_properties,
    formula_properties,
    gate_properties,
    method_properties,
    pass_properties,
    pass_rules,
    quantum_info_properties,
    rules,
    serialization_properties,
    synthesis_properties,
    target_properties,
    template_properties,
    template_rules,
)
from qcross.platforms.qiskit.runtime.api.inventory import ENTRIES
from qcross.platforms.qiskit.runtime.api.names import CLASS_PATHS
from qcross.platforms.qiskit.runtime.api.simulation import entries as simulation_entries
from qcross.runtime.api.references import qualify_names
from qcross.runtime.api.surface import Surface

_PROPERTY_MODULES = (
    gate_properties,
    formula_properties,
    template_properties,
    synthesis_properties,
    pass_properties,
    target_properties,
    method_properties,
    serialization_properties,
    quantum_info_properties,
    class_properties,
)
_RULE_MODULES = (
    serialization_properties,
    quantum_info_properties,
    synthesis_properties,
    pass_rules,
    template_rules,
    arithmetic_rules,
    rules,
)
"""The first rule that matches applies, so the general ones are last."""
_OPTIONAL_PACKAGES = {"CSPLayout": "constraint", "HoareOptimizer": "z3"}

SURFACE = Surface(
    entries=[*ENTRIES, *simulation_entries.ENTRIES],
    properties=[
        *(qualify_names(item, CLASS_PATHS) for module in _PROPERTY_MODULES for item in module.PROPERTIES),
        *simulation_entries.PROPERTIES,
    ],
    value_rules=[rule for module in _RULE_MODULES for rule in module.VALUE_RULES],
    argument_generators={
        **synthesis_properties.ARGUMENT_GENERATORS,
        **arithmetic_rules.ARGUMENT_GENERATORS,
        **rules.ARGUMENT_GENERATORS,
    },
    exclusions={
        **simulation_entries.EXCLUSIONS,
        **{
            name: f"It needs the package {package}."
            for name, package in _OPTIONAL_PACKAGES.items()
            if not find_spec(package)
        },
        "diamond_norm": "It needs the package cvxpy.",
        "AQCSynthesisPlugin": "It runs a numerical optimizer for seconds, and documents no error bound.",
        r"qasm[23]\.load(_experimental)?|from_qasm_file": "It reads a file.",
        r"QuantumCircuit\.draw": "It draws a figure.",
    },
)

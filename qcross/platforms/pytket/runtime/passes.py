"""Calls of pytket's passes and transforms, and their postconditions."""

from typing import Any

from pytket import circuit_library, passes
from pytket.circuit import Circuit, CXConfigType, OpType
from pytket.passes import BasePass
from pytket.predicates import GateSetPredicate
from pytket.transform import PauliSynthStrat, Transform


def parse_op_types(names: str) -> set[OpType]:
    return {getattr(OpType, name) for name in names.split()}


def make_arguments(component: str, options: dict[str, Any]) -> dict[str, Any]:
    """Return the arguments of the constructor `component` that are fixed, or converted from `options`."""
    if component == "RebaseCustom":
        return {
            "gateset": {OpType.CZ, OpType.Rz, OpType.Rx},
            "cx_replacement": Circuit(2).H(1).CZ(0, 1).H(1),
            "tk1_replacement": circuit_library.TK1_to_RzRx,
        }
    if component == "SquashCustom":
        return {"singleqs": parse_op_types("Rz Rx Ry H"), "tk1_replacement": circuit_library.TK1_to_RzRx}
    if component == "DecomposeSwapsToCircuit":
        return {"replacement_circuit": Circuit(2).CX(0, 1).CX(1, 0).CX(0, 1)}
    if component == "scratch_reg_resize_pass":
        return {"max_size": 1}
    if component == "SimplifyInitial":
        return {"remove_redundancies": False}
    if "basis" in options:
        return {"gateset": parse_op_types(options["basis"])}
    if "singles" in options:
        return {"singleqs": parse_op_types(options["singles"])}
    if "axes" in options:
        return {
            "q": getattr(OpType, "R" + options["axes"][0]),
            "p": getattr(OpType, "R" + options["axes"][1]),
        }
    if "target" in options:
        return {"target_2qb_gate": getattr(OpType, options["target"])}
    if "strategy" in options:
        return {
            "strat": getattr(PauliSynthStrat, options["strategy"]),
            "cx_config": getattr(CXConfigType, options["cx_config"]),
        }
    if "cx_config" in options:
        return {"cx_config": getattr(CXConfigType, options["cx_config"])}
    return {options["native"] + "_fidelity": 1.0} if options.get("native") else {}


def meets_preconditions(circuit: Circuit, compiler: BasePass) -> bool:
    """Verify `compiler`'s preconditions on `circuit`. A later violation, inside a pass sequence, is a failure."""
    return all(predicate.verify(circuit) for predicate in compiler.get_preconditions())


def run_pass(
    circuit: Circuit,
    component: str,
    options: dict[str, Any],
    parameters: dict[str, Any],
    features: frozenset[str],
) -> tuple[Circuit, BasePass]:
    if component in ("SimplifyInitial", "ContextSimp"):
        circuit.qubit_create_all()
    if component in ("RemoveDiscarded", "SimplifyMeasured", "ContextSimp"):
        circuit.qubit_discard_all()
    compiler = getattr(passes, component)(**make_arguments(component, options), **parameters)
    assert meets_preconditions(circuit, compiler), "the input violates a precondition"
    compiler.apply(circuit)
    if component in ("DelayMeasures", "CliffordPushThroughMeasures") or "style:shared-bit" in features:
        # This raises RuntimeError if the circuit's graph is corrupt.
        circuit.get_commands()
    if component in ("SimplifyInitial", "RemoveDiscarded", "SimplifyMeasured", "ContextSimp"):
        # Later steps are checked on every input state and every qubit.
        circuit = Circuit.from_dict(circuit.to_dict() | {"created_qubits": [], "discarded_qubits": []})
    return circuit, compiler


def run_transform(
    circuit: Circuit, component: str, options: dict[str, Any], parameters: dict[str, Any]
) -> Circuit:
    getattr(Transform, component.removeprefix("Transform."))(
        **make_arguments(component, options), **parameters
    ).apply(circuit)
    return circuit


def meets_postconditions(circuit: Circuit, compiler: BasePass, has_only_gates: bool) -> bool:
    return not has_only_gates or all(predicate.verify(circuit) for predicate in compiler.get_postconditions())


def is_in_basis(circuit: Circuit, basis: str, has_only_gates: bool) -> bool:
    return not has_only_gates or GateSetPredicate(parse_op_types(basis)).verify(circuit)

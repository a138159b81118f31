"""Valid arguments of passes, placements and routing methods."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter

import pytket.circuit
import pytket.circuit_library
import pytket.partition
import pytket.transform

from qcross.platforms.pytket.runtime.api import circuits
from qcross.platforms.pytket.runtime.api.circuits import GATES, get_qubit_count
from qcross.platforms.pytket.runtime.api.signatures import generate_overloaded_call
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.surface import ValueRule
from qcross.runtime.api.values import format_list

_ENUMERATIONS = {
    "CXConfigType": "circuit",
    "PauliPartitionStrat": "partition",
    "GraphColourMethod": "partition",
}
_SINGLE_QUBIT_BASES = {
    "TK1": "TK1_to_TK1",
    "Rz Rx": "TK1_to_RzRx",
    "Rz PhasedX": "TK1_to_PhasedXRz",
    "PhasedX": "TK1_to_PhasedX",
    "Rx Ry": "TK1_to_RxRy",
    "Rz H": "TK1_to_RzH",
    "Rz SX": "TK1_to_RzSX",
    "Rz SX X": "TK1_to_RzXSX",
    "U3": "TK1_to_U3",
    "GPI GPI2": "TK1_using_GPI",
}
_TWO_QUBIT_GATES = ("CX", "TK2", "CZ", "ZZMax", "ZZPhase", "XXPhase", "ECR", "ISWAPMax", "AAMS")
_NESTED_PASSES = (
    "RemoveRedundancies()",
    "CommuteThroughMultis()",
    "DecomposeMultiQubitsCX()",
    "RemoveBarriers()",
)


def generate_enum_member(builder: ScriptBuilder, name: str) -> str:
    enumeration = attrgetter(f"{_ENUMERATIONS[name]}.{name}")(pytket)
    return f"{name}.{builder.sample_from(list(enumeration.__members__))}"


def _sample_from(*sources: str) -> Callable[[ScriptBuilder], str]:
    return lambda builder: builder.sample_from(sources)


def _format_types(names: Sequence[str]) -> str:
    return "{" + ", ".join(f"OpType.{name}" for name in dict.fromkeys(names)) + "}"


def generate_architecture(builder: ScriptBuilder, class_name: str = "") -> str:
    """Return a connected architecture with at least as many nodes as the circuit has qubits."""
    node_count = max(2, get_qubit_count(builder)) + builder.sample_integer(0, 2)
    class_name = class_name or builder.sample_from(("Architecture", "RingArch", "SquareGrid"), (5, 1, 1))
    label = builder.sample_from(("", ", label='q'", ", label='site'"), (6, 1, 1))
    if class_name == "RingArch":
        return f"RingArch({node_count}{label})"
    if class_name == "SquareGrid":
        sizes = builder.sample_from(("2, {}", "{}, 2", "1, 2, {}")).format((node_count + 1) // 2)
        # One register cannot hold both a grid's nodes, which have three indices, and the default qubits.
        return f"SquareGrid({sizes}{'' if 'q' in label else label})"
    edges = [(index - builder.sample_integer(1, index), index) for index in range(1, node_count)]
    edges = [edge[::-1] if builder.sample_boolean(0.3) else edge for edge in edges]
    for first, second in builder.sample_list(lambda: builder.sample_distinct(range(node_count), 2), 0, 2):
        edges.append((first, second))
    node = builder.sample_from(("{}", "1{}", "Node('site', {})", "Node('q', {})", "Node('grid', 1, {})"))
    pairs = (f"({node.format(first)}, {node.format(second)})" for first, second in dict.fromkeys(edges))
    return f"Architecture({format_list(pairs)})"


def get_architecture(builder: ScriptBuilder) -> str:
    return builder.get_shared(
        "architecture", lambda: builder.assign("architecture", generate_architecture(builder))
    )


def generate_instance(builder: ScriptBuilder, kind: str) -> str:
    """Return an instance of the script's own entry if it is of `kind`, or else of any entry of that kind."""
    entries = [entry for entry in builder.surface.entries if entry.kind == kind]
    return generate_overloaded_call(
        builder, builder.entry if builder.entry in entries else builder.sample_from(entries)
    )


def _generate_routing_methods(builder: ScriptBuilder) -> str:
    methods = [generate_instance(builder, "routing method")] * (builder.entry.kind == "routing method")
    if builder.entry.short_name.startswith("AAS"):  # Routing a phase polynomial needs both methods.
        return format_list(
            ["AASLabellingMethod()", *methods, "AASRouteRoutingMethod(1)", "LexiRouteRoutingMethod()"]
        )
    methods.append("LexiLabellingMethod()")
    return format_list([*methods, f"LexiRouteRoutingMethod({builder.sample_from(('', '1', '3', '100'))})"])


def _generate_error_rates(builder: ScriptBuilder, key: str, attribute: str, template: str = "{}") -> str:
    rate = template.format(
        builder.sample_from(("0.01 * index", "0.1 / (index + 1)", "0.0", "float(index == 0)"))
    )
    subset = builder.sample_from(("", "[1:]"))
    return f"{{{key}: {rate} for index, {key} in enumerate({get_architecture(builder)}.{attribute}{subset})}}"


def _generate_basis(builder: ScriptBuilder, max_width: int) -> tuple[list[str], str]:
    """Return gate names that include a universal set for one qubit, and the library's conversion to that set."""
    basis = builder.sample_from(list(_SINGLE_QUBIT_BASES))
    names = [
        name for name, gate in GATES.items() if 0 < (gate.qubit_count or 3) <= max_width and name != "Phase"
    ]
    extra_names = builder.sample_list(lambda: builder.sample_from(names), 0, 3)
    return basis.split() + extra_names, f"pytket.circuit_library.{_SINGLE_QUBIT_BASES[basis]}"


def _generate_squash_arguments(builder: ScriptBuilder) -> dict[str, str]:
    names, conversion = _generate_basis(builder, 1)
    arguments = {"singleqs": _format_types(names)}
    return arguments | ({"tk1_replacement": conversion} if builder.entry.short_name == "SquashCustom" else {})


def _generate_rebase_arguments(builder: ScriptBuilder) -> dict[str, str]:
    return {
        "gateset": _format_types([builder.sample_from(_TWO_QUBIT_GATES), *_generate_basis(builder, 3)[0]])
    }


def _generate_custom_rebase_arguments(builder: ScriptBuilder) -> dict[str, str]:
    names, conversion = _generate_basis(builder, 3)
    target = builder.sample_from(("ZZMax", "ZZPhase", "AAMS", "ISWAPMax"))
    replacement = builder.sample_from((f"CX_using_{target}()", f"TK2_using_{target}"))
    # Both overloads take the replacement as their second argument.
    arguments = f"{_format_types([target, *names])}, pytket.circuit_library.{replacement}, {conversion}"
    return {"gateset": arguments, "cx_replacement": "", "tk2_replacement": "", "tk1_replacement": ""}


def _generate_keywords(builder: ScriptBuilder, **options: Sequence[str]) -> dict[str, str]:
    return {
        name: builder.sample_from(sources) for name, sources in options.items() if builder.sample_boolean()
    }


def _generate_euler_arguments(builder: ScriptBuilder) -> dict[str, str]:
    return dict(zip("qp", builder.sample_distinct(("OpType.Rx", "OpType.Rz", "OpType.Ry"), 2), strict=True))


def _generate_qubit_map(builder: ScriptBuilder) -> str:
    count = get_qubit_count(builder)
    return f"{{Qubit(index): {circuits.generate_qubit_name(builder)} for index in range({count})}}"


def _generate_box_types(builder: ScriptBuilder) -> str:
    return _format_types(builder.sample_distinct(("CircBox", "QControlBox", "PauliExpBox", "CustomGate"), 2))


ARGUMENT_GENERATORS: dict[str, Callable[[ScriptBuilder], dict[str, str]]] = {
    "AutoSquash|SquashCustom": _generate_squash_arguments,
    "AutoRebase": _generate_rebase_arguments,
    "RebaseCustom": _generate_custom_rebase_arguments,
    "EulerAngleReduction": _generate_euler_arguments,
    # A fidelity below 1 requests an approximation.
    "DecomposeTK2": lambda builder: _generate_keywords(
        builder, CX_fidelity=["1.0"], ZZMax_fidelity=["1.0"], ZZPhase_fidelity=["1.0", "lambda angle: 1.0"]
    ),
    "CXMappingPass": lambda builder: _generate_keywords(
        builder, directed_cx=["True"], delay_measures=["False"]
    ),
    "AASRouting": lambda builder: _generate_keywords(
        builder, lookahead=["1", "2"], cnotsynthtype=[f"CNotSynthType.{name}" for name in ("Rec", "SWAP")]
    ),
}

VALUE_RULES = (
    *(ValueRule(partial(generate_enum_member, name=name), annotation=name) for name in _ENUMERATIONS),
    ValueRule(
        _sample_from(*(f"PauliSynthStrat.{name}" for name in ("Sets", "Individual", "Pairwise"))),
        annotation="PauliSynthStrat",
    ),
    ValueRule(circuits.generate_half_turns, annotation=r"Union\[Expr, float\]|Expr \| float"),
    ValueRule(get_architecture, annotation="Architecture"),
    ValueRule(lambda builder: generate_instance(builder, "placement"), annotation="Placement"),
    ValueRule(_generate_routing_methods, annotation=r"Sequence\[RoutingMethod\]"),
    ValueRule(_sample_from(*_NESTED_PASSES), annotation="BasePass"),
    ValueRule(
        lambda builder: format_list(builder.sample_list(lambda: builder.sample_from(_NESTED_PASSES), 1, 3)),
        annotation=r"Sequence\[BasePass\]",
    ),
    ValueRule(_sample_from("Transform.RemoveRedundancies()"), annotation="Transform"),
    ValueRule(
        _sample_from("[Transform.CommuteThroughMultis(), Transform.RemoveRedundancies()]"),
        annotation=r"Sequence\[Transform\]",
    ),
    ValueRule(_sample_from("OpType.CX", "OpType.TK2"), name="target_2qb_gate"),
    ValueRule(_sample_from("1.0"), name="cx_fidelity"),
    ValueRule(_sample_from("0.7", "0.0", "1.0", "0.1"), name="discount_rate|depth_weight"),
    ValueRule(_sample_from("100"), name="thread_timeout"),
    ValueRule(_sample_from("100000"), name="timeout", is_always_passed=True),
    ValueRule(_sample_from("1", "2", "3"), name="trials|aaslookahead"),
    ValueRule(_sample_from("1", "0", "2", "7"), name="seed|min_size"),
    ValueRule(_sample_from("10", "1", "2", "3", "100"), name="max(imum)?_.*|lookahead"),
    ValueRule(_sample_from("24", "31", "28"), name="n", entry="RoundAngles|round_angles"),
    ValueRule(_sample_from("'a'", "'q'", "'node'"), name="label"),
    ValueRule(_generate_box_types, name="(ex|in)cluded_types"),
    ValueRule(_sample_from("{'group'}", "set()"), name="(ex|in)cluded_opgroups"),
    ValueRule(_generate_qubit_map, name="qubit_map"),
    ValueRule(lambda builder: _generate_error_rates(builder, "edge", "coupling"), name="link_errors"),
    ValueRule(
        lambda builder: _generate_error_rates(builder, "node", "nodes", "{{OpType.TK1: {}}}"),
        name="op_node_errors",
    ),
    ValueRule(lambda builder: _generate_error_rates(builder, "node", "nodes"), name=".*_errors"),
    ValueRule(
        _sample_from("Circuit(1).X(0)", "Circuit(1).SX(0).SX(0)", "Circuit(1).H(0).Z(0).H(0)"), name="xcirc"
    ),
    ValueRule(
        _sample_from(
            "pytket.circuit_library.SWAP_using_CX_1()", "Circuit(2).TK2(0.5, 0.5, 0.5, 0, 1).add_phase(0.25)"
        ),
        name="replacement_circuit|circuit",
        entry="DecomposeSwapsToCircuit|DecomposeSWAP",
    ),
    ValueRule(_sample_from("lambda source: source.n_gates"), name="metric"),
    ValueRule(_sample_from("MaxNQubitsPredicate(20)"), name="predicate"),
    ValueRule(_sample_from("lambda source: True"), name="check_function"),
    ValueRule(
        _sample_from("lambda source: (source.copy(), 2 * ({qubit: qubit for qubit in source.qubits},))"),
        name="transform",
        entry="CustomPassMap",
    ),
    ValueRule(
        _sample_from("lambda source: source.copy()"), name="transform", entry="CustomPass|CliffordResynthesis"
    ),
    ValueRule(_sample_from("lambda source, _: (False, source, {}, {})"), name="route_subcircuit"),
    ValueRule(
        _sample_from(
            "'RemoveRedundancies'",
            "'[DecomposeMultiQubitsCX, repeat(CommuteThroughMultis)]'",
            "'EulerAngleReduction(Rx, Rz)'",
            "' [ RebaseTket , [ RemoveBarriers ] ] '",
        ),
        name="script",
    ),
)

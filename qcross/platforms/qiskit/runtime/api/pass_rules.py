"""Valid arguments for transpiler passes."""

import re

from qcross.platforms.qiskit.runtime.api.operands import (
    choose_from,
    choose_literal,
)
from qcross.platforms.qiskit.runtime.api.rules import declare_rule, require_rule
from qcross.platforms.qiskit.runtime.api.targets import get_device, get_target
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.surface import ValueRule
from qcross.runtime.api.values import format_list

_COLLECTOR = "qiskit.transpiler.passes.optimization.collect_and_collapse"


def _generate_coupling_map(builder: ScriptBuilder) -> str:
    return f"CouplingMap({[list(edge) for edge in get_device(builder).edges]})"


def _generate_basis(builder: ScriptBuilder) -> str:
    return str(
        [*get_device(builder).basis, "measure", "reset", "delay", "if_else", "for_loop", "switch_case", "box"]
    )


def _generate_templates(builder: ScriptBuilder) -> str:
    entries = [
        entry
        for entry in builder.surface.entries
        if entry.kind == "identity template" and re.search("_[2-6]", entry.name)
    ]
    return format_list(builder.sample_list(lambda: f"{builder.sample_from(entries).name}()", 1, 2))


def _generate_coupling_or_target(builder: ScriptBuilder) -> str:
    return get_target(builder) if builder.sample_boolean(0.4) else _generate_coupling_map(builder)


_PASS = "[A-Z].*"
VALUE_RULES = (
    declare_rule("target", get_target, _PASS),
    ValueRule(_generate_coupling_or_target, name="coupling_map", annotation=r".*\| Target.*|Union.*Target.*"),
    declare_rule("coupling_map", _generate_coupling_map),
    require_rule(
        "equivalence_library",
        choose_from("qiskit.circuit.equivalence_library.SessionEquivalenceLibrary"),
        "BasisTranslator|Unroll.*|HighLevel.*|OptimizeAnnotated",
    ),
    declare_rule("equivalence_library", choose_from(None)),
    declare_rule(
        "basis_gates",
        choose_literal(["h", "t", "tdg", "s", "sdg", "x", "z"], ["h", "t", "s", "sx"]),
        "OptimizeCliffordT",
    ),
    require_rule(
        "supported_gates|basis_gates",
        _generate_basis,
        "TranslateParameterizedGates|UnitarySynthesis|UnrollCustom.*|GatesInBasis",
    ),
    declare_rule("basis_gates|target_basis", _generate_basis),
    declare_rule("basis", choose_literal(["u"], ["p", "u"], ["u1", "u2", "u3"], ["u3"]), "Optimize1qGates"),
    declare_rule("basis", lambda builder: str(get_device(builder).basis), "Optimize1qGates.+"),
    declare_rule("min_qubits|matrix_max_num_qubits|max_qubits", choose_literal(2, 1, 3, 0), _PASS),
    declare_rule("min_block_size|max_block_size", choose_literal(2, 1, 3)),
    # Collection does not terminate if a gate is wider than the limit, and a timeout is only a skip.
    declare_rule("max_block_width", choose_literal(3, 2, 4)),
    declare_rule("gates_to_decompose", choose_literal("h", ["cx", "rz", "unitary"], "c*", ["circuit*"])),
    declare_rule(
        "gates_to_cancel",
        choose_from(
            "[HGate(), CXGate(), (TGate(), TdgGate())]",
            "[(RZGate(0.37), RZGate(-0.37)), SwapGate(), CZGate()]",
        ),
    ),
    declare_rule("kak_basis_gate", choose_from("CXGate()", "CZGate()", "iSwapGate()")),
    declare_rule(
        "collect_function",
        choose_from(
            f"functools.partial({_COLLECTOR}.collect_using_filter_function, "
            "filter_function=lambda node: node.name == 'cx', split_blocks=True, min_block_size=1)"
        ),
    ),
    declare_rule(
        "collapse_function",
        choose_from(
            f"functools.partial({_COLLECTOR}.collapse_to_operation, collapse_function=LinearFunction)"
        ),
    ),
    declare_rule("predicate", choose_from("lambda node: node.name != 'id'")),
    declare_rule("template_list", _generate_templates),
    declare_rule("heuristics_qubits_param", choose_literal([1])),
    declare_rule("heuristics_backward_param", choose_literal([3, 1])),
    declare_rule("size", choose_literal(0, 2, 10), "HoareOptimizer"),
    declare_rule("max_target_depth", choose_literal(-1, 3, 0)),
    declare_rule("optimization_level", choose_literal(0, 1, 2, 3)),
    declare_rule("natural_direction|pulse_optimize", choose_literal(False, True)),
    declare_rule("synth_gates", choose_literal(["unitary", "swap"])),
    require_rule("recursion_degree", choose_literal(3)),
    declare_rule("instruction_name", choose_literal("cx")),
    declare_rule("property_to_check", choose_literal("size")),
    declare_rule("property_set_list", choose_literal(["size"])),
    declare_rule("prefix", choose_literal("name")),
    require_rule("action", choose_literal("log"), "Error"),
    declare_rule("heuristic", choose_literal("basic", "lookahead", "decay")),
    declare_rule(
        r"(swap_|layout_)?trials|max_iterations|search_(depth|width)|max_distance|backtrack_depth",
        choose_literal(2, 1, 3),
    ),
    declare_rule("max_trials(_vf2)?", choose_literal(1, 10)),
    declare_rule("(clbit_write|conditional)_latency", choose_literal(0, 16)),
    # These options approximate, stop early, or leave out part of the result.
    declare_rule(
        r"approximation_degree|fidelity|eps|\w+_error|error_rate|min_distance|fake_run|fix_clifford|\w+_limit\w*",
        choose_from(None),
        "(?!QFT$)[A-Z].*",
    ),
    declare_rule(
        "method|plugin_config|hls_config|user_cost_dict|routing_pass|registry|bit_terms|indices|getter|msg",
        choose_from(None),
        _PASS,
    ),
    declare_rule("property_name|property_set_field", choose_from(None)),
)

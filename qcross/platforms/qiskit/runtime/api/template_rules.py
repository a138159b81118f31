"""Valid arguments for ansatz templates and evolution gates."""

from qcross.platforms.qiskit.runtime.api import operands
from qcross.platforms.qiskit.runtime.api.circuits import generate_small_circuit
from qcross.platforms.qiskit.runtime.api.operands import (
    Generator,
    choose_from,
    choose_literal,
)
from qcross.platforms.qiskit.runtime.api.rules import declare_rule, require_rule, use_width
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.values import format_list

ENTANGLEMENTS = ("full", "linear", "reverse_linear", "circular", "sca", "pairwise")
_ATOMIC_EVOLUTION = (
    "lambda circuit, operator, time: circuit.append(PauliEvolutionGate(operator, time), circuit.qubits)"
)


def _generate_entanglement(builder: ScriptBuilder, width: int) -> str:
    form = builder.sample_from(("name", "pairs", "callback"), (3, 1, 1)) if width > 1 else "name"
    if form == "name":
        return repr(builder.sample_from(ENTANGLEMENTS))
    if form == "pairs":
        return str(builder.sample_list(lambda: builder.sample_distinct(range(width), 2), 1, 3))
    return f"lambda layer: {builder.sample_distinct(ENTANGLEMENTS, 2)}[layer % 2]"


def _generate_operators(builder: ScriptBuilder, width: int) -> str:
    operators = builder.sample_list(lambda: operands.generate_observable(builder, width), 1, 3)
    return format_list(operators) if len(operators) > 1 or builder.sample_boolean() else operators[0]


def _generate_evolved_operator(builder: ScriptBuilder, width: int) -> str:
    """All terms commute, so that every product formula is exact."""
    if builder.sample_boolean(0.2):
        return operands.generate_pauli(builder, width)
    operator = operands.generate_observable(builder, width, can_be_sparse=True)
    return f"[{operator}, {operator}]" if builder.sample_boolean(0.2) else operator


def _generate_phase_oracle(builder: ScriptBuilder, width: int) -> str:
    """`grover_operator` documents its oracle as a diagonal matrix whose entries are 1 or -1."""
    oracle = builder.assign("oracle", f"QuantumCircuit({width})")
    for _ in range(builder.sample_integer(1, 3)):
        qubit, *controls = builder.sample_distinct(range(width), builder.sample_integer(1, width))
        gate = f"mcp(np.pi, {controls}, {qubit})" if controls else f"z({qubit})"
        calls = [f"x({qubit})", gate, f"x({qubit})"] if builder.sample_boolean() else [gate]
        builder.statements += [f"{oracle}.{call}" for call in calls]
    if builder.sample_boolean():
        # RZ(pi) equals Z only with this global phase.
        builder.statements += [f"{oracle}.rz(np.pi, 0)", f"{oracle}.global_phase = np.pi / 2"]
    return oracle


def _generate_exact_synthesis(builder: ScriptBuilder) -> str:
    """The callback has its own property, so that its faults are not attributed to each caller."""
    entry = builder.surface.find_entry(
        builder.sample_from(("LieTrotter", "SuzukiTrotter", "MatrixExponential"))
    )
    return builder.generate_call(entry, atomic_evolution=None, insert_barriers=None)


def _generate_symbolic_circuit(builder: ScriptBuilder, width: int) -> str:
    circuit = generate_small_circuit(builder, width)
    if builder.sample_boolean():
        builder.statements.append(f"{circuit}.ry(Parameter('a'), 0)")
    return circuit


def _generate_blocks(*choices: str) -> Generator:
    def generate_blocks(builder: ScriptBuilder) -> str:
        blocks = builder.sample_list(lambda: builder.sample_from(choices), 1, 2)
        return format_list(blocks) if len(blocks) > 1 or builder.sample_boolean() else blocks[0]

    return generate_blocks


_EVOLUTION_RULES = (
    declare_rule("operator", use_width(_generate_evolved_operator), "PauliEvolutionGate"),
    declare_rule("synthesis|evolution", _generate_exact_synthesis),
    declare_rule("atomic_evolution", choose_from(_ATOMIC_EVOLUTION)),
    declare_rule("order", choose_literal(2, 1, 4)),
    declare_rule("reps", choose_literal(1, 2, 3), "LieTrotter|SuzukiTrotter|QDrift"),
    declare_rule("cx_structure", choose_literal("fountain", "chain")),
    require_rule("operators", use_width(_generate_operators)),
    require_rule("cost_operator", use_width(operands.generate_observable)),
    declare_rule("mixer_operator", use_width(operands.generate_observable)),
    declare_rule(
        "hamiltonian",
        use_width(lambda builder, width: operands.generate_observable(builder, width, is_commuting=False)),
    ),
)
_ANSATZ_RULES = (
    require_rule("reps", choose_literal(1, 2, 3, 0)),
    declare_rule("entanglement", choose_literal(*ENTANGLEMENTS), r".*(FeatureMap|feature_map)"),
    require_rule("entanglement", use_width(_generate_entanglement)),
    require_rule(
        "rotation_blocks",
        _generate_blocks("RYGate(Parameter('a'))", "HGate()", "RZZGate(Parameter('b'))"),
        "NLocal",
    ),
    require_rule("entanglement_blocks", _generate_blocks("CXGate()", "CRXGate(Parameter('c'))"), "NLocal"),
    require_rule(
        "rotation_blocks",
        _generate_blocks(
            "'ry'", "'h'", "UGate(*ParameterVector('d', 3))", "RZGate(Parameter('a'))", "RXGate(0.4)"
        ),
    ),
    require_rule(
        "entanglement_blocks", _generate_blocks("'cx'", "'crx'", "'rzz'", "'swap'", "CRYGate(Parameter('b'))")
    ),
    declare_rule(
        "su2_gates",
        _generate_blocks("'rx'", "'h'", "UGate(*ParameterVector('d', 3))", "RZGate(Parameter('a'))"),
    ),
    declare_rule("overwrite_block_parameters", choose_from(None)),
    declare_rule("mode", choose_literal("fsim", "iswap")),
    declare_rule(
        "paulis",
        lambda builder: str(
            builder.sample_distinct(("Z", "XY", "Y", "ZZ", "X", "YZX", "ZI"), builder.sample_integer(1, 2))
        ),
    ),
    declare_rule("data_map_func", choose_from("lambda x: sum(x)", "lambda x: x[0] * x[-1] + 0.3")),
    declare_rule("alpha", values.generate_real),
    declare_rule("parameter_prefix|prefix1", choose_literal("a", "β")),
    declare_rule("prefix2", choose_literal("c")),
    declare_rule("unitary[12]", use_width(_generate_symbolic_circuit)),
    declare_rule("oracle", use_width(_generate_phase_oracle)),
    declare_rule(
        "initial_state|state_preparation|unitary|zero_reflection", use_width(generate_small_circuit)
    ),
    declare_rule(
        "reflection_qubits",
        use_width(
            lambda builder, width: str(
                builder.sample_distinct(range(width), builder.sample_integer(1, width))
            )
        ),
    ),
    declare_rule("num_evaluation_qubits", choose_literal(2, 1, 3)),
    declare_rule("iqft", choose_from(None)),
    declare_rule("mcx_mode", choose_literal("noancilla", "v-chain", "recursion", "v-chain-dirty")),
    declare_rule("depth|num_gates", choose_literal(2, 1, 3)),
    declare_rule("max_operands", choose_literal(2, 1, 3)),
    declare_rule("measure|conditional|reset|num_operand_distribution|gates", choose_from(None), "random_.*"),
    declare_rule(
        "interaction_graph", choose_literal([(0, 1, 0.5), (1, 2, 0.5)], [(0, 1, None), (2, 0, None)])
    ),
    declare_rule("min_2q_gate_per_edge", choose_literal(1, 2)),
    declare_rule("prob_.*", choose_from(None)),
)
VALUE_RULES = (*_EVOLUTION_RULES, *_ANSATZ_RULES)

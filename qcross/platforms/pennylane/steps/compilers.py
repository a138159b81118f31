"""Decomposition into a gate set, and routing."""

from functools import partial

from qcross.platforms import Contract, Options, Transform
from qcross.platforms.graphs import GRAPH_SEEDS, LATTICE_NAMES, make_connected_graph
from qcross.platforms.pennylane import expected_errors
from qcross.platforms.pennylane.contracts import DECOMPOSED, get_synthesis_contract
from qcross.platforms.pennylane.features import CLIFFORD, NOISE, count_mid_measurements
from qcross.platforms.pennylane.steps.passes import VALUES_ATTACHED, make_pass_step
from qcross.platforms.pennylane.steps.preconditions import check_decomposed_size
from qcross.platforms.steps import Arguments
from qcross.program import Program
from qcross.program.features import NON_STABILIZER_FEATURES, get_gate_features
from qcross.program.instructions import get_qubits
from qcross.program.terminal import split_terminal

_EXTRA_GATES = ("", " Toffoli Hadamard PauliX PhaseShift", " MultiControlledX Rot CZ")
_GATE_SETS = tuple(f"RX RY RZ CNOT GlobalPhase{gates}" for gates in _EXTRA_GATES)
"""Without the graph, each operator has one decomposition, and all of those reduce to rotations and CNOT."""
_OTHER_BASES = ("RX RZ CZ", "Rot CNOT", "Hadamard S T RZ CNOT", "PauliRot")
_OTHER_GATE_SETS = tuple(f"{gates} GlobalPhase" for gates in _OTHER_BASES)
_WORK_WIRE_COUNTS = (0, 0, 1, 2)
_UNROUTABLE_FEATURES = frozenset({"wide-gate"})
_EDGES: Arguments = {
    "edges": lambda program, options: make_connected_graph(program.num_qubits, options["graph"])
}


def _get_decompose_keywords(program: Program, options: Options) -> dict[str, object]:
    gate_set = options["gate_set"].split() + ["MidMeasure"] * bool(count_mid_measurements(program))
    limits = {"max_expansion": int(options.get("once", 0)), "num_work_wires": options.get("work_wires")}
    return {"gate_set": gate_set} | {name: limit for name, limit in limits.items() if limit}


def _check_no_idle_wire(program: Program, _options: Options) -> str | None:
    used_qubits = get_qubits(split_terminal(program.operations)[0])
    return None if len(used_qubits) == program.num_qubits > 1 else "a graph node is not a wire of the tape"


_make_decompose_step = partial(
    make_pass_step,
    relation="gate-set",
    arguments={"keywords": _get_decompose_keywords},
    contract=DECOMPOSED,
    check_precondition=check_decomposed_size,
)
_make_graph_step = partial(
    _make_decompose_step,
    call="compilers.decompose_with_graph",
    outputs=("circuit", "wires"),
    component="decompose (graph)",
    depends_on=("rules",),
    rejects=NOISE,
    expected_errors=expected_errors.TOO_FEW_WORK_WIRES,
    max_qubits=8,
)
_make_transpile_step = partial(
    Transform,
    call="compilers.transpile_tape",
    arguments=_EDGES,
    outputs=("circuit", "final_layout"),
    contract=DECOMPOSED,
    has_layout=True,
    check_precondition=lambda program, _: "needs two qubits" if program.num_qubits < 2 else None,
    postconditions={"Every two-qubit gate lies on an edge of the device.": "compilers.is_routed"}
    | VALUES_ATTACHED,
    expected_errors=expected_errors.GATE_TOO_WIDE,
)
_make_rowcol_step = partial(
    make_pass_step,
    gates=get_gate_features("cx"),
    rejects=NON_STABILIZER_FEATURES | {"inverse", "style:mcm"},
    check_precondition=_check_no_idle_wire,
    weight=0.3,
)

STEPS = (
    _make_decompose_step(
        "decompose", options={"gate_set": _GATE_SETS, "once": (False,) * 3 + (True,)}, weight=2
    ),
    _make_graph_step("decompose-by-graph", options={"gate_set": _GATE_SETS, "work_wires": _WORK_WIRE_COUNTS}),
    _make_graph_step(
        "decompose-by-graph-to-other-gates",
        options={"gate_set": _OTHER_GATE_SETS, "work_wires": _WORK_WIRE_COUNTS},
        expected_errors=expected_errors.TOO_FEW_WORK_WIRES + expected_errors.UNREACHABLE_GATE_SET,
    ),
    _make_decompose_step(
        "clifford_t_decomposition",
        arguments={"keywords": lambda _, options: {"epsilon": options["epsilon"]}},
        options={"epsilon": (1e-3, 1e-5)},
        contract=get_synthesis_contract,
        depends_on=("commute_controlled", "cancel_inverses", "merge_rotations"),
        rejects=NOISE,
        max_qubits=6,
        check_precondition=partial(check_decomposed_size, max_gates=16),  # Each rotation takes about 50 ms.
        expected_errors=expected_errors.NO_CLIFFORD_T_RULE,
    ),
    _make_transpile_step(
        "transpile", relation="coupling-map", options={"graph": GRAPH_SEEDS}, rejects=_UNROUTABLE_FEATURES
    ),
    _make_transpile_step(
        "transpile-on-device",
        component="transpile",
        relation="device-routing",
        options={"graph": LATTICE_NAMES},
        gates=CLIFFORD - get_gate_features("dcx"),
        rejects=_UNROUTABLE_FEATURES | NON_STABILIZER_FEATURES,
        max_qubits=60,  # It remaps all later gates after each swap, so a wider lattice would time out.
        weight=0.3,
    ),
    _make_rowcol_step("rowcol"),
    _make_rowcol_step(
        "rowcol-on-graph",
        call="compilers.apply_rowcol",
        arguments=_EDGES,
        component="rowcol",
        relation="coupling-map",
        contract=Contract(),
        options={"graph": GRAPH_SEEDS},
        build_options={"labels": "range"},
        postconditions={"Every CNOT lies on an edge of the graph.": "compilers.is_routed"},
    ),
)

"""Rebasing to a gate set, and placement and routing on an architecture."""

from functools import partial

from qcross.platforms import Options
from qcross.platforms.graphs import DEVICE_QUBIT_COUNTS, GRAPH_SEEDS, LATTICE_NAMES, make_connected_graph
from qcross.platforms.pytket.contracts import SYNTHESIS, SYNTHESIS_UP_TO_PHASE
from qcross.platforms.pytket.expected_errors import UNROUTABLE_OPERATION
from qcross.platforms.pytket.features import BOXES, CLASSICAL, MODIFIERS
from qcross.platforms.pytket.steps.passes import UNBOXED, make_pass_step, make_transform_step
from qcross.platforms.pytket.steps.preconditions import check_qubits_unplaced
from qcross.platforms.step_builders import DEFAULT_FALSE, Choices, make_constant_arguments
from qcross.program import Program
from qcross.program.features import NON_STABILIZER_FEATURES, get_gate_features

_BASES = (
    *("CX TK1", "CX Rz Rx", "CZ Rz PhasedX", "ZZMax Rz PhasedX", "ZZPhase Rz PhasedX", "TK2 TK1", "CX U3"),
    *("ECR Rz SX X", "CX Rz SX", "CX Rz H", "XXPhase Rx Ry", "AAMS GPI GPI2", "ISWAPMax Rz Rx"),
)
_NAMED_BASES = {
    "Cirq": "PhasedX Rz CZ",
    "Quil": "Rx Rz CZ",
    "PyZX": "Rx Rz X Z S T H CX CZ SWAP",
    "ProjectQ": "Rx Ry Rz X Y Z S T V H CX CZ CRz SWAP",
    "IonQ": "GPI GPI2 AAMS",
}
"""From the docstrings of the `RebaseTo` transforms."""
_GRAPH_OPTIONS: Choices = {"graph": GRAPH_SEEDS, "spare": (0, 1, 3)}
_PLACERS = ("GraphPlacement", "LinePlacement", "NoiseAwarePlacement", "Placement")
_PLACEMENT_OPTIONS: Choices = {**_GRAPH_OPTIONS, "placer": _PLACERS}


def _make_edges(program: Program, options: Options) -> list[tuple[int, int]]:
    return make_connected_graph(max(program.num_qubits + options["spare"], 2), options["graph"])


_make_rebase = partial(make_pass_step, relation="gate-set", **UNBOXED)
_make_rebase_transform_step = partial(make_transform_step, relation="gate-set", weight=0.3, **UNBOXED)
_make_mapping_step = partial(
    make_pass_step,
    relation="coupling-map",
    call="compilers.run_mapping_pass",
    arguments={"edges": _make_edges},
    outputs=("circuit", "compiler", "initial_layout", "final_layout"),
    options=_GRAPH_OPTIONS,
    has_layout=True,
    check_precondition=check_qubits_unplaced,
    prepare={"DecomposeBoxes": {}, "DecomposeMultiQubitsCX": {}},
    rejects=BOXES | {"wide-gate"},
    max_qubits=7,
)

STEPS = (
    _make_rebase("RebaseTket"),
    _make_rebase(
        "AutoRebase", options={"basis": _BASES, "swaps": DEFAULT_FALSE}, contract=SYNTHESIS, weight=3
    ),
    _make_rebase("RebaseCustom", weight=0.3),
    *(
        _make_rebase_transform_step(
            f"Transform.RebaseTo{name}",
            arguments=make_constant_arguments(basis=f"{basis} Phase Measure Reset Collapse"),
            postconditions={"the output has only the gates that were asked for": "passes.is_in_basis"},
        )
        for name, basis in _NAMED_BASES.items()
    ),
    _make_rebase_transform_step("Transform.RebaseToRzRx"),
    _make_mapping_step("PlacementPass", options=_PLACEMENT_OPTIONS, weight=0.5),
    _make_mapping_step("NaivePlacementPass", weight=0.3),
    _make_mapping_step("RoutingPass"),
    _make_mapping_step(
        "FullMappingPass",
        options={**_PLACEMENT_OPTIONS, "reorder": DEFAULT_FALSE, "lookahead": (10, 1)},
        depends_on=("RoutingPass",),
    ),
    _make_mapping_step(
        "DefaultMappingPass",
        options={**_GRAPH_OPTIONS, "delay": DEFAULT_FALSE},
        depends_on=("RoutingPass", "DelayMeasures"),
    ),
    _make_mapping_step(
        "CXMappingPass",
        options={**_PLACEMENT_OPTIONS, "directed": DEFAULT_FALSE},
        depends_on=("RoutingPass", "FullMappingPass"),
    ),
    _make_mapping_step(
        "AASRouting",
        options={**_GRAPH_OPTIONS, "lookahead": (1, 2), "synthesis": ("Rec", "SWAP")},
        contract=SYNTHESIS_UP_TO_PHASE,
        rejects=BOXES | CLASSICAL | {"wide-gate"},
        expected_errors=(UNROUTABLE_OPERATION,),
        depends_on=("ComposePhasePolyBoxes",),
        max_qubits=5,
    ),
    _make_mapping_step(
        "RoutingPass-on-device",
        options={"graph": LATTICE_NAMES, "spare": (0, 1, 6)},
        component="RoutingPass",
        relation="device-routing",
        prepare={},
        check_precondition=None,
        gates=get_gate_features("id h x y z s sdg sx sxdg cx cy cz swap"),
        rejects=NON_STABILIZER_FEATURES | MODIFIERS,
        max_qubits=DEVICE_QUBIT_COUNTS[-1],
        weight=0.3,
    ),
)

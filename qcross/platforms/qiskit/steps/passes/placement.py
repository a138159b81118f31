"""Passes that map a circuit to a device: layout, routing, gate direction and scheduling."""

from typing import Unpack

from bloqs import GATES
from qcross.platforms import Transform
from qcross.platforms.qiskit.features import CLASSICAL, CONTROL_FLOW, MEASURE, MODIFIERS, NAMED_WIRES
from qcross.platforms.qiskit.steps.compilers import GRAPH_OPTIONS, ON_EDGES
from qcross.platforms.qiskit.steps.expected_programs import permute_qubits
from qcross.platforms.qiskit.steps.passes.builder import make_pass
from qcross.platforms.qiskit.steps.preconditions import check_routable
from qcross.platforms.step_builders import DEFAULT_TRUE, TransformFields
from qcross.platforms.steps import SEEDS
from qcross.program.features import get_gate_features

_ONE_QUBIT_GATES = [name for name, gate in GATES.items() if gate.num_qubits == 1]
_NON_PHYSICAL_FEATURES = MODIFIERS | NAMED_WIRES | {"block", "pauli-measure"}
_OUTPUTS = ("circuit", "coupling_map")


def _make_layout_pass(name: str, /, **fields: Unpack[TransformFields]) -> Transform:
    fields["rejects"] = fields.get("rejects", frozenset()) | {"wide-gate"}
    fields["options"] = {**GRAPH_OPTIONS, **fields.get("options", {})}
    fields.setdefault("postconditions", ON_EDGES)
    fields |= {"outputs": _OUTPUTS, "check_precondition": check_routable, "has_layout": True, "max_qubits": 6}
    return make_pass(name, "map_to_graph", **fields)


def _make_padding_pass(name: str, keyword: str, /, **fields: Unpack[TransformFields]) -> Transform:
    fields["options"] = {"schedule": ("ALAP", "ASAP"), **fields.get("options", {})}
    fields["gates"] = get_gate_features("id rz sx x cx barrier delay reset gphase")
    fields["rejects"] = CLASSICAL | _NON_PHYSICAL_FEATURES | {"style:phase-gate"}
    fields |= {"keywords": {keyword: DEFAULT_TRUE}, "max_qubits": 4, "weight": 0.4}
    return make_pass(name, "pad_schedule", **fields)


STEPS = (
    _make_layout_pass(
        "ApplyLayout", options={"chooser": ("TrivialLayout", "DenseLayout")}, postconditions={}
    ),
    _make_layout_pass("SabreLayout", options={"seed": SEEDS}),
    _make_layout_pass(
        "SabreSwap", options={"seed": SEEDS}, keywords={"heuristic": ("basic", "lookahead", "decay")}
    ),
    _make_layout_pass("BasicSwap", rejects=CONTROL_FLOW),
    _make_layout_pass("LookaheadSwap", rejects=CONTROL_FLOW),
    # Only counts can detect a dropped store, and Aer cannot sample every kind of variable.
    _make_layout_pass(
        "LookaheadSwap-with-stores",
        requires=MEASURE | {"store"},
        rejects=CONTROL_FLOW | {"variable", "rewritten-bit"},
        weight=0.3,
    ),
    make_pass("StarPreRouting", has_layout=True),
    make_pass(
        "LayoutTransformation",
        "transform_layout",
        options={"shift": (1, 2, 3)},
        get_expected_program=permute_qubits,
        rejects=NAMED_WIRES,
        weight=0.3,
    ),
    make_pass(
        "GateDirection",
        "orient_gates",
        outputs=_OUTPUTS,
        gates=get_gate_features(*_ONE_QUBIT_GATES, "cx cz ecr swap rzx rxx ryy rzz barrier reset gphase"),
        rejects=_NON_PHYSICAL_FEATURES,
        postconditions=ON_EDGES,
    ),
    make_pass("TimeUnitConversion", requires=get_gate_features("delay"), weight=0.2),
    _make_padding_pass("PadDelay", "fill_very_end"),
    _make_padding_pass("PadDynamicalDecoupling", "skip_reset_qubits", options={"pulses": (2, 4)}),
    _make_padding_pass("ContextAwareDynamicalDecoupling", "skip_reset_qubits", since="2.1"),
)

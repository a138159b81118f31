"""Passes and transforms that decompose gates, rewrite them locally or resynthesize subcircuits."""

from dataclasses import replace
from functools import partial
from typing import Any

from qcross.platforms import Contract, Options, Transform
from qcross.platforms.pytket import contracts
from qcross.platforms.pytket.contracts import SYNTHESIS, SYNTHESIS_UP_TO_PHASE, make_classical_contract
from qcross.platforms.pytket.expected_errors import NOT_BITWISE
from qcross.platforms.pytket.features import BARRIER, BOXES, CLASSICAL, MODIFIERS, NOT_UNITARY, WIRE_SWAPS
from qcross.platforms.pytket.steps import preconditions as checks
from qcross.platforms.step_builders import DEFAULT_FALSE, DEFAULT_TRUE, Choices, TransformFields
from qcross.program.features import get_gate_features
from qcross.reference import Preserves

_PARAMETER_NAMES = {
    "swaps": "allow_swaps", "classical": "allow_classical", "zzphase": "allow_zzphase", "strict": "strict",
    "digits": "n", "only_zeros": "only_zeros", "min_size": "min_size", "tie_break": "seed",
    "lookahead": "max_lookahead", "to_cx": "tk2_to_cx",
}  # fmt: skip


def get_pass_parameters(options: Options) -> dict[str, Any]:
    """Return the `options` that a pass's constructor takes unconverted, by pytket's parameter names."""
    return {_PARAMETER_NAMES[name]: value for name, value in options.items() if name in _PARAMETER_NAMES}


_make_step = partial(
    Transform, relation="single-pass", contract=contracts.EXACT, check_precondition=checks.check_size
)
make_transform_step = partial(_make_step, call="passes.run_transform", weight=0.5)
make_pass_step = partial(
    _make_step,
    call="passes.run_pass",
    outputs=("circuit", "compiler"),
    postconditions={"the output meets the pass's own postconditions": "passes.meets_postconditions"},
)
UNBOXED: TransformFields = {"prepare": {"DecomposeBoxes": {}}, "rejects": BOXES}
"""The fields of passes that act only on gates, so that they receive the contents of boxes."""
_make_rare_step = partial(make_pass_step, weight=0.3)
_make_context_step = partial(
    make_pass_step, postconditions={}, prepare=UNBOXED["prepare"], rejects=BOXES | {"odd-symbol"}
)
"""QCross's call ends with `from_dict`, whose faults on symbol names belong to the `to_dict` step."""
_make_optimizer = partial(make_pass_step, relation="optimization", contract=SYNTHESIS)
_make_gate_optimizer = partial(_make_optimizer, **UNBOXED)

_MEASURE, _EXPRESSION, _TK2 = frozenset({"measure"}), frozenset({"expression"}), get_gate_features("tk_tk2")
_SWAPS: Choices = {"swaps": DEFAULT_FALSE}
_TARGETS = ("CX", "TK2")
_CX_CONFIG: Choices = {"cx_config": ("Snake", "Star", "Tree", "MultiQGate")}
_SINGLE_QUBIT_BASES = ("TK1", "Rz Rx", "Rz PhasedX", "Rz SX", "Rz SX X", "U3", "Rx Ry", "Rz H", "GPI GPI2")
_PAULI_GATES = get_gate_features(
    "cx cy cz h r rx ry rz s sdg swap t tdg x y z rxx ryy rzz pauli_rotation permutation gphase",
    "tk_phasegadget tk_phasedxx tk_twinphasedx tk_v tk_vdg tk_zzmax",
)
"""The intersection of the GateSetPredicates of the Pauli graph passes."""
_make_pauli_graph_step = partial(
    make_pass_step,
    options={"strategy": ("Sets", "Individual", "Pairwise"), **_CX_CONFIG},
    contract=SYNTHESIS_UP_TO_PHASE,
    gates=_PAULI_GATES | get_gate_features("sx sxdg"),
    rejects=MODIFIERS | CLASSICAL | {"mid-measure", "block"},
)

_STEPS = (
    make_pass_step("DecomposeBoxes", removes=BOXES, check_precondition=None, weight=3),
    make_pass_step(
        "DecomposeBoxes-unrestricted",
        component="DecomposeBoxes",
        check_precondition=None,
        max_qubits=4,
        weight=0.5,
    ),
    make_pass_step("DecomposeArbitrarilyControlledGates", max_qubits=7, **UNBOXED),
    make_pass_step("CnXPairwiseDecomposition", max_qubits=7, **UNBOXED),
    make_pass_step("DecomposeMultiQubitsCX", removes=frozenset({"wide-gate"}), **UNBOXED),
    make_pass_step("DecomposeSingleQubitsTK1"),
    make_pass_step(
        "DecomposeClassicalExp",
        requires=_EXPRESSION,
        check_precondition=checks.check_bitwise_operators,
        expected_errors=(NOT_BITWISE,),
    ),
    make_pass_step("NormaliseTK2", requires=_TK2),
    make_pass_step(
        "DecomposeTK2",
        options={**_SWAPS, "native": ("", "CX", "ZZMax", "ZZPhase")},
        # It chooses a decomposition by fidelity, in which an angle's error is squared.
        contract=contracts.make_pytket_contract(Preserves.PHASE, per_gate_tolerance=2e-5),
        requires=_TK2,
        check_precondition=checks.check_tk2,
        prepare={"NormaliseTK2": {}},
    ),
    _make_rare_step("DecomposeSwapsToCircuit", requires=get_gate_features("swap")),
    _make_rare_step("RxFromSX", requires=get_gate_features("sx")),
    _make_rare_step("ZZPhaseToRz", requires=get_gate_features("rzz")),
    make_transform_step("Transform.DecomposeCCX", requires=get_gate_features("ccx")),
    make_transform_step(
        "Transform.DecomposeControlledRys", requires=frozenset({"gate:ry", "control"}), max_qubits=7
    ),
    make_transform_step("Transform.DecomposeBRIDGE", requires=get_gate_features("tk_bridge")),
    make_transform_step("Transform.DecomposeNPhasedX", requires=get_gate_features("tk_nphasedx")),
    make_transform_step("Transform.RebaseToCliffordSingles", options={"to_cx": DEFAULT_TRUE}),
    make_pass_step("RemoveRedundancies", weight=2),
    make_pass_step("CommuteThroughMultis", weight=2),
    make_pass_step("SquashTK1", contract=SYNTHESIS),
    make_pass_step("SquashRzPhasedX", contract=SYNTHESIS),
    make_pass_step("AutoSquash", options={"singles": _SINGLE_QUBIT_BASES}, contract=SYNTHESIS),
    _make_rare_step("SquashCustom", contract=SYNTHESIS, depends_on=("AutoSquash",)),
    make_pass_step(
        "EulerAngleReduction",
        options={"axes": ("xz", "zx", "xy", "yx", "yz", "zy"), "strict": DEFAULT_FALSE},
        contract=SYNTHESIS,
    ),
    _make_rare_step(
        "RoundAngles",
        options={"digits": (20, 31), "only_zeros": DEFAULT_FALSE},
        contract=lambda _, options: Contract(per_gate_tolerance=1e-9 + 30 / 2 ** options["digits"]),
    ),
    make_pass_step("DelayMeasures", requires=frozenset({"mid-measure"})),
    _make_rare_step("RemoveBarriers", requires=BARRIER),
    _make_rare_step("RemovePhaseOps", contract=contracts.UP_TO_PHASE, requires=get_gate_features("gphase")),
    _make_rare_step("RemoveImplicitQubitPermutation", requires=WIRE_SWAPS),
    make_pass_step("CombineCondPass", requires=frozenset({"if"})),
    _make_rare_step("scratch_reg_resize_pass", requires=_EXPRESSION),
    _make_rare_step("FlattenRelabelRegistersPass", check_precondition=checks.check_idle_qubits),
    _make_context_step("RemoveDiscarded", contract=contracts.DISTRIBUTION, requires=_MEASURE),
    _make_context_step(
        "SimplifyMeasured", contract=make_classical_contract(Preserves.DISTRIBUTION), requires=_MEASURE
    ),
    _make_context_step(
        "SimplifyInitial",
        options={"classical": DEFAULT_FALSE},
        contract=make_classical_contract(Preserves.STATE, requires_zero_state=True),
    ),
    _make_context_step(
        "ContextSimp",
        options={"classical": DEFAULT_FALSE},
        contract=make_classical_contract(Preserves.DISTRIBUTION, requires_zero_state=True),
        requires=_MEASURE,
        depends_on=("RemoveDiscarded", "SimplifyMeasured", "SimplifyInitial"),
        weight=0.5,
    ),
    make_pass_step("CliffordPushThroughMeasures", contract=contracts.DISTRIBUTION, requires=_MEASURE),
    _make_gate_optimizer("SynthesiseTket"),
    _make_gate_optimizer("SynthesiseTK"),
    _make_gate_optimizer("KAKDecomposition", options={"target": _TARGETS, **_SWAPS}),
    _make_gate_optimizer("CliffordSimp", options={**_SWAPS, "target": _TARGETS}),
    _make_gate_optimizer("CliffordResynthesis", options=_SWAPS, contract=SYNTHESIS_UP_TO_PHASE),
    _make_optimizer(
        "ThreeQubitSquash",
        options=_SWAPS,
        gates=get_gate_features("id h x y z s sdg t tdg sx sxdg p r rx ry rz u u1 u2 u3 cx reset permutation")
        | get_gate_features("tk_v tk_vdg tk_tk1 tk_gpi tk_gpi2 tk_collapse gphase"),
        rejects=BOXES | MODIFIERS,
        depends_on=("CliffordSimp",),
    ),
    _make_gate_optimizer(
        "PeepholeOptimise2Q",
        options=_SWAPS,
        depends_on=("SynthesiseTket", "KAKDecomposition", "CliffordSimp"),
    ),
    _make_gate_optimizer(
        "FullPeepholeOptimise",
        options={**_SWAPS, "target": _TARGETS},
        depends_on=("SynthesiseTket", "SynthesiseTK", "KAKDecomposition", "CliffordSimp", "ThreeQubitSquash"),
        max_qubits=8,
        weight=2,
    ),
    _make_gate_optimizer("OptimisePhaseGadgets", options=_CX_CONFIG, rejects=BOXES | CLASSICAL),
    _make_gate_optimizer("ComposePhasePolyBoxes", options={"min_size": (0, 1, 2)}, rejects=BOXES | CLASSICAL),
    _make_optimizer(
        "ZXGraphlikeOptimisation",
        options={"swaps": DEFAULT_TRUE},
        contract=SYNTHESIS_UP_TO_PHASE,
        gates=get_gate_features("cx cz h rx rz swap x z id permutation gphase"),
        rejects=NOT_UNITARY | MODIFIERS | {"block"},
    ),
    _make_pauli_graph_step("PauliExponentials", relation="optimization"),
    _make_pauli_graph_step("PauliSimp", relation="optimization", depends_on=("PauliExponentials",)),
    _make_pauli_graph_step("PauliSquash", depends_on=("PauliSimp", "FullPeepholeOptimise"), weight=0.5),
    _make_pauli_graph_step(
        "GuidedPauliSimp",
        requires=frozenset({"block"}),
        rejects=MODIFIERS | CLASSICAL | {"nested", "mid-measure", "inner-measure"},
        depends_on=("PauliSimp",),
    ),
    _make_optimizer(
        "GreedyPauliSimp",
        options={"tie_break": (0, 1, 2), "zzphase": DEFAULT_FALSE, "lookahead": (500, 1)},
        contract=SYNTHESIS_UP_TO_PHASE,
        gates=_PAULI_GATES | get_gate_features("reset tk_tk1"),
        rejects=MODIFIERS | {"block", "style:boxed"},
        max_qubits=8,
        weight=2,
    ),
    make_transform_step(
        "Transform.OptimisePauliGadgets",
        options=_CX_CONFIG,
        contract=SYNTHESIS_UP_TO_PHASE,
        prepare=UNBOXED["prepare"],
        # It raises "Cannot perform pairwise Pauli gadget optimisation using" any other operation.
        rejects=BOXES | CLASSICAL | BARRIER | {"mid-measure", "channel"},
    ),
)

_BOX_PASSES = (
    *("CnXPairwiseDecomposition", "DecomposeMultiQubitsCX", "RemoveDiscarded", "SimplifyMeasured"),
    *("SimplifyInitial", "KAKDecomposition", "CliffordSimp", "CliffordResynthesis"),
)
"""The `UNBOXED` passes that also get intact boxes, which their preconditions allow. The others rebase every
operation, and raise "Can only build replacement circuits for basic gates" by design."""


def _make_box_variant(step: Transform) -> Transform:
    return replace(
        step,
        name=f"{step.name}-on-boxes",
        component=step.name,
        prepare={},
        rejects=frozenset(),
        requires=step.requires | {"block"},
        removes=frozenset(),
        depends_on=(step.name,),
        weight=0.2,
    )


STEPS = (*_STEPS, *(_make_box_variant(step) for step in _STEPS if step.name in _BOX_PASSES))

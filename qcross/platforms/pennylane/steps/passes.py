"""The transforms that optimize a tape or move its measurements, and `qml.compile`."""

from functools import partial
from typing import Unpack

from qcross.platforms import Transform
from qcross.platforms.pennylane import contracts, expected_errors
from qcross.platforms.pennylane.contracts import UP_TO_PHASE
from qcross.platforms.pennylane.features import MID_CIRCUIT, NO_MATRIX, NON_UNITARY
from qcross.platforms.pennylane.steps.preconditions import check_decomposed_size, check_deferrable
from qcross.platforms.step_builders import DEFAULT_FALSE, TransformFields, make_constant_arguments
from qcross.program.editing import measure_all
from qcross.program.features import get_gate_features

VALUES_ATTACHED = {
    "Every measurement value refers to a measurement of the tape.": "passes.has_attached_measurement_values"
}
"""A postcondition of the steps that move wires, since a device finds a result by its measurement's wire."""
_FLAG_KEYWORDS: dict[str, tuple[str, object]] = {
    "once": ("recursive", False),
    "left": ("direction", "left"),
    "some": ("include_gates", ["RX", "CRZ", "Rot"]),
    "exclude": ("exclude_gates", ["RZ", "Hadamard"]),
    "rotations": ("basis_set", ["CNOT", "RX", "RY", "RZ", "GlobalPhase"]),
    "twice": ("num_passes", 2),
}
"""The keyword argument that each Boolean option passes to its transform."""
_RARELY_TRUE = (False, False, True)
_MAX_SIZE = 20
"""The maximum `program.size` for pattern matching, which takes seconds on larger programs."""


def make_pass_step(name: str, required_gate: str = "", **fields: Unpack[TransformFields]) -> Transform:
    keys = fields.get("options", {})
    defaults: TransformFields = {
        "call": "passes.apply_transform",
        "arguments": {"keywords": lambda _, values: dict(_FLAG_KEYWORDS[key] for key in keys if values[key])},
        "relation": "single-pass",
        "contract": contracts.EXACT,
        "requires": get_gate_features(required_gate),
    }
    return Transform(name, **defaults | fields)


_make_matching_step = partial(
    make_pass_step,
    call="passes.match_pattern",
    component="pattern_matching_optimization",
    build_options={"labels": "range"},
    contract=contracts.MATCHED,
    gates=get_gate_features("x y z h s sdg t tdg rx ry rz cx cy cz cs swap ccx ccz c3x rccx rc3x"),
    rejects=NON_UNITARY | {"block", "power"},
    max_qubits=5,
    check_precondition=lambda program, _: (
        "program size exceeds the pattern matching limit" if program.size > _MAX_SIZE else None
    ),
    depends_on=("is_commuting",),
    expected_errors=expected_errors.PATTERN_TOO_WIDE,
    weight=0.2,
)
_make_optimization_step = partial(
    make_pass_step, relation="optimization", check_precondition=check_decomposed_size
)
_COMPILE_PASSES = (
    make_pass_step("cancel_inverses", options={"once": DEFAULT_FALSE}, weight=2),
    make_pass_step("commute_controlled", options={"left": DEFAULT_FALSE}, weight=2),
    make_pass_step("merge_rotations", options={"some": _RARELY_TRUE}, contract=UP_TO_PHASE, weight=2),
    make_pass_step("remove_barrier", "barrier", weight=0.2),
)

STEPS = (
    *_COMPILE_PASSES,
    make_pass_step("single_qubit_fusion", options={"exclude": _RARELY_TRUE}, contract=UP_TO_PHASE, weight=2),
    make_pass_step("unitary_to_rot", "unitary", contract=UP_TO_PHASE, depends_on=("decomposition",)),
    make_pass_step("undo_swaps", "swap", contract=contracts.RELABELED, postconditions=VALUES_ATTACHED),
    make_pass_step("combine_global_phases", "gphase", weight=0.5),
    make_pass_step(
        "merge_amplitude_embedding", requires=frozenset({"gate:prepare", "style:embedding"}), weight=0.3
    ),
    make_pass_step("convert_to_numpy_parameters", weight=0.3),
    _make_matching_step(
        "pattern_matching_optimization",
        options={"pattern": ("phases", "cnots", "swap", "cz", "flips")},
        weight=1,
    ),
    _make_matching_step(
        "pattern_matching_optimization-on-any-wires",
        arguments=make_constant_arguments(pattern="phases", is_ordered=False),
        build_options={},
        gates=get_gate_features("h s z cx"),
        depends_on=("pattern_matching_optimization",),
    ),
    *(
        _make_matching_step(name, call="passes.match_gate", arguments=make_constant_arguments(transform=name))
        for name in ("match_controlled_iX_gate", "match_relative_phase_toffoli")
    ),
    make_pass_step(
        "defer_measurements",
        call="passes.defer_measurements",
        outputs=("circuit", "wires"),
        contract=contracts.DEFERRED,
        requires=frozenset({"mid-measure"}),
        check_precondition=partial(check_deferrable, max_qubits=10),
        removes=MID_CIRCUIT,
    ),
    _make_optimization_step(
        "simplify",
        call="passes.simplify_tape",
        component="qml.simplify",
        contract=contracts.SIMPLIFIED,
        rejects=NO_MATRIX,
        depends_on=("adjoint", "pow"),
        weight=2,
    ),
    _make_optimization_step(
        "compile",
        options={"rotations": DEFAULT_FALSE, "twice": DEFAULT_FALSE},
        contract=UP_TO_PHASE,
        depends_on=tuple(step.name for step in _COMPILE_PASSES),
        weight=2,
    ),
    Transform(
        "measure_all",
        call="passes.measure_all",
        component="qml.sample",
        get_expected_program=lambda program, _: measure_all(program, "all"),
    ),
)

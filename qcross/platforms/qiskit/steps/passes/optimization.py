"""Passes that remove, merge and regroup operations."""

import re
from functools import partial

from qcross.platforms import Contract, Options
from qcross.platforms.qiskit import contracts, expected_errors, features
from qcross.platforms.qiskit.steps import compilers
from qcross.platforms.qiskit.steps.expected_programs import remove_final_measurements
from qcross.platforms.qiskit.steps.passes.builder import make_pass
from qcross.platforms.qiskit.steps.preconditions import check_pauli_products, require_any_feature
from qcross.platforms.step_builders import DEFAULT_FALSE, DEFAULT_TRUE, Choices
from qcross.program import Program
from qcross.program.features import get_gate_features
from qcross.reference import Preserves

_DISTRIBUTION_CONTRACT = contracts.make_structural_contract(preserves=Preserves.DISTRIBUTION)
_HOARE_CONTRACT = contracts.make_gate_contract(
    preserves=Preserves.STATE, requires_zero_state=True, per_gate_tolerance=contracts.MATRIX_EQUALITY
)
_EULER_GATE_SETS = "u, u1 u2 u3, rz sx x, rz sx, p sx, u1 rx, rz ry, rz rx, rx ry, r"
_EULER_BASES = (None, *compilers.split_bases(_EULER_GATE_SETS))
_COLLECT_KEYWORDS: Choices = {
    "do_commutative_analysis": DEFAULT_FALSE,
    "split_blocks": DEFAULT_TRUE,
    "min_block_size": (2, 1),
    "split_layers": DEFAULT_FALSE,
    "collect_from_back": DEFAULT_FALSE,
    "max_block_width": (None, None, 2, 3),
}
_COLLECT_ALL_KEYWORDS = {"min_block_size": 1, "split_layers": True}
_COLLECTOR_CLASSES = ("Collect2qBlocks", "Collect1qRuns", "CollectMultiQBlocks")
_COLLECTORS = (*(f"{name}()" for name in _COLLECTOR_CLASSES), "CollectMultiQBlocks(max_block_size=3)")
_TEMPLATES = tuple(
    f"[{', '.join(f'library.{family}_{number}()' for number in numbers.split())}]"
    for family, numbers in (
        ("template_nct", "2a_1 2a_2 2a_3"),
        ("template_nct", "4a_1 4b_1 5a_3"),
        ("clifford", "2_1 2_3 3_1 4_1"),
        ("clifford", "4_2 4_3 4_4 6_4"),
    )
)


def _get_commutation_contract(preserves: Preserves, program: Program, options: Options) -> Contract:
    """Allow only for the approximate comparisons that `options` enable."""
    tolerance = (
        contracts.NEGLIGIBLE_ANGLE if options.get("do_commutative_analysis", True) else contracts.ROUNDING
    )
    tolerance = contracts.MATRIX_EQUALITY if options.get("matrix_based") else tolerance
    return contracts.make_gate_contract(preserves=preserves, per_gate_tolerance=tolerance)(program, options)


STEPS = (
    make_pass("BarrierBeforeFinalMeasurements", requires=features.MEASURE),
    make_pass("MergeAdjacentBarriers", requires=get_gate_features("barrier")),
    make_pass("RemoveBarriers", requires=get_gate_features("barrier"), weight=0.3),
    make_pass("FilterOpNodes", "filter_identities", requires=get_gate_features("id"), weight=0.3),
    make_pass("ContractIdleWiresInControlFlow", since="2.0"),
    make_pass(
        "UnrollForLoops",
        contract=contracts.DEFAULT_CONTRACT,
        keywords={"max_target_depth": (-1, -1, 3)},
        requires=frozenset({"for"}),
    ),
    # Only a sampler can detect a jump outside any loop, so the program must have a measurement.
    make_pass(
        "UnrollForLoops-with-jumps",
        contract=contracts.DEFAULT_CONTRACT,
        requires=frozenset({"for", "jump", "measure"}),
    ),
    make_pass(
        "CommutativeCancellation",
        keywords={"basis_gates": (None, ["rz", "sx", "x", "cx"], ["p", "rx", "cx"], ["u1", "cz"])},
        contract=contracts.NEGLIGIBLE_ANGLE_CONTRACT,
        weight=2,
    ),
    make_pass(
        "CommutativeInverseCancellation",
        keywords={"matrix_based": DEFAULT_FALSE, "max_qubits": (4, 2)},
        contract=partial(_get_commutation_contract, Preserves.PHASE),
    ),
    make_pass(
        "CommutativeOptimization",
        keywords={"matrix_max_num_qubits": (0, 2, 4)},
        contract=contracts.NEGLIGIBLE_ANGLE_CONTRACT,
        since="2.3",
        weight=2,
    ),
    make_pass("InverseCancellation", since="2.2"),
    make_pass("InverseCancellation-of-pairs", "cancel_inverse_pairs"),
    make_pass("RemoveIdentityEquivalent", contract=contracts.NEGLIGIBLE_ANGLE_CONTRACT, since="1.3"),
    make_pass("Optimize1qGates", keywords={"basis": (None, ["u"], ["p", "u"], ["u1", "u3"])}),
    make_pass("Optimize1qGatesDecomposition", keywords={"basis": _EULER_BASES}),
    make_pass(
        "Optimize1qGatesSimpleCommutation",
        keywords={"basis": _EULER_BASES, "run_to_completion": DEFAULT_FALSE},
    ),
    make_pass(
        "OptimizeAnnotated",
        contract=contracts.DEFAULT_CONTRACT,
        keywords={"do_conjugate_reduction": DEFAULT_TRUE},
        requires=features.get_style_features("annotated"),
    ),
    make_pass(
        "OptimizeAnnotated-of-stacks",
        contract=contracts.DEFAULT_CONTRACT,
        requires=features.get_style_features("annotated layered") | {"stacked-modifiers"},
        weight=0.5,
    ),
    make_pass(
        "OptimizeAnnotated-in-definitions",
        "run_basis_pass",
        options={"basis": compilers.UNIVERSAL_BASES[:1]},
        requires=features.get_style_features("annotated") | {"block"},
        rejects=features.NO_BASIS,
        expected_errors=(expected_errors.NO_DEFINITION_ERROR,),
        contract=contracts.DEFAULT_CONTRACT,
    ),
    make_pass(
        "OptimizeCliffordT",
        keywords={"basis_gates": (None, *compilers.CLIFFORD_T_BASES)},
        gates=get_gate_features(compilers.CLIFFORD_T_GATES, "rz barrier reset gphase"),
        features_since={"basis_gates": "2.5"},
        since="2.1",
        weight=2,
    ),
    make_pass(
        "CollectCliffords",
        keywords={**_COLLECT_KEYWORDS, "matrix_based": DEFAULT_FALSE},
        contract=partial(_get_commutation_contract, Preserves.STATE),
        max_qubits=4,  # Recognizing a Clifford by its matrix takes seconds on more qubits.
        features_since={"matrix_based": "1.3", "max_block_width": "2.0"},
    ),
    make_pass(
        "CollectLinearFunctions",
        keywords=_COLLECT_KEYWORDS,
        contract=partial(_get_commutation_contract, Preserves.PHASE),
        features_since={"max_block_width": "2.0"},
    ),
    make_pass(
        "OptimizeCliffords",
        gates=get_gate_features(features.CLIFFORD_GATES, "t barrier"),
        check_precondition=require_any_feature("no clifford block", "style:clifford"),
        prepare={"CollectCliffords": _COLLECT_ALL_KEYWORDS},
    ),
    make_pass(
        "LinearFunctionsToPermutations",
        gates=get_gate_features("cx swap t"),
        check_precondition=require_any_feature("no linear block", "style:linear"),
        prepare={"CollectLinearFunctions": _COLLECT_ALL_KEYWORDS},
    ),
    make_pass(
        "ConsolidateBlocks",
        "consolidate_blocks",
        keywords={"force_consolidate": DEFAULT_FALSE, "basis_gates": (None, *compilers.UNIVERSAL_BASES[:5])},
        options={"collector": _COLLECTORS},
        contract=contracts.NEGLIGIBLE_ANGLE_CONTRACT,
        weight=2,
    ),
    make_pass(
        "Split2QUnitaries",
        keywords={"split_swap": DEFAULT_FALSE},
        check_precondition=require_any_feature("no matrix", "gate:unitary"),
        prepare={"ConsolidateBlocks": {"force_consolidate": True}},
        gates=get_gate_features("h x s t rx rz cx swap iswap unitary barrier reset"),
        contract=contracts.DEFAULT_CONTRACT,
        features_since={"split_swap": "2.0"},
        has_layout=True,
    ),
    make_pass(
        "TwoQubitPeepholeOptimization",
        "optimize_peepholes",
        options={"basis": compilers.UNIVERSAL_BASES},
        contract=contracts.SYNTHESIS_CONTRACT,
        since="2.5",
    ),
    make_pass("ElidePermutations", requires=get_gate_features("swap"), has_layout=True),
    make_pass("ElidePermutations-of-gates", requires=get_gate_features("permutation"), has_layout=True),
    make_pass(
        "HoareOptimizer", keywords={"size": (10, 0, 2)}, contract=_HOARE_CONTRACT, max_qubits=5, weight=2
    ),
    # A separate code path decides whether adjacent operations without their own class cancel.
    make_pass(
        "HoareOptimizer-of-blocks",
        contract=_HOARE_CONTRACT,
        requires=features.MEASURE | {"block", "style:spare-bit"},
        max_qubits=4,
    ),
    make_pass(
        "TemplateOptimization",
        "match_templates",
        arguments={"template_names": lambda _, options: re.findall(r"\.(\w+)", options["templates"])},
        options={"templates": _TEMPLATES},
        gates=get_gate_features("x z h s sdg cx cz swap ccx barrier reset"),
        max_qubits=4,
    ),
    make_pass(
        "LightCone",
        contract=contracts.make_gate_contract(
            preserves=Preserves.DISTRIBUTION, per_gate_tolerance=contracts.NEGLIGIBLE_ANGLE
        ),
        requires=features.MEASURE,
        rejects=frozenset({"store", "variable"}),  # It may remove whatever affects no measurement.
        since="2.3",
    ),
    make_pass(
        "LitinskiTransformation",
        keywords={"use_ppr": (None, True), "insert_barrier": DEFAULT_FALSE},
        gates=get_gate_features(features.CLIFFORD_GATES, "t tdg rz rx ry p pauli_rotation"),
        rejects=features.CLASSICAL | features.MODIFIERS | {"block"},
        check_precondition=check_pauli_products,
        contract=contracts.NEGLIGIBLE_ANGLE_CONTRACT,
        features_since=dict.fromkeys(
            ("use_ppr", "insert_barrier", "measure", *get_gate_features("rx ry p pauli_rotation")), "2.5"
        ),
        since="2.2",
        weight=2,
    ),
    make_pass(
        "OptimizeSwapBeforeMeasure",
        contract=_DISTRIBUTION_CONTRACT,
        requires=features.MEASURE | {"gate:swap"},
    ),
    # One decorator recurses into all control flow, so testing `if` is sufficient.
    make_pass(
        "OptimizeSwapBeforeMeasure-in-branches",
        contract=_DISTRIBUTION_CONTRACT,
        requires=get_gate_features("swap") | {"measure", "if"},
        rejects=features.CONTROL_FLOW - {"if"} | {"rewritten-bit"},
        weight=0.3,
    ),
    make_pass(
        "RemoveDiagonalGatesBeforeMeasure",
        contract=contracts.make_structural_contract(preserves=Preserves.STATE),
        requires=features.MEASURE,
    ),
    make_pass(
        "RemoveFinalReset", contract=_DISTRIBUTION_CONTRACT, requires=features.MEASURE | {"gate:reset"}
    ),
    make_pass(
        "RemoveResetInZeroState",
        contract=contracts.make_structural_contract(requires_zero_state=True),
        requires=get_gate_features("reset"),
    ),
    make_pass("ResetAfterMeasureSimplification", requires=features.MEASURE | {"gate:reset"}),
    make_pass(
        "RemoveFinalMeasurements",
        get_expected_program=remove_final_measurements,
        requires=features.MEASURE,
        rejects=frozenset({"loose-bit"}),
    ),
)

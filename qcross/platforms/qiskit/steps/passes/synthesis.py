"""Passes that rewrite operations in other gates."""

from functools import partial

from bloqs import GATES
from qcross.platforms import Transform
from qcross.platforms.qiskit.contracts import DEFAULT_CONTRACT, NEGLIGIBLE_ANGLE_CONTRACT, make_gate_contract
from qcross.platforms.qiskit.expected_errors import PLUGIN_ERRORS
from qcross.platforms.qiskit.features import (
    ANNOTATIONS,
    CLIFFORD_GATES,
    KRAUS,
    MODIFIERS,
    NO_BASIS,
)
from qcross.platforms.qiskit.steps import compilers
from qcross.platforms.qiskit.steps.passes.builder import make_pass
from qcross.platforms.step_builders import DEFAULT_FALSE, DEFAULT_TRUE, TransformFields
from qcross.program.features import get_gate_features

_STANDARD_GATES = [name for name in GATES if name not in ("rv", "c3x", "c4x")]
"""Qiskit's standard gates, which are in its equivalence library."""
_NARROW_GATES = [name for name in _STANDARD_GATES if GATES[name].num_qubits <= 3]
_COMPOSITE_FEATURES = MODIFIERS | {"block", "pauli-measure"}
_ABSTRACT_FEATURES = ANNOTATIONS | KRAUS | {"style:clifford", "gate:permutation", "pauli-measure"}
"""Operations with no definition, which only HighLevelSynthesis can unroll."""
_MCX_METHODS = (
    "1_clean_b95 1_clean_kg24 1_dirty_kg24 2_clean_kg24 2_dirty_kg24 gray_code n_clean_m15 n_dirty_i15 "
    "n_dirty_m15 noaux_hp24 noaux_sp22 noaux_v24"
)
_SOLOVAY_KITAEV = TransformFields(
    # The pass approximates by design and documents no bound. As called here it stays within 0.1 of a gate,
    # and this tolerance still distinguishes a gate from its negative.
    contract=make_gate_contract(per_gate_tolerance=0.3),
    gates=get_gate_features(compilers.CLIFFORD_T_GATES, "rx ry rz p u"),
    rejects=_COMPOSITE_FEATURES,
    check_precondition=lambda program, _: "over 6 gates" if program.size > 6 else None,
    max_qubits=2,
    weight=0.5,
)
_make_unroller = partial(make_pass, contract=DEFAULT_CONTRACT)


def _make_plugin_pass(
    plugin: str, features: set[str], methods: str, since: str = "", suffix: str = ""
) -> Transform:
    """Return the step that tests the `methods` of `plugin`. With a `suffix`, it accepts any gate."""
    fields = TransformFields(
        arguments={"plugin": lambda *_: plugin},
        options={"method": ("default", *methods.split())},
        keywords={"qubits_initially_zero": DEFAULT_TRUE},
        contract=compilers.get_transpile_contract,
        requires=frozenset(features),
        expected_errors=PLUGIN_ERRORS,
        since=since,
    )
    if not suffix:
        gates = get_gate_features(CLIFFORD_GATES, "t ry reset") | features
        fields |= {"gates": gates, "features_since": {"qubits_initially_zero": "1.3"}, "weight": 0.5}
    return make_pass(f"HighLevelSynthesis-{suffix or plugin}", "run_plugin", **fields)


STEPS = (
    _make_unroller(
        "Decompose", keywords={"apply_synthesis": DEFAULT_FALSE}, features_since={"apply_synthesis": "1.3"}
    ),
    make_pass(
        "BasisTranslator",
        "run_basis_pass",
        options={"basis": compilers.UNIVERSAL_BASES},
        gates=get_gate_features(*_STANDARD_GATES, "gphase barrier delay reset"),
        rejects=_COMPOSITE_FEATURES | NO_BASIS | {"style:phase-gate"},
        postconditions=compilers.IN_BASIS,
    ),
    _make_unroller(
        "UnrollCustomDefinitions",
        "run_basis_pass",
        options={"basis": compilers.UNIVERSAL_BASES[:2]},
        rejects=_ABSTRACT_FEATURES | NO_BASIS,
    ),
    _make_unroller("Unroll3qOrMore", rejects=_ABSTRACT_FEATURES, requires=frozenset({"wide-gate"})),
    _make_unroller(
        "TranslateParameterizedGates",
        # A loop's index is a parameter, and the pass documents QiskitError for what it cannot unroll.
        arguments={
            "keywords": lambda *_: {"supported_gates": ["rz", "rx", "p", "rzz", "sx", "h", "cx", "for_loop"]}
        },
        rejects=ANNOTATIONS,
        requires=frozenset({"symbol"}),
    ),
    make_pass(
        "HighLevelSynthesis",
        "run_basis_pass",
        options={"basis": compilers.UNIVERSAL_BASES[:2]},
        keywords={"qubits_initially_zero": DEFAULT_TRUE},
        contract=compilers.get_transpile_contract,
        rejects=NO_BASIS,
        features_since={"qubits_initially_zero": "1.3"},
        weight=3,
    ),
    _make_plugin_pass("mcx", {"gate:c4x"}, _MCX_METHODS, "1.3"),
    _make_plugin_pass("mcx", {"gate:x", "control", "multi-control"}, _MCX_METHODS, "1.3", "controlled"),
    _make_plugin_pass("permutation", {"gate:permutation"}, "acg basic kms token_swapper"),
    _make_plugin_pass("qft", {"gate:fourier"}, "full line"),
    _make_plugin_pass("clifford", {"style:clifford", "block"}, "ag bm greedy layers lnn"),
    _make_plugin_pass("linear_function", {"style:linear", "gate:cx", "block"}, "kms pmh"),
    _make_plugin_pass("PauliEvolution", {"gate:pauli_rotation"}, "basic mcts rustiq", "1.3"),
    _make_plugin_pass(
        "ModularAdder", {"gate:modular_adder"}, "modular_v17 qft_d00 ripple_c04 ripple_v95", "1.3"
    ),
    _make_unroller(
        "UnitarySynthesis",
        "run_basis_pass",
        options={"basis": compilers.UNIVERSAL_BASES},
        keywords={"pulse_optimize": (None, False)},
        requires=get_gate_features("unitary"),
        weight=2,
    ),
    make_pass(
        "ConvertToPauliRotations",
        gates=get_gate_features(*_NARROW_GATES, "gphase barrier delay reset"),
        rejects=MODIFIERS | {"block", "store", "variable"},
        since="2.4",
    ),
    make_pass("SubstitutePi4Rotations", contract=NEGLIGIBLE_ANGLE_CONTRACT, since="2.3", weight=2),
    make_pass(
        "SynthesizeRZRotations",
        arguments={
            "keywords": lambda _, options: dict.fromkeys(("synthesis_error", "cache_error"), options["error"])
        },
        options={"error": (1e-3, 1e-6)},
        contract=lambda program, options: make_gate_contract(per_gate_tolerance=4 * options["error"])(
            program, options
        ),
        gates=get_gate_features("rz h cx gphase"),
        requires=get_gate_features("rz"),
        max_qubits=3,
        since="2.4",
    ),
    make_pass(
        "SolovayKitaev",
        **_SOLOVAY_KITAEV | {"arguments": {"keywords": lambda *_: {"recursion_degree": 2}}, "since": "2.1"},
    ),
    # Earlier releases take six seconds to build their default table.
    make_pass("SolovayKitaev-with-table", "approximate_from_table", **_SOLOVAY_KITAEV | {"until": "2.1"}),
)

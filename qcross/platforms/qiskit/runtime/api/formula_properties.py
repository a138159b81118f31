"""The documented formula of each library class and synthesis function that has one."""

import re

from qcross.platforms.qiskit.runtime.api import formula_checks as formulas
from qcross.platforms.qiskit.runtime.api import matrix_checks as matrices
from qcross.platforms.qiskit.runtime.api.operands import substitute_arguments
from qcross.runtime.api.builder import ScriptBuilder, format_call
from qcross.runtime.api.inventory import Entry
from qcross.runtime.api.surface import CheckCall, CheckFunction, Property

_ROTATIONS = "num_state_qubits, basis"
_FORMULAS: dict[str, tuple[CheckFunction, str]] = {
    "HalfAdderGate": (formulas.check_adder, "num_state_qubits, 'half'"),
    "FullAdderGate": (formulas.check_adder, "num_state_qubits, 'full'"),
    "ModularAdderGate": (formulas.check_adder, "num_state_qubits, 'fixed'"),
    "adder_ripple_r25": (formulas.check_adder, "num_qubits, 'half'"),
    "adder_modular_v17": (formulas.check_adder, "num_qubits, 'fixed'"),
    r".*(Carry|QFT)Adder|adder_\w+_(c04|d00|v95)": (formulas.check_adder, "num_state_qubits, kind"),
    "(?i).*multiplier.*": (formulas.check_multiplier, "num_state_qubits, num_result_qubits"),
    "IntegerComparator.*|synth_integer_comparator.*": (
        formulas.check_comparator,
        "num_state_qubits, value, geq",
    ),
    "Weighted(SumGate|Adder)": (formulas.check_weighted_sum, "num_state_qubits, weights"),
    "synth_weighted_sum_carry": (
        formulas.check_weighted_sum,
        "weighted_sum.num_state_qubits, weighted_sum.params",
    ),
    "QuadraticForm.*": (formulas.check_quadratic_form, "quadratic, linear, offset"),
    "AndGate|AND": (formulas.check_logic, "num_variable_qubits, flags, all"),
    "OrGate|OR": (formulas.check_logic, "num_variable_qubits, flags, any"),
    "BitwiseXorGate|XOR": (formulas.check_truth_table, "None, lambda x: x ^ amount"),
    "(Phase|BitFlip)Oracle.*": (formulas.check_oracle, "expression, var_order"),
    "synth_mcx_._clean.*": (formulas.check_controlled_x, "num_ctrl_qubits, True"),
    "synth_mcx_.*": (formulas.check_controlled_x, "num_ctrl_qubits, False"),
    "synth_c3x": (formulas.check_controlled_x, "3, False"),
    "synth_c4x": (formulas.check_controlled_x, "4, False"),
    "MCXVChain": (formulas.check_controlled_x, "num_ctrl_qubits, not dirty_ancillas, ctrl_state"),
    "MCX(Gate|GrayCode|Recursive)": (formulas.check_controlled_x, "num_ctrl_qubits, True, ctrl_state"),
    "LinearPauliRotations.*": (formulas.check_rotations, f"{_ROTATIONS}, lambda x: slope * x + offset"),
    "PolynomialPauliRotations.*": (
        formulas.check_rotations,
        f"{_ROTATIONS}, lambda x: np.polyval((coeffs or [0, 1])[::-1], x)",
    ),
    "PiecewiseLinear.*": (formulas.check_piecewise_linear, f"{_ROTATIONS}, breakpoints, slopes, offsets"),
    "PiecewisePolynomial.*": (formulas.check_piecewise_polynomial, f"{_ROTATIONS}, breakpoints, coeffs"),
    "PiecewiseChebyshev.*": (formulas.check_chebyshev, "num_state_qubits, f_x, breakpoints"),
    "LinearAmplitude.*": (
        formulas.check_amplitude_function,
        "num_state_qubits, slope, offset, domain, image, rescaling_factor, breakpoints",
    ),
    "ExactReciprocal.*": (formulas.check_reciprocal, "num_state_qubits, scaling, neg_vals"),
    "StatePreparation": (matrices.check_state, "params, num_qubits, inverse"),
    "Initialize": (matrices.check_state, "params, num_qubits"),
    "UniformSuperpositionGate": (
        matrices.check_state,
        "1.0 * (np.arange(2**num_qubits) < num_superpos_states)",
    ),
    "GraphState.*": (matrices.check_graph_state, "adjacency_matrix"),
    "Isometry": (matrices.check_matrix, "isometry, 1e-3"),
    "UnitaryGate": (matrices.check_matrix, "data"),
    "Diagonal(Gate)?": (matrices.check_matrix, "np.diag(diag)"),
    "UCGate": (matrices.check_multiplexer, "gate_list, up_to_diagonal"),
    "UCPauliRotGate": (matrices.check_multiplexed_rotation, "angle_list, rot_axis"),
    **{f"UCR{axis}Gate": (matrices.check_multiplexed_rotation, f"angle_list, '{axis}'") for axis in "XYZ"},
    "HamiltonianGate": (matrices.check_exponential, "data, time"),
    "PauliProductRotationGate": (matrices.check_exponential, "pauli, angle / 2"),
    "PauliGate": (matrices.check_matrix, "Pauli(label)"),
    "GMS|MSGate": (matrices.check_ising, "num_qubits, theta"),
    "GR": (matrices.check_global_rotation, "num_qubits, theta, [np.cos(phi), np.sin(phi), 0]"),
    "GRX": (matrices.check_global_rotation, "num_qubits, theta, [1, 0, 0]"),
    "GRY": (matrices.check_global_rotation, "num_qubits, theta, [0, 1, 0]"),
    "GRZ": (matrices.check_global_rotation, "num_qubits, phi, [0, 0, 1]"),
    "RVGate": (matrices.check_global_rotation, "1, 1, [v_x, v_y, v_z]"),
    "MCMT|MCMTVChain": (matrices.check_multi_target, "gate, num_ctrl_qubits, num_target_qubits"),
    "MCMTGate|synth_mcmt_vchain": (
        matrices.check_multi_target,
        "gate, num_ctrl_qubits, num_target_qubits, ctrl_state",
    ),
    "synth_mcmt_xgate": (
        matrices.check_multi_target,
        "XGate(), num_ctrl_qubits, num_target_qubits, ctrl_state",
    ),
    "MC(Phase|U1)Gate": (matrices.check_multi_target, "PhaseGate(lam), num_ctrl_qubits, 1, ctrl_state"),
    "synth_mcp_.*": (matrices.check_multi_target, "PhaseGate(phase), num_ctrl_qubits, 1"),
    "QFTGate": (matrices.check_fourier, "num_qubits"),
    "QFT|synth_qft_full": (matrices.check_fourier, "num_qubits, do_swaps, inverse, approximation_degree"),
    "synth_qft_line": (matrices.check_fourier, "num_qubits, do_swaps, False, approximation_degree"),
    "InnerProduct.*": (matrices.check_diagonal, "2 * num_qubits, lambda x: x[:num_qubits] @ x[num_qubits:]"),
    "IQP|iqp": (
        matrices.check_diagonal,
        "len(interactions), lambda x: x @ (np.array(interactions) / 4) @ x, True",
    ),
    "HiddenLinearFunction|hidden_linear_function": (
        matrices.check_diagonal,
        "len(adjacency_matrix), lambda x: x @ np.array(adjacency_matrix) @ x / 2, True",
    ),
    "GroverOperator|grover_operator": (
        matrices.check_grover,
        "oracle, state_preparation, zero_reflection, reflection_qubits",
    ),
    "PhaseEstimation|phase_estimation": (matrices.check_phase_estimation, "num_evaluation_qubits, unitary"),
    "UnitaryOverlap|unitary_overlap": (matrices.check_overlap, "unitary1, unitary2"),
    "LinearFunction": (matrices.check_linear, "linear"),
    "synth_permutation_reverse_lnn_kms": (matrices.check_linear, "np.eye(num_qubits)[::-1]"),
    "Permutation(Gate)?|synth_permutation_.*": (matrices.check_linear, "np.eye(len(pattern))[pattern]"),
    "synth_cnot_count_full_pmh": (matrices.check_linear, "state"),
    "synth_cnot_depth_line_kms": (matrices.check_linear, "mat"),
    "synth_cz_depth_line_mr": (
        matrices.check_linear,
        "np.eye(len(mat))[::-1], lambda x: np.pi * x @ np.triu(mat, 1) @ x",
    ),
    "synth_cx_cz_depth_line_my": (
        matrices.check_linear,
        "mat_x, lambda x: np.pi * x @ np.triu(mat_z, 1) @ x",
    ),
    "graysynth|synth_cnot_phase_aam": (matrices.check_parity_network, "cnots, angles"),
    "synth_clifford_(depth_lnn|layers)": (matrices.check_clifford, "cliff"),
    "synth_clifford_.*": (matrices.check_clifford, "clifford"),
    "synth_cnotdihedral_.*": (matrices.check_matrix, "elem, up_to_phase=True"),
    "synth_stabilizer_.*": (matrices.check_stabilizers, "stab.clifford.to_labels(mode='S')"),
    "synth_circuit_from_stabilizers": (matrices.check_stabilizers, "stabilizers, invert"),
    "synth_pauli_network_.*": (matrices.check_pauli_network, "num_qubits, pauli_network, upto_phase"),
    "gridsynth_rz": (matrices.check_matrix, "RZGate(angle), 2 * epsilon"),
    "gridsynth_unitary": (matrices.check_matrix, "matrix, 6 * epsilon"),
    "qs_decomposition": (matrices.check_matrix, "mat, 1e-3"),
    r"(template_nct|clifford|rzx)_\w+": (matrices.check_identity, ""),
}
"""By pattern of the short name: the check, and its arguments in terms of the entry's parameters."""

_INEXACT_OPTIONS = dict.fromkeys(
    ("relative_phase", "action_only", "upto_clifford", "preserve_order", "little_endian")
)
"""With another value than the default, these change the formula in a way that is not fully documented."""


def _find_formula(entry: Entry) -> tuple[CheckFunction, str] | None:
    return next((row for pattern, row in _FORMULAS.items() if re.fullmatch(pattern, entry.short_name)), None)


def _generate_formula_check(builder: ScriptBuilder) -> CheckCall:
    entry, formula = builder.entry, _find_formula(builder.entry)
    assert formula is not None
    arguments = builder.generate_arguments(entry, **_INEXACT_OPTIONS)
    build = builder.assign("build", f"lambda: {format_call(entry.name, entry, arguments)}")
    return CheckCall(
        formula[0],
        [repr(entry.short_name), build, *filter(None, [substitute_arguments(formula[1], entry, arguments)])],
    )


PROPERTIES = (
    Property(
        "formula",
        "The API reference of the class or function gives the formula of the operation that it builds.",
        ("gate", "instruction", "template", "synthesis"),
        _generate_formula_check,
        _find_formula,
        weight=2.5,
    ),
    Property(
        "identity template",
        "`qiskit.circuit.library.templates` holds circuits that compute the identity.",
        ("identity template",),
        _generate_formula_check,
        _find_formula,
        weight=0.1,
    ),
)

"""The repositories of Qiskit, Aer and the OpenQASM 3 importer, with their policies and test conventions."""

import re

from qcross.platforms import Project
from qcross.platforms.suite_conventions import ArrayComparison, SuiteConventions, emit_numpy_assertion

_MAX_PHASE_FREE_TOLERANCE = 1e-6
"""`matrix_equal` takes the phase from the first entry above the tolerance, which is unreliable for approximations."""
_MATRIX_EQUAL_IMPORT = "from qiskit.quantum_info.operators.predicates import matrix_equal"


def _emit_array_assertion(comparison: ArrayComparison) -> str | None:
    is_operator = re.fullmatch(r"Operator\b.*\)\.data", comparison.actual_source)
    if is_operator and comparison.fits_default_tolerance:
        actual, expected = f"Operator({comparison.actual})", f"Operator({comparison.expected})"
        call = f"assertTrue({actual}.equiv({expected}))"
        call = call if comparison.ignores_phase else f"assertEqual({actual}, {expected})"
        return f"from qiskit.quantum_info import Operator\nself.{call}"
    if comparison.ignores_phase and comparison.tolerance <= _MAX_PHASE_FREE_TOLERANCE:
        return f"{_MATRIX_EQUAL_IMPORT}\nself.assertTrue(matrix_equal({comparison.arguments}, ignore_phase=True))"
    return emit_numpy_assertion(comparison)


_TEST_MODULES = {
    r"passes/\S*/(collect_and_collapse|collect_cliffords|optimize_cliffords)\.py": "transpiler/test_clifford_passes",
    r"passes/\S*/collect_linear_functions\.py": "transpiler/test_linear_functions_passes",
    r"passes/\S*/collect_multiqubit_blocks\.py": "transpiler/test_collect_multiq_blocks",
    r"passes/\S*/remove_identity_equiv\.py": "transpiler/test_remove_identity_equivalent",
    r"passes/\S*/hls_plugins\.py": "transpiler/test_high_level_synthesis",
    r"passes/\S*/template_\S*\.py": "transpiler/test_template_matching",
    r"passes/\S*/solovay_kitaev_synthesis\.py": "transpiler/test_solovay_kitaev",
    r"passes/\S*/context_aware_dynamical_decoupling\.py": "transpiler/test_context_aware_dd",
    r"passes/\S*/reschedule\.py": "transpiler/test_constrained_reschedule",
    r"passes/scheduling/(?!\S*/dynamical_decoupling)": "transpiler/test_scheduling_padding_pass",
    r"passes/\S*/(?P<name>\w+)\.py": r"transpiler/test_\g<name>",
    r"^qiskit/qasm(?P<version>[23])/export": r"qasm\g<version>/test_export",
    r"^qiskit/qasm2/| qasm2\.loads": "qasm2/test_structure",
    r" qasm(?P<version>[23])\.dumps": r"qasm\g<version>/test_export",
    r"^qiskit/qasm3/| qasm3\.": "qasm3/test_import",
    r"^qiskit/qpy/| (qpy|QPY)": "circuit/test_circuit_load_from_qpy",
    r"^qiskit/quantum_info/operators/dihedral/": "quantum_info/operators/test_dihedral",
    r"^qiskit/quantum_info/operators/symplectic/clifford": "quantum_info/operators/symplectic/test_clifford",
    r"^qiskit/(?P<directory>quantum_info/\S+|primitives|converters|dagcircuit)/(?P<name>\w+)\.py": (
        r"\g<directory>/test_\g<name>"
    ),
    r"^qiskit/synthesis/\S*xx_decompose/": "synthesis/xx_decompose/test_decomposer",
    r"^qiskit/synthesis/arithmetic/adders/|/library/arithmetic/adders/": "circuit/library/test_adders",
    r"^qiskit/synthesis/evolution/|/library/pauli_evolution": "circuit/library/test_evolution_gate",
    r"^qiskit/synthesis/": "synthesis/test_synthesis",
    r"/library/arithmetic/\w*pauli_rotations": "circuit/library/test_functional_pauli_rotations",
    r"/generalized_gates/(?P<name>isometry|uc|unitary)\.py": r"circuit/test_\g<name>",
    r"/generalized_gates/(uc_pauli_rot|ucr[xyz])\.py": "circuit/test_ucx_y_z",
    r"^qiskit/circuit/commutation_checker": "circuit/test_commutation_checker",
    r"^qiskit/circuit/tools/": "circuit/test_tools",
    r"/library/standard_gates/": "circuit/test_gate_definitions",
    r"^qiskit/circuit/library/(\w+/)*(?P<name>\w+)\.py": r"circuit/library/test_\g<name>",
    r"^qiskit/circuit/controlflow/": "circuit/test_control_flow",
    r"^qiskit/circuit/(_add_control|controlledgate)": "circuit/test_controlled_gate",
    r"^qiskit/circuit/annotated_operation": "circuit/test_annotated_operation",
    r"^qiskit/circuit/(instruction|gate)\.py": "circuit/test_instructions",
    r"^qiskit/circuit/": "circuit/test_circuit_operations",
    r"^qiskit/(transpiler|compiler)/| transpile": "compiler/test_transpiler",
}
_QISKIT_TESTS = SuiteConventions(
    path_rules=[(pattern, f"test/python/{module}.py") for pattern, module in _TEST_MODULES.items()],
    base_class="test.QiskitTestCase",
    emit_array_assertion=_emit_array_assertion,
    counts_assertion="assertDictAlmostEqual",
)
_AER_TEST_MODULES = {
    "blocking_enable": "backends/aer_simulator/test_chunk",
    "shot_branching": "backends/aer_simulator/test_shot_branching",
    "parameter_binds": "backends/test_parameterized_circuit",
    "AerStatevector": "states/test_aer_statevector",
    "AerDensityMatrix": "states/test_aer_densitymatrix",
    "SamplerV2": "primitives/test_sampler_v2",
    "EstimatorV2": "primitives/test_estimator_v2",
    "^qiskit_aer/noise/": "noise/test_noise_model",
    "aer_compiler": "backends/aer_simulator/test_control_flow",
    "": "backends/aer_simulator/test_circuit",
}
_AER_TESTS = SuiteConventions(
    path_rules=[(pattern, f"test/terra/{module}.py") for pattern, module in _AER_TEST_MODULES.items()],
    base_class="test.terra.common.QiskitAerTestCase",
    emit_array_assertion=_emit_array_assertion,
    counts_assertion="assertDictAlmostEqual",
)
_QISKIT_ADVICE = (
    "Qiskit requires that a person posts every issue and discloses any use of generative AI: "
    "https://github.com/Qiskit/qiskit/blob/main/docs/devguide/contributing.md#use-of-generative-ai"
)
_AER_ADVICE = (
    "Aer is in reduced maintenance and fixes only critical bugs, so say why this one matters to you. "
    "It closes issues that depart from its form."
)

PROJECTS = {
    "qiskit": Project(
        "Qiskit/qiskit",
        "qiskit",
        ("qiskit",),
        "issue.md.j2",
        "1.2.0",
        ("scipy.linalg", "scipy.sparse.linalg", "scipy.stats", "sympy", "openqasm3"),
        reporting_modules=("qiskit.result.result",),
        filing_advice=(_QISKIT_ADVICE,),
        tests=_QISKIT_TESTS,
    ),
    "aer": Project(
        "Qiskit/qiskit-aer",
        "qiskit-aer",
        ("qiskit_aer",),
        "aer_issue.md.j2",
        "0.15.0",
        filing_advice=(_AER_ADVICE,),
        tests=_AER_TESTS,
    ),
    "qasm3-import": Project(
        "Qiskit/qiskit-qasm3-import",
        "qiskit-qasm3-import",
        ("qiskit_qasm3_import",),
        "issue.md.j2",
        "0.5.0",
        tests=SuiteConventions(path_rules=[("", "tests/test_convert.py")]),
    ),
}

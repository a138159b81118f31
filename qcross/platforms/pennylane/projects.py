"""The repositories of PennyLane and Lightning, with their policies and test conventions."""

from functools import partial

from qcross.platforms import Project
from qcross.platforms.suite_conventions import ArrayComparison, SuiteConventions


def _emit_array_assertion(comparison: ArrayComparison) -> str | None:
    if comparison.ignores_phase:
        return None
    return f"import pennylane as qml\nassert qml.math.allclose({comparison.arguments})"


_TEST_MODULES = {
    r"^pennylane/io/qasm_interpreter| from_qasm3": "io/qasm_interpreter/test_interpreter",
    r"^pennylane/io/to_openqasm| to_openqasm": "io/test_qasm",
    r"^pennylane/transforms/optimization/(?P<name>\w+)\.py": r"transforms/test_optimization/test_\g<name>",
    r"^pennylane/transforms/decompose\.py": "transforms/test_decompose_transform",
    r"^pennylane/transforms/decompositions/clifford_t": "transforms/decompositions/test_cliffordt_transform",
    r"^pennylane/decomposition/": "decomposition/test_decomposition_graph",
    r"^pennylane/ops/op_math/composite\.py": "ops/op_math/test_composite_op",
    r"^pennylane/ops/op_math/decompositions/controlled": "ops/op_math/test_controlled",
    r"^pennylane/ops/qubit/state_preparation": "ops/qubit/test_state_prep",
    r"^pennylane/ops/mid_measure/": "ops/test_mid_measure",
    r"^pennylane/measurements/measurements\.py": "core/test_measurements",
    **{
        rf"^pennylane/templates/tensornetworks/{name.lower()}\.py": f"templates/tensornetworks/test_{name}"
        for name in ("MERA", "MPS", "TTN")
    },
    r"^pennylane/ops/op_math/pow\.py": "ops/op_math/test_pow_op",
    r"^pennylane/ops/op_math/symbolicop\.py": "ops/op_math/test_symbolic_op",
    r"^pennylane/ops/qubit/parametric_ops": "ops/qubit/test_parametric_ops",
    r"^pennylane/devices/default_qubit\.py": "devices/default_qubit/test_default_qubit",
    r"^pennylane/devices/qubit_mixed/(?P<name>\w+)\.py": r"devices/qubit_mixed/test_qubit_mixed_\g<name>",
    r"^pennylane/math/quantum\.py": "math/test_density_matrices",
    r"^pennylane/gradients/(?P<name>\w*metric_tensor|hadamard_gradient|fisher)": r"gradients/core/test_\g<name>",
    r"^pennylane/(?P<directory>(\w+/)*)(?P<name>\w+)\.py": r"\g<directory>test_\g<name>",
    r" default\.(?P<name>clifford|mixed)": r"devices/test_default_\g<name>",
}
_NOTE = "The main branch renames the package to pennylane2. Adapt the imports if the test goes there."
_ADVICE = (
    "PennyLane asks that a person reviews tool-generated text and can answer questions about it: "
    "https://github.com/PennyLaneAI/pennylane/blob/main/AI_Policy.md",
    "The main branch is now the package pennylane2, so say whether that has the bug too.",
    "The form prefers the whole output of qml.about(). It has local paths, so the draft has only its versions.",
)
_make_project = partial(Project, oldest_release="0.45.0", title_prefix="[BUG] ", filing_advice=_ADVICE)
_make_conventions = partial(SuiteConventions, emit_array_assertion=_emit_array_assertion, note=_NOTE)
_LIGHTNING_PATH_RULES = (
    ("one-shot|tree-traversal", "tests/test_native_mcm.py"),
    ("adjoint", "tests/test_adjoint_jacobian.py"),
    ("", "tests/test_gates.py"),
)

PROJECTS = {
    "pennylane": _make_project(
        "PennyLaneAI/pennylane",
        "pennylane",
        ("pennylane",),
        "issue.md.j2",
        tests=_make_conventions(
            path_rules=[(pattern, f"tests/{module}.py") for pattern, module in _TEST_MODULES.items()]
        ),
    ),
    "lightning": _make_project(
        "PennyLaneAI/pennylane-lightning",
        "pennylane-lightning",
        ("pennylane_lightning",),
        "lightning_issue.md.j2",
        tests=_make_conventions(path_rules=_LIGHTNING_PATH_RULES),
    ),
}

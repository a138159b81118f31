"""Cirq's repository, with its bug report form and its test conventions."""

from qcross.platforms import Project
from qcross.platforms.suite_conventions import ArrayComparison, SuiteConventions, emit_numpy_assertion


def _emit_array_assertion(comparison: ArrayComparison) -> str | None:
    if comparison.ignores_phase:
        return f"import cirq\ncirq.testing.assert_allclose_up_to_global_phase({comparison.arguments})"
    return emit_numpy_assertion(comparison)


_TESTS = SuiteConventions(
    path_rules=(
        (r"^(cirq/\S+)\.py ", r"cirq-core/\1_test.py"),
        (r" circuit_from_qasm", "cirq-core/cirq/contrib/qasm_import/_parser_test.py"),
        (r" Circuit\.to_qasm", "cirq-core/cirq/circuits/qasm_output_test.py"),
        (r" Circuit\b", "cirq-core/cirq/circuits/circuit_test.py"),
    ),
    emit_array_assertion=_emit_array_assertion,
    is_annotated=True,
)

_LAZY_IMPORTS = ("scipy.linalg", "scipy.optimize", "scipy.stats")

PROJECTS = {
    "cirq": Project(
        "quantumlib/Cirq", "cirq-core", ("cirq",), "issue.md.j2", "1.2.0", _LAZY_IMPORTS, tests=_TESTS
    )
}

"""TKET's repository, with the conventions of its Python tests."""

from qcross.platforms import Project
from qcross.platforms.suite_conventions import ArrayComparison, SuiteConventions


def _emit_array_assertion(comparison: ArrayComparison) -> str | None:
    if not comparison.ignores_phase:
        return f"import numpy as np\nassert np.allclose({comparison.arguments})"
    if comparison.fits_default_tolerance and comparison.actual_source.endswith(".get_unitary()"):
        call = f"compare_unitaries({comparison.actual}, {comparison.expected})"
        return f"from pytket.utils import compare_unitaries\nassert {call}"
    return None


_TEST_MODULES = {
    "qasm": "qasm",
    "SpamCorrecter": "mitigation",
    "AssertionBox": "assertion",
    r" (?!Circuit\b|\w+Box\b)\w+\.to_dict": "passes_serialisation",
    "AASRouting": "architecture_aware_synthesis",
    r" \w*Architecture\b": "architecture",
    r"\.(transpose|dagger)\b": "circuit",
    "^pytket/backends/|BackendResult": "backend",
    "^pytket/utils/|symbolic": "utils",
    "Routing|Mapping": "mapping",
    "Placement": "placement",
    "Tableau": "tableau",
    "circuit_to_zx": "zx_diagram",
    r" (Transform\.|CombineCondPass)": "transform",
    r" (?!Circuit\b|\w+Box\b)[A-Z]": "predicates",
    "": "circuit",
}
_TESTS = SuiteConventions(
    path_rules=[(pattern, f"pytket/tests/{module}_test.py") for pattern, module in _TEST_MODULES.items()],
    emit_array_assertion=_emit_array_assertion,
    is_annotated=True,
)

_LAZY_IMPORTS = ("numpy", "sympy", "scipy.linalg", "scipy.stats", "networkx", "pytket.passes", "pytket.qasm")

PROJECTS = {
    "pytket": Project(
        "Quantinuum/tket", "pytket", ("pytket",), "issue.md.j2", "2.0.0", _LAZY_IMPORTS, tests=_TESTS
    )
}

"""The repositories of PyQuil, quil-rs, quilc and the QVM, with their policies and test conventions."""

from qcross.platforms import Project
from qcross.platforms.pyquil.steps.services import SERVICES
from qcross.platforms.suite_conventions import SuiteConventions

_TEST_MODULES = {
    "^pyquil/simulation/_numpy| NumpyWavefunctionSimulator": "numpy",
    " ReferenceDensitySimulator": "reference_density",
    "^pyquil/simulation/tools| program_unitary": "tools",
    "^pyquil/(pyqvm|simulation/_reference)| (PyQVM|ReferenceWavefunctionSimulator)": "reference_wavefunction",
    "^pyquil/simulation/matrices": "matrices",
    "^pyquil/noise/": "noise",
    r"^pyquil/(?P<name>[a-z]\w+)\.py": r"\g<name>",
    " Pauli": "paulis",
    "": "quil",
}
_TESTS = SuiteConventions(
    path_rules=[(pattern, f"test/unit/test_{module}.py") for pattern, module in _TEST_MODULES.items()]
)
_ADVICE = (
    "PyQVM and the NumPy and reference simulators are deprecated since 4.22 and go in version 5, "
    "so a bug in them may not be fixed.",
    "The form asks for the whole output of pip freeze. The draft lists only the SDK's packages.",
)
_QUIL_TESTS = SuiteConventions(
    path_rules=[("", "quil-rs/tests_py/program/test_program.py")],
    note="The Python tests of quil-rs use only the quil package, so replace any call of PyQuil.",
)
_SERVER_TESTS = SuiteConventions(
    note="The project's own tests are in Common Lisp. This one calls its server."
)

PROJECTS = {
    "pyquil": Project(
        "rigetti/pyquil", "pyquil", ("pyquil",), "issue.md.j2", "4.1.0", filing_advice=_ADVICE, tests=_TESTS
    ),
    "quil": Project("rigetti/quil-rs", "quil", ("quil",), oldest_release="0.6.0", tests=_QUIL_TESTS),
    **{name: Project(f"quil-lang/{name}", name, (), tests=_SERVER_TESTS) for name in SERVICES},
}

"""The errors that Qiskit and Aer raise by design, each with its source."""

from qcross.formats.libraries import QELIB1_EXTENSIONS
from qcross.platforms import ExpectedError

LEGACY_BUILTIN_NAMES = (*QELIB1_EXTENSIONS, "u0")
LEGACY_GATE_PATTERN = "|".join((*LEGACY_BUILTIN_NAMES, "delay"))
NATIVE_IMPORTER_REASON = "unsupported by the experimental importer"

COMMON_ERRORS = (
    ExpectedError(
        "TranspilerError",
        "Duration of reset .* is not found",
        "Older releases of GenericBackendV2 give reset no duration",
        "the backend cannot schedule a reset",
    ),
    ExpectedError(
        "QiskitError",
        "Cannot synthesize MC.* with unbound parameter",
        "QuantumCircuit.mcrz in Qiskit 1",
        "this release cannot control a symbolic rotation",
    ),
)
UNBOUND_ERRORS = tuple(
    ExpectedError(
        exception,
        r"^(?!.*unbound parameters \{\}).*(unbound parameters|is not numeric|non-numeric parameter)",
        "Gate.power and Operator need a matrix, and `to_matrix` raises while a symbol is unbound",
        "needs the matrix of a gate with symbols",
    )
    for exception in ("TypeError", "ValueError")
)
BUILD_ERRORS = (
    *UNBOUND_ERRORS,
    ExpectedError(
        "AttributeError",
        "expr' has no attribute '(add|sub|mul)'",
        "The 2.0 release notes",
        "needs release 2.0",
    ),
    ExpectedError(
        "CircuitError", "all-'I' Pauli label", "PauliProductMeasurement.__init__", "measures the identity"
    ),
)
PLUGIN_ERRORS = (
    ExpectedError(
        "TranspilerError",
        "not found in available plugins",
        "HighLevelSynthesis checks the configured method against the installed plugins",
        "this release lacks the synthesis plugin",
    ),
)
DIRECTION_ERROR = ExpectedError(
    "TranspilerError",
    "^.?(cp|iswap) would be supported .* if the direction was swapped",
    "GateDirection lists the gates that it can reverse",
    "no rule reverses the gate",
)
QASM2_EXPORT_ERROR = ExpectedError(
    "QASM2ExportError",
    "^.?OpenQASM 2 (only supports|cannot represent|does not support)|barriers cannot be conditional",
    "qiskit/qasm2/export.py",
    "OpenQASM 2 cannot express it",
)
LEGACY_NAME_ERROR = ExpectedError(
    "QASM2ParseError",
    f"'({'|'.join(LEGACY_BUILTIN_NAMES)})' is already defined",
    "qasm2.LEGACY_CUSTOM_INSTRUCTIONS documents its additions to qelib1.inc as builtins",
    "a register has the name of a built-in custom instruction",
)
QASM3_EXPORT_ERRORS = (
    ExpectedError(
        "QASM3ExporterError",
        "non-unitary subroutine calls are not yet supported",
        "QASM3Builder.build_current_scope",
        "the exporter defines only gates",
    ),
    ExpectedError(
        "QASM3ExporterError",
        "overlap and need aliases to express",
        "qasm3.Exporter takes such registers only with `allow_aliasing=True`",
        "registers share their wires",
    ),
)
QASM3_IMPORT_ERROR = ExpectedError(
    "QASM3ImporterError",
    "unsupported|not supported|cannot be resolved|only '==' is supported|unhandled \\w+ operator",
    "qiskit_qasm3_import/converter.py and expression.py",
    "the importer supports only a subset of OpenQASM 3",
)
NATIVE_IMPORT_ERROR = ExpectedError(
    "QASM3ImporterError",
    "not yet handled|unhandled|can't handle|errors during parsing",
    'qasm3.loads_experimental: it is "missing features", with "a reduced supported feature set"',
    NATIVE_IMPORTER_REASON,
)
NO_DEFINITION_ERROR = ExpectedError(
    "TranspilerError",
    "OptimizeAnnotated was unable to optimize",
    "OptimizeAnnotated._recursively_process_definitions requires a definition outside `basis_gates`",
    "an operation outside the basis has no definition",
)
QPY_VERSION_ERROR = ExpectedError(
    "UnsupportedFeatureForVersion", "", "qiskit.qpy.dump", "the older QPY version lacks a feature"
)
BASIC_SIMULATOR_ERROR = ExpectedError(
    "BasicProviderError",
    "unrecognized operation",
    "BasicSimulator.target",
    "this release's BasicSimulator lacks the gate",
)
AER_OPERATOR_ERROR = ExpectedError(
    "AerError",
    "unknown op: |jump condition does not support|unsupported expression",
    "qiskit_aer/backends/aer_compiler.py",
    "Aer lacks this classical operator",
)
USER_INPUT_ERRORS = (
    ExpectedError("QASM2ParseError", r"\[strict\]", "qasm2.loads: `strict`", "not strict OpenQASM 2"),
    ExpectedError(
        "QASM2ParseError",
        f"'({LEGACY_GATE_PATTERN})' is not defined in this scope",
        "qiskit.qasm2: qelib1.inc is the file in the paper, without the legacy additions",
        "a gate that the paper's qelib1.inc lacks",
    ),
    ExpectedError(
        "QASM3ImporterError",
        "expected an angle-like type, but saw Int|cannot handle",
        'qasm3.loads_experimental: "a reduced supported feature set", without casts or initializers',
        NATIVE_IMPORTER_REASON,
    ),
    ExpectedError(
        "AerError",
        "unknown instruction: ",
        "qiskit_aer/backends/aer_compiler.py: `_assemble_op` takes only instructions of the backend's target",
        "the circuit is not transpiled for Aer",
    ),
)

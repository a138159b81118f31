"""The errors that PennyLane raises by design."""

from qcross.platforms import ExpectedError


def _make_errors(exceptions: str, pattern: str, source: str, reason: str) -> tuple[ExpectedError, ...]:
    """Return one expected error for each of the space-separated `exceptions`."""
    return tuple(ExpectedError(exception, pattern, source, reason) for exception in exceptions.split())


NO_DECOMPOSITION = _make_errors(
    "DeviceError DecompositionUndefinedError",
    "not supported with .* and does not provide a decomposition",
    "pennylane/devices/preprocess.py: decompose",
    "an operator with no decomposition",
)
UNDEFINED_MATRIX = _make_errors(
    "MatrixUndefinedError", "must define a matrix", "ops/functions/matrix.py", "an operator with no matrix"
)
PATTERN_TOO_WIDE = _make_errors(
    "QuantumFunctionError",
    "less qubits than the pattern",
    "pattern_matching.py",
    "the pattern has more qubits",
)
TOO_FEW_WORK_WIRES = _make_errors(
    "DecompositionError", "requires at least . work wires", "DecompositionGraph.solve", "too few work wires"
)
UNREACHABLE_GATE_SET = _make_errors(
    "RecursionError",
    "Reached recursion limit",
    "decompose: if the graph has no solution, it warns and falls back on op.decomposition()",
    "the gate set is unreachable",
)
NO_CLIFFORD_T_RULE = _make_errors(
    "ValueError", "Cannot unroll", "clifford_t_decomposition", "no rule for Clifford+T"
)
GATE_TOO_WIDE = _make_errors(
    "NotImplementedError", "only supports gates acting on 1 or 2 qubits", "transpile", "a three-qubit gate"
)
UNKNOWN_COMMUTATION = _make_errors(
    "QuantumFunctionError", "(?s)Operation .*not supported", "is_commuting", "commutation is not implemented"
)
NON_COMMUTING_TERMS = _make_errors(
    "ValueError", "commut", "diagonalize_measurements: Raises", "terms that do not commute"
)
QASM_EXPORT = tuple(
    ExpectedError(exception, pattern, "pennylane/io/to_openqasm.py", "no QASM form")
    for exception, pattern in (
        ("NotImplementedError", "Unable to translate|does not support translating"),
        ("ValueError", "not supported (by the QASM serializer|with to_openqasm)"),
    )
)
_INTERPRETER = "pennylane/io/qasm_interpreter.py"
_UNSUPPORTED_STATEMENT = "An unsupported QASM instruction|Unsupported gate"
_INDEX_SET = "Only a single Expression|does not evaluate to a single"
_CONDITIONAL_RESET = "contain no measurements can be applied conditionally"
_CONDITION_MODULE = "pennylane/ops/op_math/condition.py"
QASM_IMPORT = (
    ExpectedError("NotImplementedError", _UNSUPPORTED_STATEMENT, _INTERPRETER, "an unsupported statement"),
    ExpectedError("NotImplementedError", _INDEX_SET, _INTERPRETER, "a set of indices"),
    *_make_errors("NameError TypeError", r"^Attempt to .*\$\d", _INTERPRETER, "a hardware qubit"),
    ExpectedError("ConditionalTransformError", _CONDITIONAL_RESET, _CONDITION_MODULE, "a conditional reset"),
)

"""The errors that Cirq raises by design."""

from functools import partial

from qcross.platforms import ExpectedError

_make_value_error = partial(ExpectedError, "ValueError")
_make_qasm_error = partial(ExpectedError, "QasmException")
_make_type_error = partial(ExpectedError, "TypeError")
_CONTROLLED_SOURCE = "cirq/ops/classically_controlled_operation.py"
NO_QASM_CONDITION = "the condition has no QASM representation"

OPEN_LOOP = _make_value_error("Cannot unroll circuit", "CircuitOperation.mapped_circuit", "an unbounded loop")
WIDE_OPERATION = _make_value_error(
    "must only have ops that act on 1 or 2 qubits|measurements on three or more qubits",
    "RouteCQC.route_circuit",
    "an operation on three qubits",
)
INFEASIBLE_FSIM = _make_value_error("cannot be decomposed into two", "the function's docstring", "infeasible")
LOW_PRECISION = _make_value_error(
    "not positive semidefinite. This may happen for simulations using lower-precision",
    "validate_density_matrix in cirq/qis/states.py",
    "rounding made an eigenvalue negative",
)
NOT_CLASSICAL = _make_value_error("is not one of", "cirq/sim/classical_simulator.py", "not classical")
NOT_CLIFFORD = _make_type_error(
    "doesn't support|Failed to act action", "cirq/sim/simulator_base.py", "not a Clifford gate"
)
NO_JSON_FUNCTION = _make_type_error(
    r"type (a?sin|a?cos|a?tan2?|exp|log|Abs|sign|re|im|arg|Mod|ImaginaryUnit|Exp1|And|Or) is not",
    "CirqEncoder.default lists the sympy types that it takes; And and Or came after 1.2",
    "the function has no JSON encoding",
)
QUIRK_ERRORS = (
    _make_type_error("^Unrecognized operation", "circuit_to_quirk_url's docstring", "no Quirk form"),
    _make_value_error(
        r"^Unrecognized column entry: \{'id': '\?', 'matrix'",
        "quirk_json_to_circuit reads a matrix only from the list of gates",
        "a matrix in a column",
    ),
)
QASM_EXPORT_ERRORS = (
    _make_value_error("Cannot output operation as QASM", "cirq/circuits/qasm_output.py", "no QASM form"),
    _make_value_error("QASM is defined only for", "cirq/value/condition.py", NO_QASM_CONDITION),
    _make_value_error("Only most recent measurement", "KeyCondition._qasm_", NO_QASM_CONDITION),
    ExpectedError("NotImplementedError", "^$", "BitMaskKeyCondition.qasm", NO_QASM_CONDITION),
    _make_value_error("does not support multiple conditions", _CONTROLLED_SOURCE, NO_QASM_CONDITION),
)
QASM_IMPORT_ERRORS = {
    format: (
        _make_qasm_error("Unknown gate", "cirq/contrib/qasm_import/_parser.py", "unknown gate"),
        _make_value_error(
            "Cannot conditionally run operations with measurements",
            _CONTROLLED_SOURCE,
            "conditional measurement",
        ),
        _make_qasm_error(syntax_pattern, "docs/build/interop.ipynb: only a subset", "unsupported syntax"),
    )
    for format, syntax_pattern in {
        "qasm2": r"Syntax error: '(measure|reset)'|\.\.\.\S* ?delay\(",
        "qasm3": "Syntax error|Illegal character|Function not recognized",
    }.items()
}
UNSUPPORTED_HEADER = _make_qasm_error(
    "Unsupported OpenQASM version|Missing 'OPENQASM",
    'QasmParser.p_format: "Only 2.0 and 3.0 are supported"',
    "the importer needs the header `OPENQASM 2.0;` or `OPENQASM 3.0;`",
)

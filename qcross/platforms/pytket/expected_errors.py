"""The errors that pytket raises by design."""

from qcross.platforms import ExpectedError

ANY_STEP = (
    ExpectedError(
        "AssertionError",
        "^the input violates a precondition$",
        "BasePass.get_preconditions, which the script verifies before it applies the pass",
        "a precondition of the pass is not met",
    ),
    ExpectedError(
        "RuntimeError",
        "^Cannot add conditions to an implicit wireswap",
        "Circuit::conditional_circuit, in Circuit/macro_manipulation.cpp",
        "an implicit wire swap cannot be conditional",
    ),
)
QASM_WRITER = (
    ExpectedError("QASMUnsupportedError", "", "pytket/qasm/qasm.py", "OpenQASM cannot express it"),
    ExpectedError(
        "NotImplementedError",
        "Range can only be bounded on one side|Range's lower bound exceeds",
        "_parse_range, in pytket/qasm/qasm.py",
        "OpenQASM cannot express it",
    ),
)
WIDE_REGISTER = ExpectedError(
    "QASMUnsupportedError",
    "try setting the `maxwidth` parameter",
    'circuit_from_qasm_str: `maxwidth` is the "maximum allowed width of classical registers"',
    "a register is wider than `maxwidth`",
)
UNROUTABLE_OPERATION = ExpectedError(
    "RuntimeError",
    "^Invalid gate in input of AAS routing: Barrier$",
    "The router's switch over operations, in Predicates/PassGenerators.cpp",
    "the router cannot synthesize across a barrier",
)
NOT_BITWISE = ExpectedError(
    "DecomposeClassicalError",
    "cannot be decomposed to TKET primitives",
    "pytket/circuit/decompose_classical.py",
    "only bitwise operations are decomposed",
)

"""The errors that PyQuil's simulators and server clients raise by design."""

from functools import partial

from qcross.platforms import ExpectedError

_SIMULATOR_SOURCE = "AbstractQuantumSimulator.do_program and program_unitary"
SIMULATOR_ERRORS = (
    ExpectedError("ValueError", "composed of `Gate`s", _SIMULATOR_SOURCE, "takes only gates"),
)
_make_transition_error = partial(ExpectedError, "ValueError", source="PyQVM.transition")
PYQVM_ERRORS = (
    ExpectedError(
        "NotImplementedError", "", "PyQVM.transition and _extract_defined_gates", "not implemented"
    ),
    _make_transition_error("^Unsupported instruction type", reason="unsupported instruction"),
    _make_transition_error(
        "^(AND|OR|XOR) requires a data type of INTEGER", reason="logical operators on BIT operands"
    ),
)
_CONNECTION_PATTERN = "^(Problem connecting to quilc|Could not communicate with QVM)"
SERVER_ERRORS = tuple(
    ExpectedError(exception, *fields)
    for exception in ("QuilcError", "QVMError")
    for fields in (
        ("^Execution timed out", "the servers' --time-limit", "the server timed out"),
        (_CONNECTION_PATTERN, "QuilcConnection and QvmCommunication in qcs-sdk", "the connection failed"),
    )
)

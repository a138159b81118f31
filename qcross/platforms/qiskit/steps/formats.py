"""Round trips through OpenQASM, QPY and pickle, and reference text for the OpenQASM importers."""

from functools import partial

from qcross.formats.libraries import QELIB1_EXTENSIONS
from qcross.formats.writing import QASM2, QASM3
from qcross.platforms import Options, Reader, Transform, Writer
from qcross.platforms.qiskit import expected_errors
from qcross.platforms.qiskit.contracts import EXACT_CONTRACT, make_gate_contract
from qcross.platforms.qiskit.features import CLASSICAL, KRAUS, MODIFIERS, WIRE_ALIASES
from qcross.platforms.qiskit.steps import preconditions
from qcross.platforms.reference_writer import make_reference_writer
from qcross.program import Program
from qcross.program.features import get_gate_features
from qcross.reference import Preserves

_TEXT_CONTRACT = make_gate_contract(preserves=Preserves.STATE, per_gate_tolerance=1e-8)
"""OpenQASM preserves no global phase, and the exporters round angles within 1e-9 of a fraction of pi."""
_NON_QASM2_FEATURES = WIRE_ALIASES | {"symbol", "else", "expression", "style:expr"}
_SUBROUTINES = {"style:instruction", "style:isometry", "gate:initialize", "pauli-measure"}
"""Instructions that are not gates, for which `qasm3.dumps` raises "not yet supported"."""
_DELAY_REJECTED_FEATURES = {"block", "symbol", "pauli-measure", "odd-name", "loose-qubit", "loose-bit"}
_LEGACY_DEFINITION = rf"\b(gate|opaque)\s+({expected_errors.LEGACY_GATE_PATTERN})\b"
_OVERRIDDEN_DEFINITIONS = {_LEGACY_DEFINITION: "a custom instruction overrides the text's own definition"}
"""`qasm2.CustomInstruction` overrides definitions by design. The strict importer uses none."""
_NON_NATIVE_PATTERN = (
    r"[@{$]|\b(gphase|delay|U|const|input|output|int|uint|float|angle|bool|complex|array|duration|stretch|let"
    r"|if|for|while|[qc]reg)\b"
)
"""`qasm3.loads_experimental` documents "a reduced supported feature set"."""


def _check_qasm3_export(program: Program, options: Options) -> str | None:
    """The exporter escapes a name that is not an identifier, after which a symbol cannot be bound by name."""
    if not all(symbol.name.isidentifier() for symbol in program.symbols):
        return "the exporter renames a symbol"
    return preconditions.check_wire_order(program, options)


def _check_legacy_names(program: Program, _options: Options) -> str | None:
    """`qasm2.LEGACY_CUSTOM_INSTRUCTIONS` documents its additions as builtins, so no register can have their names.

    `LEGACY_NAME_ERROR` does not cover text from `qasm2.dumps`, because a round trip expects no error.
    """
    names = {register.name for register in (*program.qubit_registers, *program.registers)}
    is_supported = names.isdisjoint(expected_errors.LEGACY_BUILTIN_NAMES)
    return None if is_supported else expected_errors.LEGACY_NAME_ERROR.reason


_make_writer = partial(Writer, call="formats.write_qasm", contract=_TEXT_CONTRACT)
_make_reader = partial(Reader, call="formats.read_qasm")
_make_serializer = partial(Transform, relation="serialization", contract=EXACT_CONTRACT)

STEPS = (
    _make_writer(
        "qasm2.dumps",
        relation="text-roundtrip",
        format="qasm2",
        rejects=KRAUS | _NON_QASM2_FEATURES | CLASSICAL - {"if"},
        check_precondition=preconditions.check_wire_order,
        expected_errors=(expected_errors.QASM2_EXPORT_ERROR,),
        weight=2,
    ),
    Reader(
        "qasm2.loads",
        format="qasm2",
        call="formats.read_legacy_qasm2",
        unsupported_syntax=_OVERRIDDEN_DEFINITIONS,
        check_precondition=_check_legacy_names,
        expected_errors=(expected_errors.LEGACY_NAME_ERROR,),
        weight=2,
    ),
    # A delay is the only operation that is declared opaque, and a bug there affects every later gate.
    Transform(
        "qasm2-with-delays",
        component="qasm2.loads",
        relation="text-roundtrip",
        call="formats.round_trip_qasm2",
        contract=_TEXT_CONTRACT,
        gates=get_gate_features("delay h x rz r cx barrier"),
        requires=get_gate_features("delay r"),
        rejects=CLASSICAL | MODIFIERS | WIRE_ALIASES | _DELAY_REJECTED_FEATURES,
        weight=0.3,
    ),
    _make_writer(
        "qasm3.dumps",
        relation="qasm3-roundtrip",
        format="qasm3",
        rejects=KRAUS | _SUBROUTINES,
        check_precondition=_check_qasm3_export,
        expected_errors=expected_errors.QASM3_EXPORT_ERRORS,
        weight=3,
    ),
    _make_reader(
        "qasm3.loads",
        project="qasm3-import",
        format="qasm3",
        rejects=frozenset({"style:box", "store", "variable", "switch", "expression"}),
        check_precondition=preconditions.check_qasm3_import,
        expected_errors=(expected_errors.QASM3_IMPORT_ERROR,),
        weight=3,
    ),
    _make_serializer(
        "qpy",
        call="formats.round_trip_qpy",
        options={"older": (0, 0, 0, 0, 1, 2, 3, 4, 5)},
        expected_errors=(expected_errors.QPY_VERSION_ERROR,),
        weight=4,
    ),
    _make_serializer("pickle", call="formats.round_trip_pickle"),
    # The legacy instructions override a text's own definitions by design.
    make_reference_writer(QASM2, exclude="names=sdk-without-include"),
    # Without the legacy instructions, qelib1.inc is the one in the paper and takes another code path.
    make_reference_writer(
        QASM2,
        name="our strict OpenQASM 2",
        format="qasm2-strict",
        unsupported=" ".join(QELIB1_EXTENSIONS.values()),
        weight=0.5,
    ),
    _make_reader("qasm2.loads-strict", component="qasm2.loads", format="qasm2-strict"),
    # qiskit_qasm3_import/expression.py resolves only + - * / and comparisons of a bit with a Boolean.
    # `Gate.power` needs a matrix, which a gate with symbols does not have.
    make_reference_writer(
        QASM3,
        exclude="powers functions parameters=power parameters=sine conditions=integer",
        unsupported="** sin cos tan atan exp log sqrt and symbolic-pow",
    ),
    # The native importer documents "a reduced supported feature set": mostly gates with literal angles.
    # It has a constructor for each of STDGATES_INC_GATES, and none for the built-in U.
    make_reference_writer(
        QASM3,
        name="our basic OpenQASM 3",
        format="qasm3-basic",
        include="spacing comments line_ends numbers broadcasts synonyms parentheses "
        "declarations=single indices=negative indices=set",
        exclude="numbers=integer",
        unsupported="@ { gphase delay u",
        rejects=MODIFIERS | {"symbol", "channel", "block", "if", "for", "while"},
        weight=0.3,
    ),
    _make_reader(
        "qasm3.loads_experimental",
        format="qasm3-basic",
        unsupported_syntax={_NON_NATIVE_PATTERN: expected_errors.NATIVE_IMPORTER_REASON},
        expected_errors=(expected_errors.NATIVE_IMPORT_ERROR,),
    ),
)

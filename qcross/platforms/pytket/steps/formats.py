"""OpenQASM 2, with qelib1.inc and with Quantinuum's hqslib1.inc, and pytket's serialization formats."""

from functools import partial

from qcross.formats.writing import QASM2
from qcross.platforms import Reader, Transform, Writer
from qcross.platforms.pytket.contracts import EXACT, UP_TO_PHASE
from qcross.platforms.pytket.expected_errors import QASM_WRITER
from qcross.platforms.pytket.features import CLASSICAL, SYMBOLS, WIRE_SWAPS
from qcross.platforms.pytket.steps.preconditions import check_unboxed_size
from qcross.platforms.reference_writer import make_reference_writer

_NON_QASM_FEATURES = WIRE_SWAPS | SYMBOLS | {"gate:tk_collapse", "loose-qubit", "loose-bit"}
"""`circuit_to_qasm_str` "will not account for implicit qubit permutations", and OpenQASM 2 has no symbols."""

_make_writer_step = partial(
    Writer,
    relation="text-roundtrip",
    call="formats.write_qasm",
    contract=UP_TO_PHASE,
    # The writer's time is quadratic in the number of conditional gates, and the parser is slow.
    check_precondition=partial(check_unboxed_size, max_size=1500),
    expected_errors=QASM_WRITER,
    weight=3,
)
_make_reader_step = partial(Reader, call="formats.read_qasm", weight=3)
_make_round_trip = partial(Transform, relation="serialization", call="formats.round_trip", contract=EXACT)

STEPS = (
    _make_writer_step(
        "circuit_to_qasm_str", format="qasm2", rejects=_NON_QASM_FEATURES | CLASSICAL - {"if", "wide-read"}
    ),
    _make_reader_step("circuit_from_qasm_str", format="qasm2"),
    _make_writer_step(
        "circuit_to_qasm_str-hqslib1",
        component="circuit_to_qasm_str",
        call="formats.write_hqslib1",
        format="hqslib1",
        rejects=_NON_QASM_FEATURES,
    ),
    _make_reader_step("circuit_from_qasm_str-hqslib1", component="circuit_from_qasm_str", format="hqslib1"),
    make_reference_writer(QASM2, unsupported="delay", weight=3),
    _make_round_trip("to_dict", weight=2),
    _make_round_trip("to_json", weight=0.5),
    _make_round_trip("pickle", weight=0.5),
)

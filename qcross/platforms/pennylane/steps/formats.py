"""OpenQASM export and import, and the serialization and copying of tapes."""

from collections import Counter
from functools import partial

from qcross.formats.writing import QASM3
from qcross.platforms import Options, Reader, Transform, Writer
from qcross.platforms.pennylane.contracts import EXACT, UP_TO_PHASE
from qcross.platforms.pennylane.expected_errors import QASM_EXPORT, QASM_IMPORT
from qcross.platforms.pennylane.features import NOISE, is_fully_sampled, iter_measurements
from qcross.platforms.pennylane.steps.preconditions import check_decomposed_size
from qcross.platforms.reference_writer import make_reference_writer
from qcross.program import Bit, Block, Measure, Program, walk
from qcross.program.features import get_gate_features

_NON_ELEMENTARY_FEATURES = frozenset({"measure", "block", "control", "inverse", "power"})
_UNEXPORTABLE_FEATURES = NOISE | {"gate:reset", "else", "expression", "wide-read", "style:deferred"}


def _list_bit_sources(program: Program, _options: Options) -> list[tuple[int, int]]:
    """Return, for each bit, the qubit of its last measurement and that measurement's index on the qubit."""
    sources: dict[Bit, tuple[int, int]] = {}
    measurement_counts = Counter[int]()
    for node in iter_measurements(program):
        for qubit, bit in zip(node.qubits, node.bits, strict=True):
            sources[bit] = qubit, measurement_counts[qubit]
            measurement_counts[qubit] += 1
    return [sources[bit] for bit in program.bits]


def _check_export_support(program: Program, options: Options) -> str | None:
    bits = tuple(bit for node in iter_measurements(program) if "mcm" in node.style for bit in node.bits)
    if bits != program.bits and not set(bits).isdisjoint(program.bits):
        return "mid-circuit measurement order differs between the text and the outcome"
    return check_decomposed_size(program, options)


def _check_static_measurements(program: Program, _options: Options) -> str | None:
    nodes = (node for node in walk(program.operations) if not isinstance(node, Block))
    bodies = (body for node in nodes for body in node.bodies)
    is_dynamic = any(isinstance(node, Measure) for body in bodies for node in walk(body))
    return "a measurement in a branch or a loop" if is_dynamic else None


# `from_qasm3` documents support for the standard library, which lacks U, and for no directive or alias.
_UNDOCUMENTED_SYNTAX = "declarations=hardware aliases boxes synonyms euler_angles controlled_u"
_make_qasm3_step = partial(
    make_reference_writer, QASM3, unsupported="u barrier delay", rejects=frozenset({"unwritten-bit"})
)
_make_syntax_step = partial(
    _make_qasm3_step,
    include="spacing",
    rejects=_NON_ELEMENTARY_FEATURES | {"channel", "gate:gphase", "unwritten-bit"},
    weight=0.2,
)
QASM3_WRITER = _make_qasm3_step(exclude=_UNDOCUMENTED_SYNTAX)
_make_export_step = partial(
    Writer,
    call="formats.export_qasm2",
    arguments={"keywords": lambda program, _: {} if is_fully_sampled(program) else {"measure_all": False}},
    relation="text-roundtrip",
    format="qasm2",
    contract=UP_TO_PHASE,
    check_precondition=_check_export_support,
    expected_errors=QASM_EXPORT,
)
_make_copy_step = partial(
    Transform, call="formats.copy_tape", relation="serialization", contract=EXACT, weight=0.5
)

STEPS = (
    # Most decompositions leave a gphase, which no OpenQASM 2 reader accepts, so only the second step retains it.
    _make_export_step(
        "to_openqasm", call="formats.export_without_phases", rejects=_UNEXPORTABLE_FEATURES, weight=2
    ),
    _make_export_step(
        "to_openqasm-with-phases",
        component="to_openqasm",
        gates=get_gate_features("h cx gphase"),
        requires=get_gate_features("gphase"),
        rejects=_UNEXPORTABLE_FEATURES | _NON_ELEMENTARY_FEATURES,
        weight=0.1,
    ),
    QASM3_WRITER,
    _make_qasm3_step(
        name="our OpenQASM 3 on one qubit",
        exclude=f"{_UNDOCUMENTED_SYNTAX} indices broadcasts",
        fixed_options={"declarations": "single"},
        max_qubits=1,
        weight=0.5,
    ),
    # `from_qasm3` incorrectly parses any text with one of these options, so each has a separate step.
    _make_syntax_step(name="our OpenQASM 3 with definitions", fixed_options={"definitions": "single"}),
    _make_syntax_step(name="our OpenQASM 3 with broadcasts", fixed_options={"broadcasts": "registers"}),
    Reader(
        "from_qasm3",
        call="formats.import_qasm3",
        arguments={"bit_sources": _list_bit_sources},
        outputs=("circuit", "wires"),
        format="qasm3",
        unsupported_syntax={r"\binput\b": "the step passes no inputs"},
        contract=EXACT,
        rejects=get_gate_features("barrier delay")
        | {"symbol", "store", "while", "variable", "unwritten-bit", "pauli-measure"},
        check_precondition=_check_static_measurements,
        expected_errors=QASM_IMPORT,
        weight=3,
    ),
    _make_copy_step(
        "pickle",
        native_error_pattern="local object 'MeasurementValue",
        unconfirmed_failures={
            "local object .*MeasurementValue": "PennyLane does not document that a MeasurementValue can be pickled."
        },
    ),
    _make_copy_step("deepcopy"),
    _make_copy_step("copy", component="QuantumScript.copy"),
    _make_copy_step("pytrees", component="qml.pytrees"),
)

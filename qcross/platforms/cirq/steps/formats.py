"""OpenQASM export and import, serialization, Quirk URLs and text diagrams."""

from dataclasses import replace
from functools import partial

from qcross.formats.writing import QASM2, QASM3
from qcross.platforms import Reader, Transform, Writer
from qcross.platforms.cirq import expected_errors as errors
from qcross.platforms.cirq.contracts import EXACT, make_contract
from qcross.platforms.cirq.emitter.keys import to_single_bit_key
from qcross.platforms.cirq.features import IF, MODIFIERS, NON_MATRIX, SUBCIRCUITS, SYMBOLS
from qcross.platforms.cirq.steps import preconditions
from qcross.platforms.cirq.steps.arguments import add_keywords
from qcross.platforms.reference_writer import make_reference_writer
from qcross.platforms.step_builders import DEFAULT_FALSE
from qcross.program.features import get_gate_features
from qcross.program.gates import GATE_DEFINITIONS

_NOISE_GATES = get_gate_features(
    *(name for name, gate in GATE_DEFINITIONS.items() if not gate.is_unitary and name != "reset")
)
_NATIVE_QASM_GATES = get_gate_features(
    "id x y z h s sdg t tdg sx sxdg rx ry rz r p u u3 cx cy cz ch swap ccx ccz cswap gphase reset",
    "x_pow y_pow z_pow h_pow phased_x_pow cirq_phased_xz",
)
"""The gates that `to_qasm` does not decompose first."""
_UNSUPPORTED_SYNTAX = "barrier delay guarded-reset"
_LOOP_FEATURES = frozenset({"for"})
"""Cirq represents a loop of gates as a power, which the reference writers' texts cannot contain."""

_WRITER = Writer(
    "to_qasm",
    component="Circuit.to_qasm",
    relation="text-roundtrip",
    format="qasm2",
    call="formats.write_qasm",
    # It prints ten digits and no global phase, and synthesizes the gates that OpenQASM lacks.
    contract=make_contract(tolerance=1e-7, per_gate_tolerance=1e-8),
    rename_bit=lambda bit: (f"m_{bit[0]}", bit[1]),
    rejects=SYMBOLS | _NOISE_GATES | {"qudit", "confusion", "while", "style:bitmask", "style:indexed"},
    check_precondition=preconditions.check_qasm_export,
    expected_errors=errors.QASM_EXPORT_ERRORS,
)
_QASM3_ARGUMENTS = add_keywords(version="3.0")
_make_round_trip = partial(Transform, relation="serialization", call="formats.round_trip", contract=EXACT)


def _make_reader(name: str, format: str, since: str = "") -> Reader:
    return Reader(
        name,
        component="circuit_from_qasm",
        format=format,
        call="formats.read_qasm",
        outputs=("circuit", "qubits"),
        rename_bit=to_single_bit_key,
        unsupported_syntax={r"\bopaque\b": "the importer's grammar has no `opaque`"},
        # A writer renames unregistered bits, and Cirq drops unmeasured bits, so they cannot be matched.
        rejects=SYMBOLS
        | {"loose-bit", "gate:barrier", "else", "switch", "store", "jump", "while", "loop-index"},
        check_precondition=partial(preconditions.check_qasm_import, format),
        weight=3,  # A pipeline has the minimum weight of its steps, so the writer's weight applies.
        expected_errors=errors.QASM_IMPORT_ERRORS[format],
        since=since,
    )


STEPS = (
    _WRITER,
    _make_reader("circuit_from_qasm", "qasm2"),
    # The exporter rejects most conditions and most conditional gates, so `to_qasm` rarely writes an `if`.
    replace(
        _WRITER,
        name="to_qasm-conditions",
        requires=IF,
        rejects=_WRITER.rejects | SUBCIRCUITS | MODIFIERS | {"expression", "nested", "pauli-measure"},
        gates=_NATIVE_QASM_GATES,
        weight=2,
        check_precondition=preconditions.check_qasm2_conditions,
    ),
    replace(
        _WRITER,
        name="to_qasm-3",
        relation="qasm3-roundtrip",
        format="qasm3",
        arguments=_QASM3_ARGUMENTS,
        since="1.5",
    ),
    _make_reader("circuit_from_qasm-3", "qasm3", since="1.5"),
    _make_round_trip("json", component="to_json/read_json", expected_errors=(errors.NO_JSON_FUNCTION,)),
    _make_round_trip("pickle"),
    # `eval` compiles the text as "<string>", so such a SyntaxError is in what Cirq wrote.
    _make_round_trip("repr", relation="circuit-method", native_error_pattern=r"\(<string>, line \d+\)"),
    make_reference_writer(
        QASM2,
        unsupported=_UNSUPPORTED_SYNTAX,
        rejects=_LOOP_FEATURES,
        features_since=dict.fromkeys(
            ("block", "definitions", "parameters", "formals", "names", "gate:reset"), "1.5"
        ),
        weight=2,
    ),
    # One parser reads both versions, so this step covers only the syntax that is new in OpenQASM 3.
    make_reference_writer(
        QASM3,
        include="declarations=old declarations=single measurements definitions=single",
        unsupported=f"{_UNSUPPORTED_SYNTAX} cu gphase @ {{",
        fixed_options={"conditions": "integer"},
        rejects=_LOOP_FEATURES | MODIFIERS,
        since="1.5",
        weight=0.5,
    ),
)

DIAGRAM = Transform(
    "Circuit.to_text_diagram",
    relation="circuit-method",
    call="formats.render_diagram",
    options=dict.fromkeys(("transposed", "ascii", "unrounded"), DEFAULT_FALSE),
    contract=EXACT,
    max_qubits=6,
    weight=0.4,
)
QUIRK = Transform(
    "quirk",
    component="circuit_to_quirk_url",
    relation="circuit-method",
    call="formats.round_trip_quirk",
    # It rounds exponents to four decimals, and to a multiple of 1/4 that is within 1e-4.
    contract=make_contract(tolerance=4e-4, per_gate_tolerance=4e-4),
    gates=get_gate_features(
        "x y z h s sdg t tdg sx sxdg rx ry rz p cx cz cp cs csdg csx ch crx cry crz swap cswap ccx ccz c3x",
        "x_pow y_pow z_pow cx_pow cz_pow",
    ),
    rejects=NON_MATRIX | SUBCIRCUITS | {"style:tagged"},
    expected_errors=errors.QUIRK_ERRORS,
    max_qubits=5,
    weight=0.3,
)

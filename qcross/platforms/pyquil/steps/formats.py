"""Round trips through Quil text and pickle, and reference Quil text. The `quil` package prints and parses."""

from qcross.formats.writing import make_quil_language
from qcross.platforms import Reader, Transform, Writer
from qcross.platforms.pyquil.gates import NATIVE_GATES
from qcross.platforms.reference_writer import make_reference_writer

_PAULI_SUM = ("gate:pauli_rotation", "style:pauli-sum")


def _make_writer(name: str, weight: float, *requires: str) -> Writer:
    return Writer(
        name,
        call="formats.write_quil",
        component="Program.out",
        project="quil",
        relation="text-roundtrip",
        format="quil",
        requires=frozenset(requires),
        weight=weight,
    )


STEPS = (
    _make_writer("Program.out", 2),
    # Most of the printer handles definitions and expressions, which are rare unless a step requires them.
    _make_writer("Program.out(DEFCIRCUIT)", 0.7, "block", "style:defcircuit"),
    _make_writer("Program.out(DEFGATE)", 0.5, "gate:phased_unitary"),
    _make_writer("Program.out(PAULI-SUM)", 0.3, *_PAULI_SUM),
    _make_writer("Program.out(expressions)", 0.7, "symbol", "formula"),
    Reader("Program.parse", call="formats.read_quil", project="quil", format="quil", weight=3),
    Transform(
        "DefGateByPaulis.out",
        call="formats.reparse_definitions",
        relation="circuit-method",
        requires=frozenset(_PAULI_SUM),
        weight=0.3,
    ),
    Transform(
        "Program.out(arithmetic)",
        call="formats.reparse_arithmetic",
        outputs=("operands", "parsed_program"),
        component="Program.out",
        project="quil",
        relation="circuit-method",
        options={"operator": ("MOVE", "ADD", "SUB", "MUL", "DIV"), "scale": (1.0, 1e-20, 1e20)},
        postconditions={"A real operand keeps its value.": "formats.has_original_operands"},
        requires=frozenset({"symbol"}),
        since="4.9",
        weight=0.05,
    ),
    Transform(
        "pickle",
        call="formats.unpickle_copy",
        relation="serialization",
        native_error_pattern="^cannot pickle",
        depends_on=("Program.out",),  # A pickle holds the program as Quil text.
    ),
    make_reference_writer(make_quil_language(NATIVE_GATES), weight=3),
)

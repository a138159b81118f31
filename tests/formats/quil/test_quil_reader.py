from cmath import exp

import numpy as np
import pytest

from qcross import reference
from qcross.formats import InvalidText, TooLarge, UnsupportedText, read_quil
from qcross.formats.quil.gates import STANDARD_GATES
from qcross.formats.quil.reader import read_program_with_notes
from qcross.lowering.unrolling import substitute_symbols
from qcross.program import Symbol, evaluate_angle
from qcross.program.editing import map_angles
from qcross.program.gates import GATE_DEFINITIONS

PHASE_DEFGATE = "DEFGATE G(%a):\n    1, 0\n    0, cis(%a)\n"
SEQUENCE_DEFGATE = "DEFGATE G(%a) p q AS SEQUENCE:\n    RX(%a) q; CNOT q p\n    # a comment\n    T p\n"


def assert_same_unitary(actual, expected):
    np.testing.assert_allclose(reference.unitary(actual), reference.unitary(expected), atol=1e-12)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("2^3^2", 512),
        ("2*3^2", 18),
        ("8/4/2", 1),
        ("8 - 4 - 2", 2),
        ("1-2*3", -5),
        ("-1+2", 1),
        ("2^-1*4", 2),
        ("-2^2", 4),
        ("3--+1", 4),
        ("0x_1F + 0O17 + 0b1_0_", 48),
        ("1_0.2_5e-_1 + .5 + 2. + 1E+2 + 007", 110.525),
        ("2i*1.5e0i + i*i + 0x2i*i", -6),
        ("sqrt(-4)*i", -2),
        ("sqrt(1/(-4))*i", -0.5),
        ("cis(pi) + EXP(0) + Sin(PI/2) + cos(0)", 2),
        ("+".join(["1"] * 5000), 5000),
    ],
    ids=lambda value: str(value)[:30],
)
def test_expression_evaluates_to_expected_value(expression, expected):
    (gate,) = read_quil(f"RX({expression}) 0").operations
    assert evaluate_angle(gate.params[0]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('H 0;;X 1 # c; Z 1\nPRAGMA a-b 1 c "#;\\"\n"; NOP; WAIT\n\tY   0x0', "H 0\nX 1\nY 0"),
        ("\ufeffDEFCIRCUIT c q:\r\n\tH q\r\n\r\n# c\r\n    T q\r\n  c 0\r\n", "H 0\nT 0"),
        ("  DEFCIRCUIT c q:\n      H q\n  c 0", "H 0"),
        ("DEFGATE x:\n    0, 1, 1,\n    0\nx 0; DEFGATE H AS MATRIX:\n    1, 0\n    0, i\nH 0", "X 0\nS 0"),
        ("DEFGATE G:\n    0.7071, 0.7071\n    0.7071, -0.7071\nG 0", "H 0"),
        ("DEFGATE G(%z):\n    1, 0\n    0, %z\nG(i) 0", "S 0"),
        (f"{PHASE_DEFGATE}FORKED DAGGER G(0.3, 0.9) 1 0", "FORKED PHASE(-0.3, -0.9) 1 0"),
        ("DEFGATE G AS PERMUTATION:\n    1, 2, 3, 0\nG 0 1", "X 1\nCNOT 1 0"),
        ("DEFGATE G(%a) p q AS PAULI-SUM:\n    ZI(%a) q p\n    X(1) p\nG(0.3) 0 1", "RZ(0.6) 1\nRX(2) 0"),
        (f"{SEQUENCE_DEFGATE}DAGGER G(0.3) 0 1", "DAGGER T 0\nCNOT 1 0\nRX(-0.3) 1"),
        (
            f"{SEQUENCE_DEFGATE}CONTROLLED FORKED G(0.3, 0.9) 3 2 0 1",
            "CONTROLLED FORKED RX(0.3, 0.9) 3 2 1\nCCNOT 3 1 0\nCONTROLLED T 3 0",
        ),
        (
            "B(1) 0\nDEFCIRCUIT A(%a) p q:\n    RX(%a*2) p; H q\nDEFCIRCUIT B(%a) q:\n    A(%a+1) q q; CZ q 1",
            "RX(4) 0\nH 0\nCZ 0 1",
        ),
        (
            "FORKED FORKED RY(1, 2, 3, 4) 2 1 0",
            "X 2\nCONTROLLED FORKED RY(1, 2) 2 1 0\nX 2\nCONTROLLED FORKED RY(3, 4) 2 1 0",
        ),
        ("SQISWAP 0 1\nXY(0.5) 0 1\nPISWAP(pi/2 - 0.5) 0 1", "ISWAP 0 1"),
        ("PSWAP(pi/2) 0 1", "ISWAP 0 1"),
        ("CPHASE01(1) 0 1\nCPHASE10(2) 0 1", "X 0\nCPHASE(1) 0 1\nX 0\nX 1\nCPHASE(2) 0 1\nX 1"),
        ('DELAY 0 1e-6\nDELAY 0 1 2*3\nDELAY 0 "rf" 1\nFENCE\nFENCE 0 1\nX 1', "X 1"),
    ],
)
def test_text_has_the_expected_unitary(text, expected):
    assert_same_unitary(read_quil(text), read_quil(expected))


def test_can_gate_matches_specification():
    alpha, beta, gamma = 0.3, 0.7, 1.9
    even_parity_phases, odd_parity_phases = (
        (exp(0.5j * (alpha - beta + gamma)), exp(0.5j * (alpha + beta - gamma))),
        (exp(-0.5j * (alpha + beta + gamma)), exp(0.5j * (beta + gamma - alpha))),
    )
    expected = np.zeros((4, 4), complex)
    for (low, high), (first_phase, second_phase) in (
        ((0, 3), even_parity_phases),
        ((1, 2), odd_parity_phases),
    ):
        expected[low, low] = expected[high, high] = (first_phase + second_phase) / 2
        expected[low, high] = expected[high, low] = (first_phase - second_phase) / 2
    program, notes = read_program_with_notes(f"CAN({alpha}, {beta}, {gamma}) 0 1", {})
    np.testing.assert_allclose(reference.unitary(program), expected, atol=1e-12)
    assert "CAN" in notes[0]


@pytest.mark.parametrize("name", STANDARD_GATES)
def test_standard_gate_signature_matches_the_registry(name):
    qubit_count, parameter_count = STANDARD_GATES[name]
    text = f"{name}({', '.join('1' * parameter_count)}) {' '.join('012'[:qubit_count])}"
    definition = GATE_DEFINITIONS[read_quil(text).operations[0].name]
    assert (definition.num_qubits, definition.num_params) == (qubit_count, parameter_count)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{PHASE_DEFGATE}FORKED G(t, 2*t) 1 0", "FORKED PHASE(0.7, 1.4) 1 0"),
        ("DEFGATE G(%a) p q AS PAULI-SUM:\n    XX(-%a/4) p q\n    YY(-%a/4) p q\nG(t) 0 1", "XY(0.7) 0 1"),
        ("RX(1/t + sqrt(t - 0.21)) 0", "RX(1/0.7 + 0.7) 0"),
        ("MUL t 2\nRX(t) 0", "RX(1.4) 0"),
        ("DECLARE u REAL SHARING t\nRX(t) 0\nRY(u) 0", "RX(0.7) 0\nRY(0.7) 0"),
        ("DEFCIRCUIT C a q:\n    RX(a) q\nC t 0", "RX(0.7) 0"),
    ],
)
def test_symbol_can_be_bound_after_reading(text, expected):
    program = read_quil(f"DECLARE t REAL\n{text}")
    assert program.symbols == (Symbol("t", 0.0),)
    assert_same_unitary(
        map_angles(program, lambda angle: substitute_symbols(angle, {"t": 0.7})), read_quil(expected)
    )


def test_symbols_take_values_and_differ_by_case():
    program = read_quil(
        "DECLARE a REAL[2]; DECLARE A REAL; DECLARE Pi REAL\nU(a[1], A, Pi) 0", {"a[1]": 2, "A": 3}
    )
    assert program.symbols == (Symbol("a[1]", 2), Symbol("A", 3), Symbol("Pi", 0))


def test_real_loop_is_unrolled():
    text = (
        "DECLARE t REAL; DECLARE go BIT; MOVE t 0.5\nLABEL @a; RX(t) 0; MUL t 2; LT go t pi; JUMP-WHEN @a go"
    )
    assert [node.params for node in read_quil(text).operations if node.kind == "operation"] == [
        (0.5,),
        (1,),
        (2,),
    ]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("H 0\nh 0", 2, "gate h is applied but not defined"),
        ("RX(2pi) 0", 1, "not a Quil token"),
        ("RX(pi-1) 0", 1, "pi-1"),
        ("RX(1) 0.5", 1, "expected a qubit"),
        ("RX(i) 0", 1, "An angle comes to"),
        ("RX(1/0) 0", 1, "no value"),
        ('PRAGMA A "\n"\nRX 0', 3, "parameters of RX must be 1"),
        ("CONTROLLED X 0", 1, "qubits of CONTROLLED X must be 2"),
        ("CZ 1 1", 1, "same qubit twice"),
        ("DEFGATE G:\n    1, 1\n    0, 1\nG 0", 4, "not unitary"),
        ("DEFGATE G:\n    1, 0, 0\n", 1, "not square"),
        ("DEFGATE G AS PERMUTATION:\n    0, 0\nG 0", 3, "no permutation"),
        ("DEFGATE G p AS PAULI-SUM:\n    XX(1) p", 2, "2 distinct arguments"),
        ("DEFGATE G p AS PAULI-SUM:\n    X(1) q\nG 0", 3, "no argument q"),
        ("DEFGATE G p AS SEQUENCE:\n    RESET p", 2, "only gate applications"),
        ("DEFCIRCUIT A:\nH 0", 1, "no indented body"),
        ("DEFCIRCUIT A:\n    B\nDEFCIRCUIT B:\n    A\nA", 4, "recursive"),
        ("DEFCIRCUIT A:\n    LABEL @in\nA\nJUMP @in", 4, "defined 0 times"),
        ("LABEL @a\nLABEL @a", 1, "defined 2 times"),
        ("DECLARE a BIT\nDECLARE a OCTET", 2, "declared twice"),
        ("DECLARE a BIT[2]\nMEASURE 0 a[2]", 2, "not declared"),
        ("DECLARE a REAL\nMEASURE 0 a", 2, "REAL"),
        ("DECLARE a OCTET\nDECLARE b BIT[4] SHARING a OFFSET 5 BIT", 2, "past the end"),
        ("DECLARE a BIT SHARING a", 1, "shares it back"),
        ("DECLARE a BIT\nMOVE a 2", 2, "operands BIT, 2"),
        ("DECLARE a INTEGER\nMOVE a 1.5", 2, "operands INTEGER, 1.5"),
        ("DECLARE a INTEGER\nSHL a -1", 2, "operands INTEGER, -1"),
        ("H q", 1, "q is neither a qubit"),
    ],
)
def test_invalid_text_reports_line_and_cause(text, line, cause):
    with pytest.raises(InvalidText, match=cause) as error:
        read_quil(text)
    assert error.value.line == line


@pytest.mark.parametrize(
    ("text", "construct"),
    [
        ('H 0\nINCLUDE "other.quil"', "INCLUDE"),
        ("RX(f(1)) 0\nEXTERN f", "EXTERN"),
        ("H 0\nRX(tan(1)) 0", "the function tan"),
        ('H 0\nDEFCAL X 0:\n    PULSE 0 "rf" flat(duration: 1e-8)', "DEFCAL"),
        ('H 0\nX 0; SHIFT-PHASE 0 "rf" 1', "SHIFT-PHASE"),
        ('DEFCIRCUIT A:\n    PRAGMA ADD-KRAUS X 0 "(1 0 0 1)"\nA', "ADD-KRAUS"),
        ("DECLARE t REAL\nRX(cis(t)*cis(-t)) 0", "complex arithmetic"),
        ("DECLARE t REAL; DECLARE b BIT\nLT b t 1.0", "uninitialized REAL"),
        ("DECLARE n INTEGER\nDECLARE t REAL SHARING n\nMOVE n 1; RX(t) 0", "SHARING the bits of a REAL"),
        (f"DECLARE n INTEGER\nMOVE n {1 << 63}", "more than 64 bits"),
        ("DECLARE a INTEGER\nDIV a 0", "run-time error .DIV divides by zero"),
        ("DECLARE a INTEGER[2]; MOVE a -1\nLOAD a[1] a a[0]", r"run-time error .a\[-1\]"),
        (
            "DECLARE t REAL; DECLARE b BIT; LABEL @a; H 0; MEASURE 0 b\nADD t 1; JUMP-WHEN @a b; RX(t) 0",
            "ADD on the REAL t",
        ),
    ],
)
def test_unsupported_text_reports_line_and_construct(text, construct):
    with pytest.raises(UnsupportedText, match=f"line 2: .*{construct}"):
        read_quil(text)


def chain_circuits(gate_count, first_body, body):
    definitions = (
        f"DEFCIRCUIT C{index + 1}(%a):\n    {body.format(f'C{index}')}\n" for index in range(gate_count)
    )
    return f"DEFCIRCUIT C0(%a):\n    {first_body}\n{''.join(definitions)}DECLARE t REAL\nC{gate_count}(t)"


@pytest.mark.parametrize(
    "text",
    [
        f"H {10**12}",
        f"RX({'-' * 5000}1) 0",
        f"RX({'1^' * 5000}1) 0",
        f"H {'1' * 5000}",
        chain_circuits(2000, "H 0", "{0}(%a)"),
        chain_circuits(40, "RESET 0", "{0}(%a); {0}(%a)"),
        chain_circuits(40, "RX(%a) 0", "{0}(%a + %a)"),
        chain_circuits(40, "RX(%a) 0; RESET 0", "{0}(%a + %a)"),
        "DEFCIRCUIT R:\n    RESET\nH 999999\n" + "R\n" * 1000,
    ],
    ids=lambda text: text[:12],
)
def test_reader_raises_too_large_beyond_limits(text):
    with pytest.raises(TooLarge):
        read_quil(text)

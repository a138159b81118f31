import math

import numpy as np
import pytest
from qiskit import QuantumCircuit, qasm2, qasm3
from qiskit.circuit.library import get_standard_gate_name_mapping

from bloqs import GATES
from qcross import reference
from qcross.formats import InvalidText, UnsupportedText, read_qasm2, read_qasm3
from qcross.program import Operation, Program, Register, Symbol, evaluate_angle

QASM2_HEADER = 'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[3];\ncreg c[3];\n'
QASM3_HEADER = 'OPENQASM 3.0;\ninclude "stdgates.inc";\nqubit[3] q;\nbit[3] c;\n'


def read_with_header(version, body):
    return read_qasm2(QASM2_HEADER + body) if version == 2 else read_qasm3(QASM3_HEADER + body)


def get_outcome(version, body):
    """Return the deterministic final value of the register `c`."""
    program = read_with_header(version, body)
    distribution = reference.distribution(program, [program.registers[0].bits[::-1]])
    (key,) = (key for key, probability in distribution.items() if probability > 1e-9)
    return int(key, 2)


@pytest.mark.parametrize(("dumps", "reader"), [(qasm2.dumps, read_qasm2), (qasm3.dumps, read_qasm3)])
def test_reader_accepts_standard_gates_exported_by_qiskit(dumps, reader):
    circuit, operations = QuantumCircuit(4), []
    for name, gate in get_standard_gate_name_mapping().items():
        if name in GATES:
            angles = [0.3 + 0.7 * i for i in range(len(gate.params))]
            circuit.append(gate.base_class(*angles), range(gate.num_qubits))
            operations.append(Operation(name, range(gate.num_qubits), angles))
    assert reference.difference(Program(4, operations), reader(dumps(circuit))).distance < 1e-9


@pytest.mark.parametrize(
    ("gate", "definition"),
    [
        ("x", "U(π, 0, π) a; gphase(-π/2);"),
        ("h", "U(π/2, 0, π) a; gphase(-π/4);"),
        ("sx", "pow(0.5) @ x a;"),
        ("tdg", "inv @ pow(0.5) @ s a;"),
        ("p(0.3)", "ctrl @ gphase(0.3) a;"),
        ("rz(0.3)", "gphase(-0.3/2); U(0, 0, 0.3) a;"),
        ("u2(0.3, 0.5)", "gphase(-(0.3+0.5+π/2)/2); U(π/2, 0.3, 0.5) a;"),
        ("u3(0.2, 0.3, 0.5)", "gphase(-(0.3+0.5+0.2)/2); U(0.2, 0.3, 0.5) a;"),
    ],
)
def test_library_gate_matches_definition_including_phase(gate, definition):
    library_program = read_with_header(3, f"negctrl @ {gate} q[2], q[0];")
    defined_program = read_with_header(3, f"gate g a {{ {definition} }} negctrl @ g q[2], q[0];")
    np.testing.assert_allclose(
        reference.unitary(library_program), reference.unitary(defined_program), atol=1e-12
    )


@pytest.mark.parametrize(
    ("version", "text", "expected"),
    [
        (2, "1/2", 0.5),
        (2, "-2^2", -4),
        (2, "2^3^2", 512),
        (2, "2*2^-1", 1),
        (2, "1-2-3", -4),
        (2, "ln(exp(.5e1))", 5),
        (3, "1/2", 0),
        (3, "-7/2", -3),
        (3, "1./2", 0.5),
        (3, "2**3**2", 512),
        (3, "tau - arccos(-1) + 0x1_0", math.pi + 16),
    ],
)
def test_reader_evaluates_angle_expression(version, text, expected):
    assert read_with_header(version, f"rz({text}) q[0];").operations[0].params == (pytest.approx(expected),)


@pytest.mark.parametrize(
    ("version", "body", "expected"),
    [
        (2, "x q[0]; measure q -> c; if (c == 1) x q; measure q -> c;", 0b110),
        (2, "qreg for[1]; gate swap a { x a; } swap for; cx for[0], q; reset q[1]; measure q -> c;", 0b101),
        (2, "opaque delay(t) a; delay(5) q; u0(1) q; x q[2]; barrier q, q[0]; measure q -> c;", 0b100),
        (3, "let a = q[{2, 0}] ++ q[1:1]; x a[0]; c = measure q;", 0b100),
        (3, "x q[-2:]; c[2:-1:0] = measure q;", 0b011),
        (3, "for int i in [0:2:2] { x q[i]; } c = measure q;", 0b101),
        (3, "for int i in {1, 2, 3} { rx(pi * i) q[0]; if (true) break; } c = measure q;", 0b001),
        (3, "while (c < 5) { c += 2; if (c != 4) continue; c ^= 1; }", 5),
        (3, 'c = "011"; int n; n = c; switch (n) { case 1, 2 { c = 0; } default { c = ~c; } }', 0b100),
        (3, "uint[2] n = 3; c = uint[3](n) + 1;", 4),
        (3, "uint[2] n = 3; c = n + 1;", 4),
        (3, "c = 7; c = ~uint[2](c) | 4;", 4),
        (3, "c = 1; { bit[3] c = 6; } bool b = c; if (b && !c[1]) c <<= 1; else c = 0;", 2),
        (3, "const int n = 1; stretch g; box[g] { delay[2 * g] q; x q[n]; } measure q -> c;", 0b010),
        (3, "h q[0]; measure q[0]; reset q; bit b = measure q[0]; c[0] = !b;", 1),
    ],
)
def test_reader_preserves_measurement_outcome(version, body, expected):
    assert get_outcome(version, body) == expected


def test_read_qasm3_binds_input_values_to_symbols():
    text = "input float[64] a; input angle b; qubit q; gphase(2 * a + b);"
    program = read_qasm3(text, {"a": 0.25})
    assert program.symbols == (Symbol("a", 0.25), Symbol("b", 0.0))
    assert evaluate_angle(program.operations[0].params[0]) == 0.5


def test_read_qasm3_numbers_qubits_in_declaration_order():
    program = read_qasm3('include "stdgates.inc"; qubit b; qreg a[2]; creg m[1]; cx a[1], b;')
    assert program.operations == (Operation("cx", (2, 0)),)
    assert program.qubit_registers == (Register("b", 1), Register("a", 2))
    assert program.registers == (Register("m", 1),)
    assert read_qasm3('include "stdgates.inc"; x $3; // $9') == Program(4, [Operation("x", (3,))])


@pytest.mark.parametrize(
    ("version", "body", "expected_message"),
    [
        (2, "iswap q[0], q[1];", "no gate named 'iswap'"),
        (2, "creg Upper[1];", "expected 'identifier', but found 'Upper'"),
        (2, "creg pi[1];", "found 'pi'"),
        (2, "creg h[1];", "'h' is already defined"),
        (2, "if (c[0] == 1) x q;", "expected '=='"),
        (2, "if (c == 1) barrier q;", "found 'barrier'"),
        (2, "gate g a { g a; }", "no gate named 'g'"),
        (2, "gate g a { x q; }", "'q' is not defined"),
        (2, "gate g(a) a { }", "'a' is already defined"),
        (2, "rx q;", "takes 1 parameters, not 0"),
        (2, "x q[3];", "outside a register"),
        (2, "x c;", "a qubit is needed"),
        (2, "cx q, q[0];", "same qubit twice"),
        (2, "qreg r[2]; cx q, r;", "broadcast"),
        (2, "measure q -> c[0];", "3 qubits are measured into 1 bits"),
        (2, "rx(1/0) q;", "not defined at"),
        (2, "x q", "found the end"),
        (3, "sxdg q;", "no gate named 'sxdg'"),
        (3, "ctrl @ x q[0];", "takes 2 qubits, not 1"),
        (3, "bit for;", "syntax error at 'for'"),
        (3, "bit a#;", "token recognition"),
        (3, "break;", "outside loop"),
        (3, "rx(abs(1)) q;", "no function named 'abs'"),
        (3, "input float t0; gate g a { rx(t0) a; }", "'t0' is not defined"),
        (3, "if (true) { bool b; } if (b) x q;", "'b' is not defined"),
        (3, "switch (1) { case 1 {} case 1 {} }", "same value twice"),
        (3, "x q[-4:0];", "the index -4 is outside"),
        (3, "x q[1:3];", "the index 3 is outside"),
        (3, "x q[2:-1:-5];", "the index -5 is outside"),
        (3, "x q[{0, 3}];", "the index 3 is outside"),
        (3, "x q[2:1];", "empty range"),
        (3, "c[0:0:2] = 0;", "step of a range is zero"),
        (3, "if (c[0]) x q[3];", "the index 3 is outside"),
        (3, "for int i in [0:3] x q[i];", "the index 3 is outside"),
        (3, "int n = 2; qubit[n] r;", "compile-time constant"),
        (3, "def f() -> int { return 1; } const int n = f();", "compile-time constant"),
        (3, "const int n = 1; n = 2;", "not const"),
        (3, "const int n = 1.5;", "without a cast"),
        (3, "uint[0] n;", "must be positive"),
        (3, "bit[2] b = c;", "bit[3] cannot be converted to bit[2]"),
        (3, "c = bit[3](1.5);", "float cannot be converted to bit[3]"),
        (3, "angle[3] a; int n = int(a);", "angle[3] cannot be converted to int"),
        (3, "float f = 1ns;", "duration cannot be converted"),
        (3, "int n = 1.5 & 1;", "& is not defined for float and int"),
        (3, "def f() { x q; }", "'q' is not defined"),
        (3, "if (false) { x missing; }", "'missing' is not defined"),
        (3, "{ qubit r; }", "global scope"),
        (3, "def f(qubit a) { } f q[0];", "applied like a gate"),
        (3, "def f(qubit a, qubit b) { } f(q[0], q[0]);", "same qubit twice"),
        (3, "def f(qubit[2] a) { } f(q);", "needs 2 qubits"),
        (3, "def f() { } int n = f();", "no value"),
        (3, "def f() -> bit { } c[0] = f();", "without returning"),
        (3, "array[int, 2] a = {1, 2, 3};", "shape [2]"),
        (3, "array[int, 2] a; def f(readonly array[int, 2] b) { b[0] = 1; } f(a);", "readonly"),
        (3, "end; x missing;", "missing"),
    ],
)
def test_reader_reports_line_and_cause_of_invalid_text(version, body, expected_message):
    with pytest.raises(InvalidText, match=r"^line 5: ") as exc_info:
        read_with_header(version, body)
    assert expected_message in str(exc_info.value)


@pytest.mark.parametrize(
    ("version", "body"),
    [
        (2, "opaque g a; g q;"),
        (2, 'include "mine.inc";'),
        (3, "extern f(int) -> bit;"),
        (3, "extern f -> bit;"),
        (3, "defcal x a { }"),
        (3, "input bool b;"),
        (3, "output float f;"),
        (3, "if (uint[3](c) in {0, 3}) x q;"),
        (3, "x q[uint[3](c)];"),
        (3, "let a = q[int(c[0])];"),
        (3, "bit[13] wide; rx(uint[13](wide)) q;"),
        (3, "float f = 1; while (c[0]) { f *= 2; c = measure q; } rx(f) q;"),
        (3, "input float a; if (a > 0) x q;"),
        (3, "input float a; rx(angle[4](a)) q;"),
        (3, "rx(10dt / 1ns) q;"),
        (3, "rx(arctan(1.0 / 0)) q;"),
        (3, "int[4] n; bit[4] b = n[-1:-4];"),
        (3, "def f() -> bit { end; } c[0] = f();"),
    ],
)
def test_reader_reports_unsupported_construct(version, body):
    with pytest.raises(UnsupportedText, match=r"^line 5: "):
        read_with_header(version, body)


@pytest.mark.parametrize(
    "statement", ["if (c == 0) ", "if (c == 0) x q; else\n", "gate g a", "while (c == 1)"]
)
def test_read_qasm3_rejects_statement_without_body(statement):
    with pytest.raises(InvalidText, match="line 3: syntax error at the end"):
        read_qasm3(f'OPENQASM 3.0;\ninclude "stdgates.inc"; qubit q; bit c;\n{statement}')

"""Tests of OpenQASM 3's classical types, subroutines and control flow, and of version detection."""

import math
from unittest.mock import patch

import pytest

from qcross import limits, reference
from qcross.cases import plugins
from qcross.formats import InvalidText, TooLarge, UnsupportedText, read_qasm, read_qasm3
from qcross.program import For, Operation, Register, evaluate_angle, walk
from qcross.translation.files import ReadOptions, read_source
from qcross.translation.translator import translate_source

HEADER = 'include "stdgates.inc"; qubit[4] q; bit[4] c; '
MEASURE_THREE = "x q[0:1]; bit[2] m = measure q[0:1]; reset q; "
"""Sets `m` to 3, a value that is unknown at read time."""


def get_outcome(body, **values):
    program = read_qasm3(HEADER + body, values)
    distribution = reference.distribution(program, [program.registers[0].bits[::-1]])
    (key,) = (key for key, probability in distribution.items() if probability > 1e-9)
    return int(key, 2)


@pytest.mark.parametrize(
    ("declarations", "condition"),
    [
        ("uint[3] a = 7; uint[9] b = a * a;", "b == 49"),
        ("uint[3] a = 7; a += 2;", "a == 1"),
        ("int[4] a = 7; a += 1;", "a == -8 && a >> 1 == -4 && uint[4](a) == 8"),
        ("uint[8] a = 0;", "a - 1 < 0"),
        ("uint[64] a = 0;", "a - 1 > 0 && -1 > a"),
        ("", "-7 / 2 == -3 && -7 % 2 == -1 && mod(7, -2) == 1 && int(-2.9) == -2"),
        ("bool b; b = 4; bit d; d = 2;", "b && d"),
        ('const bit[3] k = "101";', 'k << 1 == "010" && ~k == "010" && k[-1] && k[1:2] == "10"'),
        ("const uint[6] k = 37;", "rotl(k, 3) == 44 && rotr(k, -3) == 44 && popcount(k) == 3"),
        ('int[8] a = 15; a[4:7] = "1010";', "a == -81"),
        (
            "angle[4] a = 7 * pi / 8; angle[4] b = pi / 8;",
            'a + b == pi && bit[4](b - a) == "1010" && a / b == 7',
        ),
        (
            "angle[4] a = pi / 4;",
            'bit[4](-a) == "1110" && bit[4](a << 3) == 0 && bit[2](angle[2](a * 2)) == 1',
        ),
        ("angle[8] a = tau * (127. / 512.);", "bit[8](a) == 64"),
        ("float[32] f = 0.1;", "f != 0.1 && f == float[32](0.1)"),
        ("complex w = (1 + 2im) * (3 - 1im);", "real(w) == 5 && imag(w) == 5 && imag(sqrt(-4 + 0im)) == 2"),
        ("duration d = 2ms;", "floor(d / 300\N{GREEK SMALL LETTER MU}s) == 6"),
        ("int a = +3;", "-+a == -3 && 1 + +a == 4 && a * +2 == 6"),
        (
            "array[int[8], 2, 2] a = {{1, 2}, {3, 4}}; a[0] = a[1]; a[1, 0][2] = 1;",
            "a[0][1] + a[-1, 0] == 11",
        ),
        ("array[uint, 2] a = {1, 2}; array[uint, 3] b = a ++ a[0:0];", "b[2] == 1 && sizeof(b) == 3"),
        ('bit[2] a = "01"; bit[2] b; let both = a ++ b; both[3] = 1;', "b[1] && both[0:1] == 1"),
        ("int a = 1; { a *= 2; int a = 5; a += 1; }", "a == 2"),
        ("int n = 0;", "n == 0 || 1 / n == 0"),
        ("def f(int n) -> int { if (n < 2) return 1; return n * f(n - 1); }", "f(5) == 120"),
        ("def f(int n) { n = 0; } int n = 4; f(n);", "n == 4"),
        (
            "def f(mutable array[int, #dim=1] a) { a[0] = sizeof(a); } array[int, 4] a; f(a[1:3]);",
            "a[1] == 3",
        ),
        ("float sum; array[float, 2] a = {0.5, 2}; for float f in a { sum += f; f = 0; }", "sum + a[0] == 3"),
        ("int n; for uint[2] i in [3:4] n += i;", "n == 3"),
    ],
)
def test_read_qasm3_evaluates_constant_expressions(declarations, condition):
    assert get_outcome(f"{declarations} if ({condition}) x q[0]; c = measure q;") == 1


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("x q[uint[2](m)]; c = measure q;", 0b1000),
        ("uint[2] n = m; if (n < 3) x q[n + 1]; else x q[0]; c = measure q;", 0b0001),
        ("for int i in [1:uint[2](m)] x q[i]; c = measure q;", 0b1110),
        ("rx(uint[2](m) * pi / 3) q[1]; pow(uint[2](m)) @ x q[0]; c = measure q;", 0b0011),
        ("angle[2] a = angle[2](m); a <<= 1; rx(a) q[2]; c = measure q;", 0b0100),
        ("float f = 0; if (m[0]) f = pi / 2; if (m[1]) f *= 2; rx(f) q[0]; c = measure q;", 1),
        ("float f; switch (int[2](m)) { case -1 { f = pi; } case 1 { f = 1; } } rx(f) q; c = measure q;", 15),
        ("array[int, 4] a = {5, 6, 7, 9}; c = a[uint[2](m)];", 9),
        ("array[uint[2], 2] a = {m, 1}; a = a[1:1] ++ a[0:0]; c = a[0] * 4 + a[1];", 7),
        ("c = m + m;", 2),
        ("c = uint[2](m) + uint[2](m) + m[0] + m[1];", 8),
        ("for bit b in m c += b;", 2),
        ("c[0] = 1; x q[0]; c[0] ^= measure q[0]; c[1] |= measure q[0];", 0b0010),
        ("def f(qubit a) -> bit { x a; return measure a; } x q[1 + f(q[0])]; c = measure q;", 0b0101),
        ("def f(qubit a) -> bool { x a; return true; } bool b = m[0] || f(q[0]); c = measure q;", 0),
        ("def f(qubit a) -> bit { x a; return measure a; } while (f(q[0])) c += 1;", 1),
        ("def f(bit[4] b) -> uint { return popcount(b); } bit[2] k = 1; c = f(m ++ k);", 3),
        ("def stop() { end; } c = 1; if (m[0]) stop(); c = 2;", 1),
        ("c = 1; end; bit later; later = 1; c = 2;", 1),
        ("for int i in [0:3] { x q[i]; if (m[1] && i == 1) break; } c = measure q;", 0b0011),
        ("x q[-1:0]; nop q; if (m[0]) {\npragma note\n} c = measure q;", 0b1001),
        ("x q[1:2:4]; c = measure q;", 0b1010),
    ],
)
def test_read_qasm3_lowers_measurement_dependent_code(body, expected):
    assert get_outcome(MEASURE_THREE + body) == expected


def test_outcome_prefers_outputs_to_bit_registers():
    program = read_qasm3(HEADER + "output int[3] n; int unused = 1; c = measure q; n = c[0:2];")
    assert program.registers == (Register("c", 4, "variable"), Register("n", 3))


def test_outcome_defaults_to_measured_variables():
    program = read_qasm3("qubit q; angle[2] a; int n = 1; measure q -> a[0];")
    assert program.registers == (Register("a", 2),)


def test_read_qasm3_binds_integer_input():
    assert get_outcome("input uint[2] n; x q[n]; c = measure q;", n=2) == 0b0100
    with pytest.raises(UnsupportedText, match="cannot hold 4"):
        get_outcome("input uint[2] n;", n=4)


def test_read_qasm3_wraps_symbolic_angle_of_controlled_gate():
    program = read_qasm3(HEADER + "input array[angle, 2] a; crx(a[0] - a[1]) q[0], q[1];", {"a[1]": 1.0})
    assert evaluate_angle(program.operations[0].params[0]) == pytest.approx(math.tau - 1)


def test_read_qasm3_unrolls_loop_only_if_index_value_is_required():
    (loop,) = read_qasm3(HEADER + "for int i in [0:3] rx(i * 0.5) q[0];").operations
    assert isinstance(loop, For)
    program = read_qasm3(HEADER + "for int i in [0:2] rx(angle[2](i * 1.0)) q[0];")
    angles = [node.params[0] for node in walk(program.operations) if isinstance(node, Operation)]
    assert angles == [0, math.pi / 2, math.pi / 2]


@pytest.mark.parametrize(
    ("body", "expected_message"),
    [
        ("def f() { f(); } f();", "nested more than"),
        ("def f(int n) { if (n > 0) { f(n - 1); f(n - 1); } } f(12);", "subroutine calls"),
        ("int n; while (n >= 0) n += 1;", "`while` iterations"),
        ("def f(qubit[4] a) { for int i in [0:9999] h a; } for int i in [0:9999] f(q);", "operations"),
        ("array[float, 2000, 2000] a;", "1,000,000"),
        ("int n = 1 << (1 << 40);", "1,000,000 bits"),
    ],
)
def test_read_qasm3_enforces_size_limits(body, expected_message):
    with patch.object(limits, "MAX_STEPS", 500), pytest.raises(TooLarge, match=expected_message):
        read_qasm3(HEADER + body)


@pytest.mark.parametrize(
    ("text", "suffix", "expected"),
    [
        ("qreg q[1]; U(1/2, 0, 0) q[0];", ".qasm2", 0.5),
        ("qreg q[1]; U(1/2, 0, 0) q[0];", ".qasm3", 0),
        ("// OPENQASM 3;\nOPENQASM 2.0; qreg q[1]; U(1/2, 0, 0) q[0];", ".qasm3", 0.5),
        ("/*\nOPENQASM 2.0; */ OPENQASM 3.2; qreg q[1]; U(1/2, 0, 0) q[0];", ".qasm2", 0),
        ('include "qelib1.inc"; qreg q[1]; rx(1/2) q[0];', ".qasm", 0.5),
        ("qubit q; U(1/2, 0, 0) q;", ".qasm", 0),
        ("qreg q[1]; U(0.25, 0, 0) q[0];", ".qasm", 0.25),
    ],
)
def test_read_qasm_detects_version_from_header_suffix_or_content(text, suffix, expected):
    *_, gate = walk(read_qasm(text, suffix).program.operations)
    assert gate.params[0] == expected


@pytest.mark.parametrize("angle", ["1/2", "2^3"])
def test_read_qasm_rejects_ambiguous_version(angle):
    with pytest.raises(UnsupportedText, match="no version header"):
        read_qasm(f"qreg q[1]; U({angle}, 0, 0) q[0];", ".qasm")


def test_read_qasm_reports_furthest_error_without_header():
    with pytest.raises(InvalidText, match="line 3: the index 1 is outside"):
        read_qasm('include "qelib1.inc";\nqreg q[1];\nh q[1];', ".qasm")


def test_translate_binds_integer_input(tmp_path):
    (path := tmp_path / "input.qasm").write_text(HEADER + "input int n; x q[n]; c = measure q;")
    source = read_source(path, ReadOptions(values={"n": 2.0}))
    translation = translate_source(source, plugins.load_platforms()["qiskit"], {"n": 2.0})
    assert translation.readout.program.operations[0] == Operation("x", (2,))

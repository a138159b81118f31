"""Tests that the parsers' fast paths return the same result as the full parsers."""

from unittest.mock import patch

import pytest
from hypothesis import given, strategies

from qcross.errors import TextError
from qcross.formats import read_qasm2, read_qasm3
from qcross.formats.reading import qasm3_parser, reference_parser

HEADER = 'include "stdgates.inc";\nqubit[2] q;\nbit c;\n'
QASM3_LINES = [
    *(
        "h q[0];",
        "rx(-3*pi/4) q[1]; // {",
        "U(1, .5, -2e-1) q[0];",
        "cx q[0],q[1];",
        "reset q[1];",
        "h q[2];",
    ),
    *("if (c)", "if (c) x q[0];", "else", "{", "}", "for int i in {0, 1}", "ctrl @", "c = measure q[0];"),
    *("/* ;", "*/", "// /*", "pragma x;", "@note y;", ""),
]


QASM2_LINES = [
    *QASM3_LINES[:6],
    *("CX q[1], q[0];", "h $0;", "H q[0];", "h pi[0];", "rz(pi/0) q[0];", "barrier q[0];", "qreg r[1];"),
    *("if (c==1)", "gate g a {", "}", "x a;", "h q[0]", "// x q[0];"),
]


def try_read_text(text, reader=read_qasm3):
    try:
        return reader(text)
    except TextError as error:
        return type(error)


@given(strategies.lists(strategies.sampled_from(QASM3_LINES), max_size=6))
def test_qasm3_fast_path_matches_reference_parser(lines):
    text = HEADER + "\n".join(lines)
    assert try_read_text(text) == try_read_text(text.replace("];", "] ;"))


@given(strategies.lists(strategies.sampled_from(QASM3_LINES), max_size=6))
def test_chunked_parsing_matches_single_chunk(lines):
    text = HEADER + "\n".join(lines)
    expected = try_read_text(text)
    with patch.object(qasm3_parser, "_CHUNK_SIZE", 0):
        assert try_read_text(text) == expected


@given(strategies.lists(strategies.sampled_from(QASM2_LINES), max_size=4))
def test_qasm2_fast_path_matches_full_parser(lines):
    text = 'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[2];\ncreg c[1];\n' + "\n".join(lines)
    assert try_read_text(text, read_qasm2) == try_read_text(text.replace(";", " ;"), read_qasm2)


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "if (c) if (!c) x q[0]; else h q;",
        HEADER + "if (c) { if (c) x q; } else if (c) { h q; } else { z q; }",
        HEADER + "for int i in {0, 1} { rx(-2 ** 2 - i * 3 / 2) q[0]; } c = measure q[0];",
        HEADER + "h q ?;",
        "OPENQASM 4.0; qubit q;",
        "OPENQASM 3.1; qubit q;",
    ],
)
def test_sll_prediction_matches_ll_prediction(text):
    sll_result = try_read_text(text)
    with patch.object(reference_parser, "_try_parse_sll", lambda _: None):
        assert try_read_text(text) == sll_result


def test_chunked_parsing_preserves_line_numbers():
    with (
        patch.object(qasm3_parser, "_CHUNK_SIZE", 0),
        pytest.raises(TextError, match="line 6: there is no gate"),
    ):
        read_qasm3(HEADER + "h q[0];\nif (c) {\n  nonsense q;\n}")

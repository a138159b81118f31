import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qcross.platforms.scripts import assemble_script, format_text_literal
from qcross.runtime.protocol import Frame, SdkError
from qcross.triage.signatures import format_crash_site, normalize_message, sanitize_message


def test_crash_site_uses_innermost_sdk_frame_and_ignores_message():
    frames = (
        Frame("cirq.circuits.circuit", "Circuit.unitary"),
        Frame("cirq.ops.x", "f"),
        Frame("numpy.linalg", "inv"),
    )
    sites = {
        format_crash_site(SdkError("ValueError", message, frames))
        for message in ("bad q(1)", "other message")
    }
    assert sites == {"ValueError in cirq.ops.x.f"}


def test_native_crash_site_uses_normalized_message():
    assert normalize_message("line 19: there is no gate named 'sxdg'") == normalize_message(
        "line 3: there is no gate named 'foo'"
    )
    assert format_crash_site(SdkError("PanicException", "index 3 out of range")) != format_crash_site(
        SdkError("PanicException", "overflow")
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('File "/home/ann/venv/lib/python3.11/site-packages/cirq/a.py"', 'File "cirq/a.py"'),
        ("cannot open /home/ann/x.qasm", "cannot open .../x.qasm"),
        ("<Gate object at 0x7f3a12> in circuit-48", "<Gate object> in circuit"),
        ("rz(pi/2/3/4) see https://example.org/a/b/c", "rz(pi/2/3/4) see https://example.org/a/b/c"),
    ],
)
def test_sanitize_message_removes_only_machine_specific_text(text, expected):
    assert sanitize_message(text) == expected


@given(st.text(alphabet=st.sampled_from("\"'\\\n\r\0 a`é") | st.characters(codec="utf-8")))
def test_text_literal_round_trips_any_string(text):
    assert ast.literal_eval(format_text_literal(text)) == text
    module = ast.parse(assemble_script([f"text = {format_text_literal(text)}"], docstring=text or "x"))
    assert [type(statement) for statement in module.body] == [ast.Expr, ast.Assign]


def test_assemble_script_wraps_long_matrix_by_row():
    rows = ["[0.7071067811865476, 0.7071067811865476j]", "[1e-17, -0.5+0.25j]"]
    matrix, pairs = f"[{', '.join(rows)}]", [[index, index + 1] for index in range(12)]
    preamble = f"short = [[1, 0], [0, 1]]\nedges = {pairs}\nkey = {matrix!r}  # it's {matrix}\n"
    script = assemble_script([f"{preamble}if key:\n    gate = f({matrix}, 1)"])
    assert script == f"{preamble}if key:\n    gate = f([\n        {rows[0]},\n        {rows[1]},\n    ], 1)\n"


def test_assemble_script_removes_unused_imports():
    script = assemble_script(["import io\nfrom a import b, c\nx = b(pi)", "from a import d\ny = d.c"])
    assert script == "from math import pi\n\nfrom a import b, d\n\nx = b(pi)\n\ny = d.c\n"

"""Tests that a script cannot modify the user's files after a skipped pass."""

import pytest

from qcross.translation.files import ReadOptions, read_source

SCRIPT_PREFIX = """
import os, pathlib, shutil
from qiskit import QuantumCircuit, qasm2, transpile
from qiskit.primitives import StatevectorSampler
os.chdir(os.path.dirname(__file__))
circuit = QuantumCircuit(1, 1)
circuit.x(0)
circuit.measure(0, 0)
compiled = transpile(circuit, basis_gates=["rz", "sx"])
"""


@pytest.mark.parametrize(
    ("statements", "is_stopped"),
    [
        ("qasm2.dump(compiled, 'saved.txt')\nassert 'OPENQASM' in open('saved.txt').read()", False),
        (
            "print('b', file=open('saved.txt', 'a'), flush=True)\nassert open('saved.txt').read() == 'ab\\n'",
            False,
        ),
        ("pathlib.Path('new.txt').write_text('b')", False),
        ("os.remove('saved.txt')", True),
        ("os.open('saved.txt', os.O_WRONLY | os.O_TRUNC)", True),
        ("shutil.move('saved.txt', 'new.txt')", True),
    ],
)
def test_write_protection_preserves_files(tmp_path, statements, is_stopped):
    (tmp_path / "saved.txt").write_text("a")
    (tmp_path / "script.py").write_text(f"{SCRIPT_PREFIX}{statements}\nStatevectorSampler().run([compiled])")
    source = read_source(tmp_path / "script.py", ReadOptions())
    assert ["tries to change a file" in reason for reason in source.untranslatable] == [True] * is_stopped
    assert (tmp_path / "saved.txt").read_text() == "a" and not (tmp_path / "new.txt").exists()

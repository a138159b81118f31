import pytest
from pydantic import ValidationError

from qcross.execution.executor import decode_program
from qcross.formats import UnsupportedText


def make_rotation_data(angle):
    return {"num_qubits": 1, "operations": [{"name": "rx", "qubits": [0], "params": [angle]}]}


def test_only_excessive_nesting_makes_an_output_unsupported():
    angle = {"name": "t", "value": 1.0}
    for _ in range(300):
        angle = {"operator": "+", "operands": (angle, 1.0)}
    with pytest.raises(UnsupportedText, match="nested too deeply"):
        decode_program(make_rotation_data(angle))
    with pytest.raises(ValidationError):
        decode_program(make_rotation_data([]))

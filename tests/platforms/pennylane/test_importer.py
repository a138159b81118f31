"""Tests of tape import in SDK processes, users' scripts and `qcross.testing`."""

from importlib.util import find_spec

import pytest

from qcross import reference
from qcross.errors import BadInput
from qcross.platforms.pennylane import PLATFORM
from qcross.program.codec import from_data
from qcross.runtime.protocol import Request
from qcross.testing import check_transform
from qcross.translation.files import ReadOptions, read_source

pytestmark = pytest.mark.skipif(not find_spec("pennylane"), reason="The pennylane extra is not installed.")


@pytest.fixture(name="qml")
def provide_qml():
    return pytest.importorskip("pennylane")


def import_operations(sdk_processes, operations):
    code = (
        "import pennylane as qml\nwires = [0, 1]\nm = qml.measure(0)\n"
        f"circuit = qml.tape.QuantumScript([{operations}])"
    )
    return sdk_processes["pennylane"].run(
        Request(code, "circuit", reset_namespace=True), sdk_processes.timeout_seconds
    )


@pytest.mark.parametrize(
    ("operations", "message"),
    [
        ("qml.ops.Conditional(m, qml.X(1)), *m.measurements", "before its measurement"),
        ("qml.X(7)", "does not have"),
        ("qml.RX(np.nan, 0)", "not a finite number"),
    ],
)
def test_invalid_tape_is_reported(sdk_processes, operations, message):
    assert message in import_operations(sdk_processes, operations).invalid_circuit_message


def test_unknown_operator_is_a_harness_error(sdk_processes):
    assert "AQFT" in import_operations(sdk_processes, "qml.AQFT(1, [0, 1])").harness_error.message


def test_step_skips_operator_with_zeroed_work_wire(sdk_processes):
    reply = import_operations(
        sdk_processes, 'qml.ops.Controlled(qml.RX(1, 0), 1, work_wires=["w"], work_wire_type="zeroed")'
    )
    assert "clean-ancilla" in PLATFORM.get_step("decompose").get_skip_reason(from_data(reply.value), {})


def test_sdk_process_does_not_import_cirq(sdk_processes):
    request = Request(
        "import sys\nassert 'pennylane' in sys.modules and 'cirq' not in sys.modules", reset_namespace=True
    )
    assert not sdk_processes["pennylane"].run(request, sdk_processes.timeout_seconds).error


def test_read_source_captures_qnode_call(tmp_path):
    path = tmp_path / "script.py"
    path.write_text(
        "import pennylane as qml\n"
        "@qml.qnode(qml.device('default.qubit'))\n"
        "def circuit(angle):\n"
        "    qml.AngleEmbedding([angle], wires=['a'])\n"
        "    qml.CNOT(['a', 5])\n"
        "    return qml.probs(wires=[5]), qml.expval(qml.X('a'))\n"
        "circuit(3.141592653589793)\n"
        "raise SystemExit('The script continued.')\n"
    )
    source = read_source(path, ReadOptions())
    # Wire 5 is 1, and X has either eigenvalue on wire 'a'.
    assert reference.distribution(source.program, [source.program.bits]) == pytest.approx(
        {"10": 0.5, "11": 0.5}
    )
    assert any("5, 'a'" in note for note in source.notes)
    assert any("eigenbasis" in note for note in source.notes), source.notes


def test_check_transform_accepts_transforms_and_pipelines(qml):
    @qml.transform
    def drop_phases(tape):
        output_tape = tape.copy(
            operations=[operation for operation in tape.operations if operation.name != "S"]
        )
        return [output_tape], lambda results: results[0]

    check_transform(qml.transforms.remove_barrier, samples=10)
    check_transform(qml.CompilePipeline(qml.transforms.remove_barrier), samples=10)
    with pytest.raises(AssertionError) as exception_info:
        check_transform(drop_phases, samples=100)
    assert "─s─" in str(exception_info.value).lower()


def test_check_transform_rejects_multiple_tapes(qml):
    def duplicate_tape(tape):
        return [tape, tape], sum

    with pytest.raises((BadInput, AssertionError), match="2 tapes"):
        check_transform(qml.transform(duplicate_tape), samples=5)

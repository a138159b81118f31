"""End-to-end tests of `equivalent`, and of `translate` to a text format."""

import json

import pytest
from support import run_qcross

from qcross.formats import read_qasm3
from qcross.program import Program
from qcross.testing import assert_equivalent


@pytest.fixture(name="run_equivalent")
def provide_run_equivalent(tmp_path):
    def run_equivalent(first_text, second_text, *options):
        """Each text is OpenQASM 3 without its header, or Python if it starts with an import."""
        paths = []
        for name, text in (("a", first_text), ("b", second_text)):
            is_python = text.startswith(("import ", "from "))
            paths.append(tmp_path / f"{name}.{'py' if is_python else 'qasm'}")
            paths[-1].write_text(text if is_python else f'OPENQASM 3.0; include "stdgates.inc"; {text}')
        result = run_qcross("equivalent", *paths, "--timeout", 600, *options, cwd=tmp_path)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return run_equivalent


def test_each_verdict_has_its_exit_status(run_equivalent):
    result = run_equivalent("qubit q; s q;", "qubit r; t r; t r;")
    assert (result.returncode, result.stdout) == (0, "The circuits are equivalent (by simulation).\n")
    result = run_equivalent("qubit q; s q;", "qubit q; t q;")
    assert result.returncode == 1 and "On the input |1>" in result.stdout
    template = "qubit[30] q; bit c; t q; c = measure q[0]; if (c) {} q[1];"
    result = run_equivalent(template.format("x"), template.format("y"), "--json")
    assert (result.returncode, json.loads(result.stdout)["verdict"]) == (4, "undecided")


def make_rotations(declared_names, used_names):
    declarations = "".join(f"input float {name}; " for name in declared_names)
    gates = "".join(f"rx({name}) q[{index}]; " for index, name in used_names)
    return f"{declarations}qubit[5] q; {gates}"


def test_renamed_symbols_are_matched(run_equivalent):
    original, port = (
        make_rotations("abc", enumerate("abc")),
        make_rotations("uvw", [(1, "u"), (2, "v"), (0, "w")]),
    )
    document = json.loads(run_equivalent(original, port, "--json").stdout)
    assert (document["verdict"], document["symbols"]) == ("equivalent", {"a": "w", "b": "u", "c": "v"})
    document = json.loads(run_equivalent(original, port, "--rename", "a=u", "--json").stdout)
    assert document["verdict"] == "different" and set(document["values"]) == {"a", "b", "c"}


def test_too_many_matchings_give_different_only_if_none_can_fit(run_equivalent):
    original = make_rotations("abcde", enumerate("abcde"))
    port = make_rotations("jklmn", zip((1, 0, 2, 3, 4), "jklmn", strict=True))
    result = run_equivalent(original, port)
    assert result.returncode == 4 and "--rename" in result.stdout
    assert run_equivalent(original, port, "--rename", "a=k").returncode == 0
    assert run_equivalent(original, port + "h q[0];").returncode == 1


def test_layout_and_measurement_options(run_equivalent):
    original = "qubit[2] q; h q[0]; cx q[0], q[1];"
    routed = "qubit[3] q; bit[3] c; h q[2]; swap q[2], q[1]; cx q[1], q[0]; c = measure q;"
    result = run_equivalent(original, routed)
    assert (
        result.returncode == 1
        and "--ignore-measurements" in result.stderr
        and "--initial-layout" in result.stderr
    )
    options = "--ignore-measurements", "--initial-layout", "2,0"
    assert run_equivalent(original, routed, *options).returncode == 1
    assert run_equivalent(original, routed, *options, "--final-layout", "[1, 0]").returncode == 0


@pytest.mark.parametrize("qubit_count", [3, 30])
def test_saved_input_distinguishes_circuits(run_equivalent, tmp_path, qubit_count):
    texts = [f"qubit[{qubit_count}] q; t q; cx q[0], q[1]; {gate}" for gate in ("", "cp(0.5) q[1], q[2];")]
    assert run_equivalent(*texts, "--save-input", "input.qasm").returncode == 1
    preparation = read_qasm3((tmp_path / "input.qasm").read_text()).operations
    programs = (read_qasm3(f'include "stdgates.inc"; {text}') for text in texts)
    with pytest.raises(AssertionError):
        assert_equivalent(
            *(Program(qubit_count, preparation + item.operations) for item in programs), from_zeros=True
        )


def test_script_passes_run_and_layout_is_undone(run_equivalent):
    script = """from qiskit import QuantumCircuit, transpile
circuit = QuantumCircuit(3)
circuit.h(0)
circuit.cx(0, [1, 2])
circuit.cp(0.1, 1, 2)
compiled = transpile(circuit, coupling_map=[[0, 1], [1, 2], [2, 3]], basis_gates=["u", "cx"], approximation_degree={})
"""
    original = "qubit[3] q; h q[0]; cx q[0], q[1]; cx q[0], q[2]; cp(0.1) q[1], q[2];"
    for approximation_degree, exit_status in ((1.0, 0), (0.5, 1)):
        result = run_equivalent(original, script.format(approximation_degree), "--circuit-b", "compiled")
        assert result.returncode == exit_status, result.stderr


def test_different_observables_are_not_equivalent(run_equivalent):
    script = """import pennylane as qml
tape = qml.tape.QuantumScript([qml.H(0), qml.CNOT([0, 1])], [qml.expval(qml.X(0))])
"""
    result = run_equivalent(script, "qubit[2] q; h q[0]; cx q[0], q[1];")
    assert (
        result.returncode == 4
        and "the circuits agree, but QCross cannot compare observables" in result.stdout
    )


def test_angle_that_only_sdk_evaluates_is_not_matched_as_symbol(run_equivalent):
    script = (
        "import sympy\nfrom pytket import Circuit\ncircuit = Circuit(1).Rx(sympy.sinh(sympy.Symbol('a')), 0)"
    )
    port = "input float b; qubit q; rx(b) q;"
    assert "only its SDK can evaluate" in run_equivalent(script, port).stdout
    assert run_equivalent(script, port, "--bind", "a=0.5", "--bind", "b=1.637069183680").returncode == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--rename a", "--rename takes OLD=NEW"),
        ("--rename tehta=theta", "Did you mean 'theta'?"),
        ("--bind tehta=1", "Did you mean 'theta'?"),
        ("--initial-layout 0,0", "distinct qubit indices"),
        ("--initial-layout 0", "has 1 entries, but A has 2 qubits"),
        ("--final-layout 0,5", "B has no qubit 5"),
        ("--ancillas 9", "neither circuit has the qubit 9"),
        ("--tol nan", "tol must be"),
    ],
)
def test_invalid_option_is_bad_input(run_equivalent, options, message):
    text = "input float theta; qubit[2] q; rx(theta) q[0];"
    result = run_equivalent(text, text, *options.split())
    assert result.returncode == 2 and message in result.stderr


def test_translation_to_quil_is_equivalent(tmp_path):
    source = 'include "stdgates.inc"; input float θ; qubit[2] q; bit[2] c; cry(θ) q[0], q[1]; c = measure q;'
    (tmp_path / "a.qasm").write_text(source, encoding="utf-8")
    (tmp_path / "a.quil").write_text(run_qcross("translate", tmp_path / "a.qasm", "--to", "Quil").stdout)
    result = run_qcross("equivalent", tmp_path / "a.qasm", tmp_path / "a.quil")
    assert result.returncode == 0 and "θ = theta" in result.stdout

"""Tests of `compare` on users' text and circuit objects, against the real SDKs."""

import math
from contextlib import contextmanager

import pytest

from qcross.cases.preset import Preset
from qcross.errors import BadInput
from qcross.runtime.protocol import Request
from qcross.translation.bindings import list_bindings
from qcross.translation.comparison import Comparison
from qcross.translation.files import ReadOptions, expand_paths, read_source
from qcross.translation.width import narrow_source

QASM2 = 'OPENQASM 2.0;\ninclude "qelib1.inc";\n'
QASM3 = 'OPENQASM 3.0;\ninclude "stdgates.inc";\n'


def read_source_text(directory, name, text):
    (directory / name).write_text(text)
    return read_source(directory / name, ReadOptions(needs_original=True))


def run_checks(source, sdk_processes, platform, relations=(), **arguments):
    preset = Preset(platforms=[platform], relations=list(relations))
    return list(
        Comparison(source, preset, sdk_processes, **{"seed": 0, "step_count": 1, **arguments}).run_checks()
    )


def get_outcomes(checks, relation):
    return {check.step.partition("/")[2]: check.outcome for check in checks if check.relation == relation}


def get_failures(checks):
    return [check for check in checks if check.has_failed]


@contextmanager
def inject_fault(sdk_processes, platform, code):
    assert (
        not sdk_processes[platform]
        .run(Request(code, reset_namespace=True), sdk_processes.timeout_seconds)
        .error
    )
    try:
        yield
    finally:
        sdk_processes[platform].stop()


@pytest.mark.parametrize(
    ("platform", "text", "step", "message"),
    [
        ("pytket", QASM2 + "gate yyphase(t) a, b { } qreg q[3]; yyphase(2) q[0], q[2];", "", "wrong"),
        ("cirq", QASM2 + "qreg q[1]; ry(25.5e-2) q[0];", "", "Syntax error"),
        ("qiskit", QASM3 + "qubit[30] q; x q[-2];", "loads_experimental", "wrong result"),
    ],
)
def test_importer_check_detects_faults(tmp_path, sdk_processes, platform, text, step, message):
    [failure] = get_failures(run_checks(read_source_text(tmp_path, "a.qasm", text), sdk_processes, platform))
    assert failure.relation == "importer" and step in failure.step and message in failure.detail


@pytest.mark.parametrize(
    ("platform", "statements", "expected"),
    [
        ("pytket", "qreg q[1]; creg c[40]; h q;", ["skipped"]),
        ("cirq", "opaque g a; qreg q[1]; h q;", ["skipped"]),
        ("qiskit", "gate swap a, b { cx a, b; } qreg q[2]; swap q[0], q[1];", ["skipped", "agrees"]),
        ("qiskit", "qreg q[2]; swap q[0], q[1];", ["agrees", "skipped"]),
        ("pytket", "qreg r[30]; qreg a[2]; creg c[30]; h r[9]; cx r[9], a[1]; measure r -> c;", ["agrees"]),
    ],
)
def test_importer_check_skips_only_expected_errors(tmp_path, sdk_processes, platform, statements, expected):
    checks = run_checks(read_source_text(tmp_path, "a.qasm", QASM2 + statements), sdk_processes, platform)
    assert list(get_outcomes(checks, "importer").values()) == expected


def test_original_circuit_exposes_fault_that_translation_avoids(tmp_path, sdk_processes):
    script = "from qiskit import QuantumCircuit\nc = QuantumCircuit(3)\nc.ry(0.7, 0)\nc.cz(0, 2)\n"
    source = read_source_text(
        tmp_path, "a.py", script + "c.initialize([0, 0, 1, 0, 0, 0, 0, 0])\nc.measure_all()"
    )
    [failure] = get_failures(run_checks(source, sdk_processes, "qiskit"))
    assert (failure.relation, failure.step) == ("original", "qiskit/aer-matrix_product_state")


@pytest.mark.parametrize(
    ("platform", "name", "text", "step"),
    [
        (
            "qiskit",
            "a.py",
            "from qiskit import QuantumCircuit\nfrom qiskit.circuit.library import HamiltonianGate\n"
            "c = QuantumCircuit(40, 1)\nc.append(HamiltonianGate([[0, 1], [1, 0]], 0.4), [33])\n"
            "c.barrier()\nc.delay(8, 2)\nc.measure(33, 0)",
            "aer-density_matrix",
        ),
        (
            "cirq",
            "a.py",
            "import cirq\nfrom custom_gates import Flip\nq = cirq.NamedQubit('q')\n"
            "c = cirq.Circuit(Flip()(q), cirq.measure(q), cirq.I.on_each(cirq.LineQubit.range(30)))",
            "Simulator.run",
        ),
        (
            "pytket",
            "a.py",
            "from pytket import Circuit\nc = Circuit(30, 1).H(7).add_barrier([7, 8]).Measure(7, 0)",
            "BackendResult",
        ),
        (
            "pennylane",
            "a.py",
            "import pennylane as qml\n@qml.qnode(qml.device('default.qubit'))\ndef run():\n    qml.H('a')\n"
            "    qml.cond(~qml.measure('a'), qml.X)('b')\n    return qml.probs(wires='b')\nrun()",
            "default.qubit sample",
        ),
        (
            "pyquil",
            "a.quil",
            "DECLARE ro BIT\nDECLARE t REAL[2]\nRX(t[1]) 31\nMEASURE 31 ro\n",
            "ReferenceDensitySimulator.sample_bitstrings",
        ),
    ],
)
def test_original_circuit_runs_without_idle_qubits(tmp_path, sdk_processes, platform, name, text, step):
    (tmp_path / "custom_gates.py").write_text(
        "import cirq\nclass Flip(cirq.Gate):\n    def _num_qubits_(self): return 1\n"
        "    def _unitary_(self): return cirq.unitary(cirq.X)"
    )
    checks = run_checks(read_source_text(tmp_path, name, text), sdk_processes, platform, values={"t[1]": 1.0})
    assert get_failures(checks) == [] and get_outcomes(checks, "original")[step] == "agrees"


def test_unbound_symbols_take_both_signs_and_exceed_two_pi(tmp_path):
    text = QASM3 + "input float a; input float b; input float c; qubit q; U(a, b, c) q;"
    value_sets = [
        binding.values
        for binding in list_bindings(read_source_text(tmp_path, "a.qasm", text), {"c": 0.0}, seed=3)
    ]
    for name in "ab":
        assert (
            min(values[name] for values in value_sets) < -math.tau
            and max(values[name] for values in value_sets) > math.tau
        )
    assert all(values["a"] != values["b"] and values["c"] == 0 for values in value_sets)


def test_bindings_omit_values_outside_function_domain(tmp_path):
    source = read_source_text(tmp_path, "a.qasm", QASM3 + "input float a; qubit q; rx(log(a)) q;")
    assert [binding.values["a"] > 0 for binding in list_bindings(source, {}, seed=0)] == [True] * 3
    with pytest.raises(BadInput, match="an undefined angle"):
        list_bindings(source, {"a": -1.0}, seed=0)


def test_disagreement_reports_symbol_values(tmp_path, sdk_processes):
    source = read_source_text(tmp_path, "a.qasm", QASM3 + "input float a; qubit q; h q; ry(a) q;")
    fault = (
        "from pyquil.simulation.matrices import QUANTUM_GATES, RY\n"
        "QUANTUM_GATES['RY'] = lambda angle: RY(abs(angle))"
    )
    with inject_fault(sdk_processes, "pyquil", fault):
        [failure] = get_failures(run_checks(source, sdk_processes, "pyquil"))
        assert failure.values["a"] < 0
        assert get_failures(run_checks(source, sdk_processes, "pyquil", values={"a": 1.0})) == []


def test_bindings_cover_every_sweep_run(tmp_path):
    script = "import cirq, sympy\nq = cirq.q(0)\nc = cirq.Circuit(cirq.rx(sympy.Symbol('t'))(q), cirq.measure(q))\n"
    source = read_source_text(
        tmp_path, "a.py", script + "cirq.Simulator().run_sweep(c, cirq.Points('t', [1, 0, -2]))"
    )
    assert [binding.values["t"] for binding in list_bindings(source, {}, seed=0)] == [1, 0, -2]
    assert len(source.snapshots) == 3


@pytest.mark.parametrize(
    ("statements", "qubit_count"),
    [
        ("h q[3]; cx q[3], q[20]; barrier q; delay[8dt] q[5];", 2),
        ("reset q; h q[3]; c = measure q;", 1),
        ("x q[3]; c[0] = measure q[3]; c = measure q;", 2),  # q[0] overwrites c[0].
        ("barrier q;", 1),
    ],
)
def test_narrow_source_removes_idle_qubits(tmp_path, statements, qubit_count):
    source = read_source_text(tmp_path, "a.qasm", f"{QASM3}qubit[40] q; bit[40] c; {statements}")
    assert narrow_source(source, 20).program.num_qubits == qubit_count


def test_comparison_deduplicates_aer_error(tmp_path, sdk_processes):
    text = (
        QASM2
        + "qreg q[3]; creg a[1]; creg b[1]; h q[2]; measure q[2] -> a[0];"
        + "if (a == 0) s q[1]; x q[2]; measure q[2] -> b[0];"
    )
    checks = run_checks(
        read_source_text(tmp_path, "a.qasm", text), sdk_processes, "qiskit", ["backend"], step_count=3
    )
    [failure] = get_failures(checks)
    assert "Failed to load circuits" in failure.detail
    assert any(check.detail == f"same fault as {failure.step} (backend)" for check in checks)


def test_comparison_skips_missing_package(tmp_path, sdk_processes):
    source = read_source_text(tmp_path, "a.qasm", QASM3 + "qubit q; h q;")
    fault = "import sys\nsys.modules['qiskit_aer'] = None"
    with inject_fault(sdk_processes, "qiskit", fault):
        sdk_processes["qiskit"].missing_requirements = list(
            sdk_processes["qiskit"].platform.environment.requirements
        )
        [check] = [
            check for check in run_checks(source, sdk_processes, "qiskit") if check.relation == "translation"
        ]
    del sdk_processes["qiskit"].missing_requirements
    assert check.outcome == "skipped" and "cannot be imported" in check.detail


def test_directory_yields_only_scripts_that_import_an_sdk(tmp_path):
    script = "import cirq\ncircuit = cirq.Circuit()"
    contents = {
        "deploy.py": "import bell\nprint(bell)",
        "bell.py": script,
        "environment/lib/module.py": script,
        "environment/pyvenv.cfg": "",
        "helper.py": "import cirq\ndef build(): return cirq.Circuit()",
        "setup.py": script,
        "typed.py": "from typing import TYPE_CHECKING\nif TYPE_CHECKING: import cirq\nprint()",
    }
    for name, content in contents.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    (tmp_path / "link.py").symlink_to(tmp_path / "environment/lib/module.py")
    (tmp_path / "loop").symlink_to(tmp_path)
    reasons = {}
    paths = expand_paths(
        [tmp_path, tmp_path / "deploy.py"], lambda path, reason: reasons.update({path.name: reason})
    )
    assert [path.name for path in paths] == ["bell.py", "deploy.py"]
    assert set(reasons) == {
        "deploy.py",
        "environment",
        "helper.py",
        "link.py",
        "loop",
        "setup.py",
        "typed.py",
    }


@pytest.mark.parametrize(
    ("text", "expected_outcome"),
    [
        ("DECLARE n INTEGER\nRX(n*pi) 0", "agrees"),
        ("DECLARE t REAL\nMUL t 2.0\nRX(t) 0", "agrees"),
        ("DEFGATE G:\n    0.707, 0.707\n    0.707, -0.707\nG 0", "agrees"),
        ("RX(2^3^2) 0", "disagrees"),
    ],
    ids=["integer_input", "real_arithmetic", "rounded_matrix", "power_associativity"],
)
def test_importer_check_treats_quil_as_user_input(tmp_path, sdk_processes, text, expected_outcome):
    source = read_source_text(tmp_path, "a.quil", f"DECLARE ro BIT\n{text}\nMEASURE 0 ro\n")
    checks = run_checks(source, sdk_processes, "pyquil")
    assert get_outcomes(checks, "importer") == {"Program.parse": expected_outcome}
    assert "harness error" not in {check.outcome for check in checks}


def test_comparison_rejects_non_unitary_defgate(tmp_path, sdk_processes):
    text = "DEFGATE G(%a):\n    cos(%a), sin(%a)\n    sin(%a), cos(%a)\nDECLARE t REAL\nG(t) 0\n"
    with pytest.raises(BadInput, match="G is not unitary"):
        run_checks(read_source_text(tmp_path, "a.quil", text), sdk_processes, "pyquil")

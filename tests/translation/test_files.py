"""Tests of reading users' files: formats, failing scripts and limits."""

import socket
import textwrap

import cirq
import pytest
from qiskit import QuantumCircuit, qpy

from qcross.errors import BadInput
from qcross.program import Measure, Operation
from qcross.translation.files import MAX_FILE_BYTES, ReadOptions, expand_paths, read_source

QASM2 = 'OPENQASM 2.0;\ninclude "qelib1.inc";\n'
QASM3 = 'OPENQASM 3;\ninclude "stdgates.inc";\n'
PYQUIL_SOURCE = "from pyquil import Program\np = Program('H 0')\n"


@pytest.fixture(name="file_reader")
def provide_file_reader(tmp_path):
    def read_file(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_source(path, ReadOptions(**options))

    return read_file


def get_operation_names(source):
    return [node.name if isinstance(node, Operation) else node.kind for node in source.program.operations]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.QASM", f"// OPENQASM 3\n{QASM2}qreg q[1];\ncreg c[1];\nh q[0];\nmeasure q -> c;"),
        ("a.qasm", f"{QASM3}qubit[1] q;\nbit[1] c;\nh q[0];\nc = measure q;"),
        ("a.quil", "DECLARE c BIT\nH 0\nMEASURE 0 c"),
        ("a.py", f"{PYQUIL_SOURCE}p.measure(0, p.declare('c'))"),
    ],
)
def test_read_source_accepts_bom_and_crlf(file_reader, name, text):
    source = file_reader(name, "\ufeff" + text.replace("\n", "\r\n"))
    assert source.program.operations == (Operation("h", (0,)), Measure((0,), (("c", 0),)))


def test_read_source_loads_qpy_and_cirq_json(file_reader, tmp_path):
    first_circuit, second_circuit = QuantumCircuit(1, name="first"), QuantumCircuit(2, name="second")
    second_circuit.cz(0, 1)
    with (tmp_path / "saved").open("wb") as file:
        qpy.dump([first_circuit, second_circuit], file)
    assert get_operation_names(
        file_reader("a.qpy", (tmp_path / "saved").read_bytes(), circuit_name="second")
    ) == ["cz"]
    source = file_reader("a.json", cirq.to_json(cirq.Circuit(cirq.T(cirq.GridQubit(3, 4)))))
    assert get_operation_names(source) == ["t"] and "q(3, 4)" in source.notes[0]


def test_capture_supports_removed_qiskit_api(file_reader):
    script = """
        from qiskit import QuantumCircuit, ClassicalRegister, QuantumRegister, transpile
        from qiskit.circuit.library.standard_gates import *
        qr, cr = QuantumRegister(2, name="qr"), ClassicalRegister(2, name="cr")
        qc = QuantumCircuit(qr, cr, name="qc")
        qc.append(RZGate(0.5), qargs=[qr[1]], cargs=[])
        qc.append(DCXGate().control(1).base_gate, qargs=[qr[1], qr[0]], cargs=[])
        qc.measure(qr, cr)
        qc = QuantumCircuit.from_qasm_str(qc.qasm()).bind_parameters({})
        from qiskit import Aer, execute
        from qiskit.providers.aer.noise import NoiseModel
        try:
            qc = transpile(qc, Aer.get_backend("qasm_simulator"))
        except BaseException:
            pass
        finally:
            qc.x(0)
    """
    source = file_reader("a.py", textwrap.dedent(script))
    assert get_operation_names(source) == ["rz", "block", "measure", "measure"]
    assert "passed to transpile on line 13" in source.notes[0]


def test_capture_allows_print_sibling_import_and_exit(file_reader, tmp_path):
    (tmp_path / "parts.py").write_text(PYQUIL_SOURCE)
    script = "import sys\nfrom parts import p\nif __name__ == '__main__': print(p); p += 'X 0'; sys.exit()"
    assert get_operation_names(file_reader("a.py", script)) == ["h", "x"]


def test_capture_records_symbol_values(file_reader):
    script = """
        import cirq, sympy
        def main():
            circuit = cirq.Circuit(cirq.rx(sympy.Symbol("t")).on(cirq.LineQubit(0)))
            cirq.Simulator().simulate(circuit, {"t": 0.25})
            raise RuntimeError
        main()
    """
    assert [
        (symbol.name, symbol.value) for symbol in file_reader("a.py", textwrap.dedent(script)).program.symbols
    ] == [("t", 0.25)]


def test_capture_stubs_pyquil_clients(file_reader):
    """The script exits before any call unless every name is a stub, so the real clients are never called."""
    script = """
        import sys, qcs_sdk, pyquil, pyquil.api._quantum_computer as inner
        from pyquil import Program, get_qc, api
        clients = [get_qc, inner.get_qc, api.get_qc, pyquil.list_quantum_computers, api.QVM, api.QPU, api.QCSClient,
            api.QVMCompiler, api.WavefunctionSimulator, api.local_forest_runtime, qcs_sdk.qpu.api.submit,
            qcs_sdk.qvm.api.run, qcs_sdk.compiler.quilc.QuilcClient]
        if real := [client for client in clients if type(client).__name__ != "Stub"]:
            sys.exit(repr(real))
        other = Program("X 0")
        with api.local_forest_runtime():
            qc = get_qc("2q-qvm")
            qc.run(qc.compile(Program("DECLARE t REAL[2]", "RX(t[0]) 0", "RY(t[1]) 0")))
    """
    source = file_reader("a.py", textwrap.dedent(script))
    assert [symbol.name for symbol in source.program.symbols] == ["t[0]", "t[1]"]


def test_capture_blocks_network_access(file_reader):
    with socket.create_server(("127.0.0.1", 0)) as server:
        script = f"import socket\nsocket.socket().connect({server.getsockname()})"
        with pytest.raises(BadInput, match="line 2: it tries to use the network"):
            file_reader("a.py", script)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_capture_requires_name_for_multiple_circuits(file_reader):
    script = f"{PYQUIL_SOURCE}others = [Program('X 0'), Program('Y 0')]"
    with pytest.raises(BadInput, match=r"several circuits. Choose with --circuit from: p, others\[0\]"):
        file_reader("a.py", script)
    assert get_operation_names(file_reader("a.py", script, circuit_name="others[1]")) == ["y"]


def make_exponential_source(prefix, template):
    return prefix + "".join(template.format(current=index + 1, previous=index) for index in range(40))


INVALID_FILES = [
    ("a.py", "x = 1\n1 / 0", "line 2: it raised ZeroDivisionError"),
    ("a.py", "\nif", "line 2: invalid syntax"),
    ("a.py", "input()", "line 1: it reads standard input"),
    ("a.py", "raise SystemExit(3)", r"line 1: it called sys.exit\(3\)"),
    ("a.py", "import os\nos._exit(0)", "process died"),
    ("a.py", "x = 1", "it defines no circuit"),
    ("a.txt", "H 0", r"ends in one of \.py"),
    ("a.qasm", b"\xff\xfe", "not UTF-8"),
    ("a.qasm", "", "no qubits"),
    ("a.quil", "", "no qubits"),
    ("a.qasm", f"{QASM2}qreg r[1];\nmeasure q[0] -> c[0];", "a.qasm: line 4: the register 'q' is undeclared"),
    ("a.quil", "H 0\nCNOT 0 (", "line 2"),
    ("a.quil", 'PRAGMA READOUT-POVM 0 "(0.9 0.1 0.1 0.9)"\nH 0', "READOUT-POVM"),
    ("a.quil", f"RX({'(' * 50_000}1{')' * 50_000}) 0", "nested more than 64"),
    ("a.qpy", b"nonsense", "a.qpy: "),
    ("a.qasm", f"{QASM2}qreg q[{10**12}];", "1,000,000 qubits or bits"),
    ("a.qasm", f"{QASM3}h ${10**12};", "1,000,000 qubits or bits"),
    ("a.quil", f"DECLARE c BIT[{10**12}]\nH 0", "1,000,000 qubits or bits"),
    ("a.qasm", f"{QASM2}qreg q[1];" + "h q;" * 1_000_001, "1,000,000 operations"),
    (
        "a.qasm",
        make_exponential_source(
            f"{QASM2}gate g0 q {{h q;}}", "gate g{current} q {{g{previous} q; g{previous} q;}}"
        ),
        "operations",
    ),
    (
        "a.quil",
        make_exponential_source(
            "G40\nDEFCIRCUIT G0:\n    H 0\n\n", "DEFCIRCUIT G{current}:\n    G{previous}\n    G{previous}\n\n"
        ),
        "operations",
    ),
    ("a.qasm", f"{QASM3}qubit q; for int i in [0:{10**30}] h q;", "operations"),
    ("a.qasm", f"{QASM3}qubit[9] q; for int i in [0:9999] for int j in [0:9999] h q[i % 9];", "operations"),
    ("a.qasm", f"{QASM3}qubit q; pow({10**9}) @ h q;", "operations"),
    ("a.qasm", f"{QASM3}qubit q; rx(9 ** 9 ** 9) q;", "1,000,000 bits"),
    ("a.qasm", f"{QASM3}qubit q; bit c;" + "if (c) " * 65 + "h q;", "nested more than 64"),
    ("a.qasm", f"{QASM2}qreg q[1]; rx({'(' * 5000}1{')' * 5000}) q;", "nested more than 64"),
]


@pytest.mark.parametrize(("name", "content", "cause"), INVALID_FILES, ids=range(len(INVALID_FILES)))
def test_read_source_reports_cause_of_bad_input(file_reader, name, content, cause):
    with pytest.raises(BadInput, match=cause):
        file_reader(name, content)


def test_capture_times_out_on_infinite_loop(file_reader):
    with pytest.raises(BadInput, match=r"line 2: it timed out"):
        file_reader("a.py", "import time\nwhile True: time.sleep(0.01)", timeout_seconds=1)


def test_read_source_rejects_oversized_file(tmp_path):
    with (path := tmp_path / "a.qasm").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(BadInput, match="larger than 64 MB"):
        read_source(path, ReadOptions())


def test_expand_paths_lists_visible_circuit_files(tmp_path):
    for name in ("b.quil", "deep/a.QASM", "README.md", ".venv/site.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list(expand_paths([tmp_path], print)) == [tmp_path / "b.quil", tmp_path / "deep/a.QASM"]

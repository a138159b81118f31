"""Tests that `translate` preserves each setting that affects the outcome, or reports it as untranslatable."""

import json
import math
import textwrap
from dataclasses import replace
from pathlib import Path

import pytest

from qcross import reference
from qcross.cases import plugins
from qcross.errors import BadInput
from qcross.formats import read_qasm3
from qcross.oracles.statistics import compute_fit_p_value
from qcross.program import INVERSE, Operation, Program, Symbol, make_control
from qcross.runtime.protocol import Request
from qcross.translation.files import CircuitSource, ReadOptions, read_source
from qcross.translation.translator import translate_runs

PLATFORMS = plugins.load_platforms()

PRELUDES = {
    "qiskit": """
        from qiskit import QuantumCircuit, transpile
        from qiskit.circuit import Parameter
        a, b = Parameter("a"), Parameter("b")
        qc = QuantumCircuit(2)
        qc.ry(a, 0); qc.rx(b, 1)
        qc.measure_all()
    """,
    "cirq": """
        import cirq, sympy
        q0, q1 = cirq.LineQubit.range(2)
        a, b = sympy.symbols("a b")
        gates = cirq.Circuit(cirq.ry(a)(q0), cirq.rx(b)(q1))
        circuit = gates + cirq.measure(q0, q1, key="m")
    """,
    "pyquil": """
        from pyquil import Program, get_qc
        program = Program("DECLARE ro BIT[2]", "DECLARE t REAL[2]", "RY(t[0]) 0", "RX(t[1]) 1")
        program += "MEASURE 0 ro[0]\\nMEASURE 1 ro[1]"
        assert type(get_qc).__name__ == "Stub"
    """,
    "pytket": """
        import sympy
        from pytket import Circuit, passes
        a, b = sympy.symbols("a b")
        circuit = Circuit(2).Ry(a, 0).Rx(b, 1).measure_all()
    """,
    "pennylane": """
        import pennylane as qml
        device = qml.device("default.qubit")
        def ansatz(a, b):
            qml.RY(a, 0); qml.RX(b, 1)
            return qml.probs(wires=[0, 1])
    """,
}
AER_IMPORT = "from qiskit_aer import AerSimulator\n"
AER_NOISE = f"""{AER_IMPORT}from qiskit_aer.noise import NoiseModel, depolarizing_error
noise = NoiseModel(); noise.add_all_qubit_quantum_error(depolarizing_error(0.2, 1), ["ry"])
"""
PRIMITIVES_IMPORT = "from qiskit.primitives import StatevectorSampler, StatevectorEstimator\n"


@pytest.fixture(name="script_reader")
def provide_script_reader(tmp_path):
    def read_script(platform, code, **options):
        path = tmp_path / "script.py"
        prelude = textwrap.dedent(PRELUDES[platform])
        path.write_text(f"import numpy as np\nfrom math import pi\n{prelude}{code}\n")
        return read_source(path, ReadOptions(**options))

    return read_script


def run_translation(translation, sdk_processes, shots=16):
    """Return the counts on each line that the script prints."""
    script = translation.render_script(shots, seed=1)
    code = f"lines = []\nexec({script!r}, {{'print': lines.append}})\ntext = ' '.join(lines)"
    reply = sdk_processes[translation.platform.name].run(
        Request(code, "text", reset_namespace=True), sdk_processes.timeout_seconds
    )
    assert not reply.error, f"{reply['error']}\n{script}"
    return [json.loads(line) for line in reply.value.split()]


def get_outcomes(source, sdk_processes, target="qiskit", **values):
    lines = run_translation(translate_runs(source, PLATFORMS[target], values), sdk_processes)
    return " ".join("|".join(counts) for counts in lines)


PRESERVED_CASES = {
    "PUB arrays, dicts and several PUBs": (
        "qiskit",
        PRIMITIVES_IMPORT + "grid = np.array([[[0, 0], [pi, 0]], [[0, pi], [pi, pi]]])\n"
        "StatevectorSampler().run(pub for pub in [(qc, grid), (qc, {b: [pi, 0], a: 2 * [pi]}, 8)])",
        "00 01 10 11 11 01",
    ),
    "parameter_binds after a pass": (
        "qiskit",
        AER_IMPORT
        + "simulator = AerSimulator(method='density_matrix', seed_simulator=3, fusion_enable=False)\n"
        "compiled = transpile(qc, simulator)\nassert compiled.layout.final_index_layout() == [0, 1]\n"
        "simulator.run(compiled, parameter_binds=[{a: [pi, 0], b: [0, pi]}], shots=5)",
        "01 10",
    ),
    "values bound after a pass, with no run": (
        "qiskit",
        "from qiskit.transpiler.passes import Optimize1qGates\n"
        "bound = Optimize1qGates()(qc).assign_parameters({a: 0}).assign_parameters({b: pi})",
        "10",
    ),
    "a loop of runs": (
        "qiskit",
        AER_IMPORT + "for x in (pi, 0):\n"
        "    AerSimulator().run(qc.assign_parameters([x, pi])).result().get_counts()\nraise RuntimeError",
        "11 10",
    ),
    "values bound with no pass or run": ("qiskit", "print(qc.assign_parameters([pi, pi]))", "11"),
    "a stubbed sampler": (
        "qiskit",
        "from qiskit_ibm_runtime import QiskitRuntimeService, SamplerV2\n"
        "from qiskit.transpiler import generate_preset_pass_manager\n"
        "backend = QiskitRuntimeService().least_busy()\n"
        "isa = generate_preset_pass_manager(1, backend).run(qc)\nSamplerV2(backend).run([(isa, [pi, 0])], shots=9)",
        "01",
    ),
    "initial_statevector": (
        "qiskit",
        "from qiskit.providers.basic_provider import BasicSimulator\n"
        "BasicSimulator().run(qc.assign_parameters([pi / 2, 0]), initial_statevector=np.array([0, 0, 1, 1]) / 2**0.5)",
        "11",
    ),
    "Statevector.evolve": (
        "qiskit",
        "from qiskit.quantum_info import Statevector\nbell = QuantumCircuit(2); bell.cx(1, 0); bell.x(1)\n"
        "Statevector.from_label('10').evolve(bell)",
        "01",
    ),
    "a sweep after a transformer": (
        "cirq",
        "sweep = cirq.Points('a', [0, pi]) * cirq.Linspace('b', 0, pi, 2)\n"
        "cirq.Simulator().run_sweep(cirq.eject_z(circuit), sweep, repetitions=3)",
        "00 10 01 11",
    ),
    "resolvers and a basis state": (
        "cirq",
        "cirq.DensityMatrixSimulator().simulate_sweep(gates, [{a: 0, b: 0}, {'a': 'b', 'b': pi}], initial_state=2)",
        "01 10",
    ),
    "a state vector in another qubit order": (
        "cirq",
        "state = np.array([1, 1, 0, 0]) / 2**0.5\n"
        "gates.final_state_vector(initial_state=state, qubit_order=[q1, q0], param_resolver={a: pi / 2, b: 0})",
        "10",
    ),
    "memory maps": (
        "pyquil",
        "computer = get_qc('2q-qvm')\n"
        "computer.run_with_memory_map_batch(computer.compile(program), [{'t': np.array([0, pi])}, {'t': [pi]}])",
        "10 01",
    ),
    "substitution in copies after a pass": (
        "pytket",
        "passes.SynthesiseTket().apply(circuit)\nfor x in (0, 1):\n"
        "    copy = circuit.copy(); copy.symbol_substitution({a: x, b: 1})",
        "10 11",
    ),
    "substitution in place": ("pytket", "circuit.symbol_substitution({a: 1, b: 0})", "01"),
    "a stubbed backend": (
        "pytket",
        "from pytket.extensions.qiskit import AerBackend\nbackend = AerBackend()\n"
        "compiled = backend.get_compiled_circuit(circuit); compiled.symbol_substitution({a: 1, b: 0})\n"
        "backend.process_circuit(compiled, 100, seed=1)",
        "01",
    ),
    "broadcasting": (
        "pennylane",
        "node = qml.compile(qml.QNode(qml.transforms.merge_rotations(ansatz), device))\n"
        "node(np.array([0, pi, pi]), np.array([pi, pi, 0]))",
        "10 11 01",
    ),
    "trainable arguments, and an observable's basis": (
        "pennylane",
        "@qml.qnode(device)\ndef cost(x):\n    qml.RY(-x, 0); qml.RX(-x, 1)\n"
        "    return qml.expval(qml.X(0) @ qml.Y(1))\n"
        "qml.grad(cost)(qml.numpy.array(pi / 2, requires_grad=True))",
        "01",
    ),
    "idle wires of a device": (
        "pennylane",
        "@qml.qnode(qml.device('default.qubit', wires=[2, 0, 1]))\ndef node():\n"
        "    qml.X(2)\n    return qml.state()\nnode()",
        "001",
    ),
}


@pytest.mark.parametrize("case", PRESERVED_CASES)
def test_translation_preserves_outcome(case, script_reader, sdk_processes):
    platform, code, expected = PRESERVED_CASES[case]
    assert get_outcomes(script_reader(platform, code), sdk_processes) == expected


REJECTED_CASES = {
    "Aer noise after a pass": (
        "qiskit",
        AER_NOISE + "AerSimulator().run(transpile(qc), noise_model=noise)",
        r"noise model .*\(run on line 13\)",
    ),
    "a primitive's backend options": (
        "qiskit",
        AER_NOISE + "from qiskit_aer.primitives import SamplerV2\n"
        "options = {'noise_model': noise, 'matrix_product_state_max_bond_dimension': 1}\n"
        "SamplerV2(options={'backend_options': options}).run([(qc, [1, 2])])",
        "noise model .*max_bond_dimension",
    ),
    "a generic backend": (
        "qiskit",
        "from qiskit.providers.fake_provider import GenericBackendV2\nGenericBackendV2(2).run(qc)",
        "noise model of GenericBackendV2",
    ),
    "a fake backend": (
        "qiskit",
        "from qiskit_ibm_runtime import SamplerV2, fake_provider\nSamplerV2(fake_provider.FakeLima()).run([qc])",
        "noise model of `FakeLima`",
    ),
    "a simulator of a fake backend": (
        "qiskit",
        AER_IMPORT
        + "from qiskit_ibm_runtime.fake_provider import FakeLima\nAerSimulator.from_backend(FakeLima()).run(qc)",
        "noise model of `FakeLima`",
    ),
    "the noise model of a fake backend": (
        "qiskit",
        AER_NOISE + "from qiskit_ibm_runtime.fake_provider import FakeLima\n"
        "AerSimulator(noise_model=NoiseModel.from_backend(FakeLima())).run(qc)",
        "noise model in the option",
    ),
    "an Estimator": (
        "qiskit",
        PRIMITIVES_IMPORT + "StatevectorEstimator().run([(qc, 'XY', [1, 2])])",
        "observables",
    ),
    "a failure between a pass and a run": (
        "qiskit",
        AER_IMPORT + "assert transpile(qc).depth() < qc.depth()\nAerSimulator().run(qc)",
        "what follows transpile on line 11.*AssertionError",
    ),
    "Cirq noise": ("cirq", "cirq.Simulator(noise=cirq.bit_flip(0.1)).run(circuit)", "noise model"),
    "a mixed state and observables": (
        "cirq",
        "simulator = cirq.DensityMatrixSimulator()\n"
        "simulator.simulate_expectation_values_sweep(gates, cirq.X(q0), {a: 1, b: 1}, initial_state=np.eye(4) / 4)",
        "observables.*initial_state",
    ),
    "a noisy QVM": (
        "pyquil",
        "get_qc('2q-qvm', noisy=True).run(program, {'ro': [1, 0]})",
        "noise model.*'ro'",
    ),
    "an unknown argument": (
        "pytket",
        "from pytket.extensions.qiskit import AerBackend\nAerBackend().run_circuit(circuit, 9, leakage_detection=True)",
        "argument `leakage_detection`",
    ),
    "PennyLane noise": (
        "pennylane",
        "node = qml.QNode(ansatz, qml.device('default.mixed', wires=2, readout_prob=0.1))\n"
        "qml.noise.insert(node, qml.BitFlip, 0.2)(1.0, 2.0)",
        "readout_prob.*noise model of the transform insert",
    ),
    "a Hamiltonian": (
        "pennylane",
        "qml.QNode(lambda: qml.expval(qml.X(0) + qml.Z(0)), device)()",
        r"observable of expval\(X\(0\) \+ Z\(0\)\)",
    ),
}


@pytest.mark.parametrize("case", REJECTED_CASES)
def test_translation_reports_untranslatable_setting(case, script_reader):
    platform, code, message = REJECTED_CASES[case]
    source = script_reader(platform, code)
    assert source.platform == platform
    with pytest.raises(BadInput, match=message):
        translate_runs(source, PLATFORMS["qiskit"], {})


@pytest.mark.parametrize(
    ("platform", "code"),
    [
        ("pytket", "circuit = Circuit(1).X(0).X(0)\npasses.RemoveRedundancies().apply(circuit)"),
        ("cirq", "merged = cirq.merge_k_qubit_unitaries(cirq.Circuit(cirq.X(q0), cirq.X(q0)), k=1)"),
        (
            "pennylane",
            "[tape], _ = qml.transforms.cancel_inverses(qml.tape.QuantumScript([qml.X(0), qml.X(0)]))",
        ),
    ],
)
def test_capture_returns_uncompiled_circuit(platform, code, script_reader):
    source = script_reader(platform, code)
    assert source.program.operations == (Operation("x", (0,)),) * 2
    assert "as it is passed to" in source.notes[0]


def test_bind_overrides_sweep_in_sdk_evaluated_angle(script_reader, sdk_processes):
    code = "gates = cirq.Circuit(cirq.rx(sympy.floor(a) * pi)(q0), cirq.rx(b)(q1), cirq.rz(a)(q1))\n"
    code += "cirq.Simulator().simulate_sweep(gates, [{a: 0.5, b: 0}, {a: 1.5, b: pi}])"
    source = script_reader("cirq", code)
    assert [(values["a"], values["b"]) for values in source.value_sets] == [(0.5, 0), (1.5, math.pi)]
    assert get_outcomes(source, sdk_processes) == "00 11"
    assert get_outcomes(script_reader("cirq", code, values={"a": 1.2}), sdk_processes, a=1.2) == "01 11"


def make_source(*programs):
    return CircuitSource(Path("input.qasm"), programs[0], runs=programs)


def parse_qasm(text):
    return read_qasm3(f'include "stdgates.inc"; {text}')


@pytest.mark.parametrize("target", PLATFORMS)
def test_script_runs_every_value_set(target, sdk_processes):
    def make_run(value, constant):
        gates = [Operation("rx", (0,), (Symbol("t", value),)), Operation("ry", (1,), (constant,))]
        return Program(2, gates)

    sweep = make_source(make_run(0.0, math.pi), make_run(math.pi, 0.0), make_run(math.pi, math.pi))
    assert len(translate_runs(sweep, PLATFORMS[target], {}).value_sets) == 3
    assert get_outcomes(sweep, sdk_processes, target) == "10 01 11"
    distinct_runs = make_source(parse_qasm("qubit q; x q;"), parse_qasm("qubit[2] q; x q[1];"))
    assert get_outcomes(distinct_runs, sdk_processes, target) == "1 10"


@pytest.mark.parametrize("target", PLATFORMS)
def test_symbols_that_differ_in_case_stay_distinct(target, sdk_processes):
    text = (
        "input float aB; input float ab; input float Ab; qubit[3] q; rx(aB) q[0]; rx(ab) q[1]; rx(Ab) q[2];"
    )
    assert get_outcomes(make_source(parse_qasm(text)), sdk_processes, target, aB=math.pi, Ab=math.pi) == "101"


@pytest.mark.parametrize("target", PLATFORMS)
def test_script_reports_state_size(target):
    def translate_with_width(qubit_count):
        program = parse_qasm(
            f"qubit[{qubit_count}] q; h q; t q; for int i in [1:{qubit_count - 1}] cx q[0], q[i];"
        )
        return translate_runs(make_source(program), PLATFORMS[target], {})

    assert "16 GB of memory" in translate_with_width(30).render_script(1)
    assert "memory" not in " ".join(translate_with_width(20).notes)


@pytest.mark.parametrize("values", [(0.7, -1.1, 2.0), (0.0, 0.0, -1.3), (0.0, 0.0, 0.0)])
def test_cirq_runs_symbolic_gates_with_modifiers(values, sdk_processes):
    symbols = [Symbol(name, value) for name, value in zip("abc", values, strict=True)]
    gates = [Operation("h", (0,)), Operation("rx", (1,), (0.4,))]
    for name, angle_count in (("rv", 3), ("u", 3), ("u2", 2), ("r", 2), ("p", 1)):
        gate = Operation(name, (1,), symbols[:angle_count])
        gates += [replace(gate, qubits=(0, 1), modifiers=(make_control(1),)), Operation("h", (0,))]
        gates += [replace(gate, modifiers=(INVERSE,)), Operation("sx", (1,))]
    program = Program(2, gates)
    [counts] = run_translation(
        translate_runs(make_source(program), PLATFORMS["cirq"], {}), sdk_processes, shots=4000
    )
    probabilities = abs(reference.unitary(program)[:, 0]) ** 2
    assert (
        compute_fit_p_value(
            counts, {f"{index:02b}"[::-1]: probability for index, probability in enumerate(probabilities)}
        )
        > 1e-6
    )

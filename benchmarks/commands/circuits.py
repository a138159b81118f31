"""Random circuits. The seed also selects the gate set, which prevents tuning to one input distribution."""

from random import Random

from bloqs import GATES
from qcross import Operation, Program

ONE_QUBIT_GATES = ("h", "x", "y", "z", "s", "t", "rx", "ry", "rz")
MULTI_QUBIT_GATES = ("cx", "cz", "swap", "ccx")
QUIL_NAMES = {"cx": "CNOT", "ccx": "CCNOT"}


def sample_gates(gate_count: int, num_qubits: int, rng: Random) -> list[Operation]:
    names = [
        "ry",
        *rng.sample(ONE_QUBIT_GATES, rng.randint(2, 6)),
        *rng.sample(MULTI_QUBIT_GATES, rng.randint(1, 3)),
    ]
    return [sample_gate(name, num_qubits, rng) for name in rng.choices(names, k=gate_count)]


def sample_gate(name: str, num_qubits: int, rng: Random) -> Operation:
    qubits = rng.sample(range(num_qubits), GATES[name].num_qubits)
    return Operation(name, tuple(qubits), tuple(rng.uniform(-3, 3) for _ in GATES[name].params))


def generate_program(size: int, num_qubits: int, rng: Random) -> Program:
    return Program(
        num_qubits,
        (*(Operation("h", (qubit,)) for qubit in range(num_qubits)), *sample_gates(size, num_qubits, rng)),
    )


def _format_angles(node: Operation) -> str:
    return f"({', '.join(map(str, node.params))})" if node.params else ""


def _format_qasm_call(node: Operation) -> str:
    return f"{node.name}{_format_angles(node)} {', '.join(f'q[{qubit}]' for qubit in node.qubits)};"


def generate_qasm2(gate_count: int, num_qubits: int, rng: Random) -> str:
    header = f'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[{num_qubits}];\ncreg c[{num_qubits}];'
    return "\n".join(
        [header, *map(_format_qasm_call, sample_gates(gate_count, num_qubits, rng)), "measure q -> c;"]
    )


def generate_qasm3(gate_count: int, num_qubits: int, rng: Random, branch_probability: float = 0.0) -> str:
    lines = [f'OPENQASM 3.0;\ninclude "stdgates.inc";\nqubit[{num_qubits}] q;\nbit[{num_qubits}] c;']
    for call in map(_format_qasm_call, sample_gates(gate_count, num_qubits, rng)):
        if rng.random() < branch_probability:
            qubit = rng.randrange(num_qubits)
            call = f"c[{qubit}] = measure q[{qubit}];\nif (c[{qubit}]) {{\n  {call}\n}}"
        lines.append(call)
    return "\n".join([*lines, "c = measure q;"])


def generate_quil(gate_count: int, num_qubits: int, rng: Random) -> str:
    lines = (
        f"{QUIL_NAMES.get(node.name, node.name.upper())}{_format_angles(node)} {' '.join(map(str, node.qubits))}"
        for node in sample_gates(gate_count, num_qubits, rng)
    )
    return "\n".join(["DECLARE ro BIT", *lines, "MEASURE 0 ro"])


def generate_qiskit_source(size: int, num_qubits: int, rng: Random) -> str:
    lines = (f"qc.{node.name}{(*node.params, *node.qubits)}" for node in sample_gates(size, num_qubits, rng))
    return "\n".join([f"import qiskit\nqc = qiskit.QuantumCircuit({num_qubits})", *lines, "qc.measure_all()"])

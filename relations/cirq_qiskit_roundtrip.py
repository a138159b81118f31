from qcross.cases import Relation

RELATION = Relation(
    "cirq-qiskit-roundtrip",
    "A circuit converted from Cirq to Qiskit and back through OpenQASM 2 is equivalent.",
    list_platform_paths=lambda platforms: (
        [("cirq", "qiskit", "cirq")] if {"cirq", "qiskit"} <= set(platforms) else []
    ),
    formats=("qasm2",),
)

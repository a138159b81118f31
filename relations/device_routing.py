from qcross.cases import Relation

RELATION = Relation(
    "device-routing", "Routing a Clifford program onto a device-sized lattice only permutes the qubits."
)

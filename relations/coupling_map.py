from qcross.cases import Relation

RELATION = Relation(
    "coupling-map", "Routing onto a connected graph only permutes the qubits, as the SDK reports."
)

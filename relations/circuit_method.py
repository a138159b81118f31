from qcross.cases import Relation

RELATION = Relation("circuit-method", "Circuit methods have their documented semantics.")

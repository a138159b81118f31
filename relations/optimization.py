from qcross.cases import Relation

RELATION = Relation("optimization", "Optimizing preserves semantics.")

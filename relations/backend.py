from qcross.cases import Relation

RELATION = Relation("backend", "Every simulator gives the same result.")

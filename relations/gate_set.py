from qcross.cases import Relation

RELATION = Relation("gate-set", "Compiling to another universal set of gates preserves semantics.")

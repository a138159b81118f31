from qcross.cases import Relation

RELATION = Relation("single-pass", "One compiler pass, run alone, satisfies its contract.")

from qcross.cases import Relation

RELATION = Relation("text-import", "Valid text that QCross emits is imported as an equivalent circuit.")

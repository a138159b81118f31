from qcross.cases import Relation

RELATION = Relation(
    "text-roundtrip", "A circuit written as OpenQASM 2 or Quil and parsed again is equivalent."
)

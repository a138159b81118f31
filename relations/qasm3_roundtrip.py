from qcross.cases import Relation

RELATION = Relation("qasm3-roundtrip", "A circuit written as OpenQASM 3 and parsed again is equivalent.")

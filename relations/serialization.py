from qcross.cases import Relation

RELATION = Relation("serialization", "A circuit that is serialized and deserialized is equivalent.")

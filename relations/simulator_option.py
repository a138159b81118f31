from qcross.cases import Relation

RELATION = Relation(
    "simulator-option", "Options and tools that change how a circuit is simulated give the same result."
)

from itertools import permutations

from qcross.cases import Relation

RELATION = Relation(
    "cross-platform",
    "Text that one platform exports is equivalent when another imports it.",
    list_platform_paths=lambda platforms: permutations(platforms, 2),
    formats=("qasm2", "qasm3"),
)

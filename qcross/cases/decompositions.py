from collections.abc import Callable

from qcross.cases import plugins
from qcross.lowering.decompositions import DECOMPOSITIONS
from qcross.program import Body, Operation


def load_decompositions() -> dict[str, Callable[[Operation], Body]]:
    """Return the decompositions into common gates, including those of every platform's own gates."""
    decompositions = dict(DECOMPOSITIONS)
    for platform in plugins.load_platforms().values():
        decompositions |= platform.translation.decompositions if platform.translation else {}
    return decompositions

"""The step that builds a Circuit."""

import math
from dataclasses import replace
from itertools import pairwise

from qcross.platforms import Contract, Options, Transform
from qcross.platforms.graphs import DEVICE_QUBIT_COUNTS
from qcross.platforms.pytket.contracts import EXACT
from qcross.platforms.pytket.steps.preconditions import check_matrix_width
from qcross.program import INVERSE, Operation, Program


def _get_contract(program: Program, options: Options) -> Contract:
    """Allow any distance if the result depends on how pytket completes a state preparation to a unitary.

    That is unspecified, but a preparation and its inverse cancel whatever the completion.
    """
    is_unspecified = any(
        node.modifiers != (INVERSE,) or previous != replace(node, modifiers=())
        for previous, node in pairwise((None, *program.operations))
        if isinstance(node, Operation) and node.name == "prepare" and node.modifiers
    )
    if is_unspecified or program.features & {"style:preparation", "style:unpreparation"}:
        return Contract(tolerance=math.inf)
    return EXACT(program, options)


BUILD = Transform(
    "Circuit",
    template='{% include "circuit.py.j2" %}',
    contract=_get_contract,
    check_precondition=check_matrix_width,
    max_qubits=DEVICE_QUBIT_COUNTS[-1],
)

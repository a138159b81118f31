"""Arguments that several steps compute from the program and options. The results format freezes option names."""

from collections.abc import Sequence
from random import Random

from qcross.platforms import Options
from qcross.platforms.graphs import make_connected_graph
from qcross.platforms.steps import Arguments
from qcross.program import Program

ARGUMENT_SEEDS = range(1 << 16)
"""The choices of the option `pick`, which seeds a step's random arguments."""
IDENTITY_CHAINS = ("", ".adjoint().adjoint()", ".adjoint().conjugate().transpose()")
"""The choices of the option `mirror`: calls that leave an operator unchanged."""
_CONTROL_FLOW_NAMES = {
    "if": "if_else",
    "for": "for_loop",
    "while": "while_loop",
    "switch": "switch_case",
    "style:box": "box",
}


def add_control_flow(basis: Sequence[str], program: Program) -> list[str]:
    """Return `basis` and the control flow that `program` uses, which Qiskit 1 requires in `basis_gates`."""
    return [*basis, *(name for feature, name in _CONTROL_FLOW_NAMES.items() if feature in program.features)]


def rotate_indices(size: int, shift: int) -> list[int]:
    return [(index + shift) % size for index in range(size)]


def make_edges(program: Program, options: Options) -> list[tuple[int, int]]:
    return make_connected_graph(max(program.num_qubits + options["spare"], 2), options["graph"])


def select_qubits(program: Program, options: Options) -> list[int]:
    if "pick" not in options:
        return []
    rng = Random(options["pick"])
    return rng.sample(range(program.num_qubits), rng.randint(1, min(program.num_qubits, 3)))


def select_paulis(program: Program, options: Options) -> str:
    return "".join(Random(~options.get("pick", 0)).choices("XYZZ", k=len(select_qubits(program, options))))


ARGUMENTS: Arguments = {
    "basis_gates": lambda program, options: (
        options.get("basis") and add_control_flow(options["basis"], program)
    ),
    "edges": make_edges,
    "shifted_qubits": lambda program, options: rotate_indices(program.num_qubits, options["shift"]),
    "shifted_bits": lambda program, options: rotate_indices(len(program.bits), options["shift"]),
    "qargs": select_qubits,
    "paulis": select_paulis,
}

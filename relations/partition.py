from random import Random

from qcross.cases import ProgramConstraints, Relation, Subprogram
from qcross.program import Bit, Body, Measure, Program, Register
from qcross.program.editing import map_qubits
from qcross.program.instructions import get_qubits
from qcross.program.terminal import split_terminal
from qcross.program.validation import is_unitary


def rewrite_program(program: Program, rng: Random, _: ProgramConstraints) -> list[Subprogram] | None:
    body, terminal_measures = split_terminal(program.operations)
    if not is_unitary(body) or program.dimensions or set(terminal_measures) != set(program.bits):
        return None
    if len(components := _find_components(body, program.num_qubits)) < 2:
        return None
    rng.shuffle(components)
    split_index = rng.randrange(1, len(components))
    groups = components[:split_index], components[split_index:]
    partitions = [sorted(set[int]().union(*group)) for group in groups]
    if any(set(partition).isdisjoint(terminal_measures.values()) for partition in partitions):
        return None
    return [_extract_subprogram(body, terminal_measures, partition) for partition in partitions]


def _find_components(body: Body, num_qubits: int) -> list[set[int]]:
    """Return the connected components of the qubit interaction graph of `body`."""
    components = [{qubit} for qubit in range(num_qubits)]
    for qubits in filter(None, (get_qubits([node]) for node in body)):
        merged_qubits = qubits.union(*(component for component in components if component & qubits))
        components = [*(component for component in components if not component & qubits), merged_qubits]
    return components


def _extract_subprogram(body: Body, terminal_measures: dict[Bit, int], qubits: list[int]) -> Subprogram:
    qubit_map = {qubit: index for index, qubit in enumerate(qubits)}
    nodes = tuple(node for node in body if get_qubits([node]) & qubit_map.keys())
    bits = sorted(bit for bit, qubit in terminal_measures.items() if qubit in qubit_map)
    register = Register("c", len(bits))
    measure = Measure(tuple(qubit_map[terminal_measures[bit]] for bit in bits), register.bits)
    program = Program(len(qubits), (*map_qubits(nodes, qubit_map), measure), (register,))
    return Subprogram(program, dict(zip(register.bits, bits, strict=True)))


RELATION = Relation(
    "partition",
    "Subcircuits that never interact can run separately, and their samples be recombined.",
    rewrite_program,
)

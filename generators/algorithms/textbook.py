"""Textbook algorithms. The first qubit of an integer is its most significant bit."""

from collections.abc import Sequence
from itertools import combinations
from math import pi

from qcross.program import Angle, If, Instruction, Measure, Operation, Read, Register

type Qubits = Sequence[int]

_CONTROLLED_X = ("x", "cx", "ccx", "c3x", "c4x")


def broadcast_gate(name: str, qubits: Qubits, *angles: Angle) -> list[Operation]:
    return [Operation(name, (qubit,), angles) for qubit in qubits]


def encode_integer(qubits: Qubits, value: int) -> list[Operation]:
    """Return an X gate for each set bit of `value`."""
    return broadcast_gate("x", [qubit for index, qubit in enumerate(reversed(qubits)) if value >> index & 1])


def build_qft(qubits: Qubits, *, inverse: bool = False) -> list[Operation]:
    operations = []
    for index, target in enumerate(qubits):
        operations.append(Operation("h", (target,)))
        for distance, source in enumerate(qubits[index + 1 :], start=1):
            operations.append(Operation("cp", (source, target), ((-pi if inverse else pi) / 2**distance,)))
    operations += [Operation("swap", (qubits[i], qubits[-1 - i])) for i in range(len(qubits) // 2)]
    return operations[::-1] if inverse else operations


def build_grover(qubits: Qubits, marked_state: int) -> list[Operation]:
    """Return one Grover iteration that amplifies the basis state `marked_state`."""

    def build_phase_oracle(value: int) -> list[Operation]:
        basis_change = [*encode_integer(qubits, ~value), Operation("h", (qubits[-1],))]
        controlled_x = Operation(_CONTROLLED_X[len(qubits) - 1], tuple(qubits))
        return [*basis_change, controlled_x, *reversed(basis_change)]

    hadamards = broadcast_gate("h", qubits)
    return [*hadamards, *build_phase_oracle(marked_state), *hadamards, *build_phase_oracle(0), *hadamards]


def build_phase_estimation(counting_qubits: Qubits, target: int, angle: float) -> list[Operation]:
    """Return gates that write `angle` / 2π to `counting_qubits` as a binary fraction."""
    operations = [Operation("x", (target,)), *broadcast_gate("h", counting_qubits)]
    for index, qubit in enumerate(reversed(counting_qubits)):
        operations.append(Operation("cp", (qubit, target), (angle * 2**index,)))
    return operations + build_qft(counting_qubits, inverse=True)


def build_ripple_adder(addend: Qubits, sum_qubits: Qubits, ancilla: int) -> list[Operation]:
    """Return gates that add `addend` to `sum_qubits` and discard the final carry (Cuccaro et al., 2004)."""
    carry_qubits = [ancilla, *reversed(addend)]
    columns = list(zip(carry_qubits, reversed(sum_qubits), carry_qubits[1:], strict=False))
    operations = []
    for carry, total_bit, addend_bit in columns:
        operations.append(Operation("cx", (addend_bit, total_bit)))
        operations.append(Operation("cx", (addend_bit, carry)))
        operations.append(Operation("ccx", (carry, total_bit, addend_bit)))
    for carry, total_bit, addend_bit in reversed(columns):
        operations.append(Operation("ccx", (carry, total_bit, addend_bit)))
        operations.append(Operation("cx", (addend_bit, carry)))
        operations.append(Operation("cx", (carry, total_bit)))
    return operations


def build_fourier_adder(qubits: Qubits, value: int) -> list[Operation]:
    """Return gates that add the constant `value` by phase rotations (Draper, 2000)."""
    rotations = [Operation("p", (qubit,), (pi * value / 2**index,)) for index, qubit in enumerate(qubits)]
    return [*build_qft(qubits), *rotations, *build_qft(qubits, inverse=True)]


def build_qaoa(qubits: Qubits, edge_mask: int, layers: Sequence[tuple[Angle, Angle]]) -> list[Operation]:
    """Return max-cut QAOA for the graph whose edges are the set bits of `edge_mask`."""
    edges = [edge for index, edge in enumerate(combinations(qubits, 2)) if edge_mask >> index & 1]
    operations = broadcast_gate("h", qubits)
    for cost_angle, mixer_angle in layers:
        operations += [Operation("rzz", edge, (cost_angle,)) for edge in edges]
        operations += broadcast_gate("rx", qubits, mixer_angle)
    return operations


def build_teleportation(qubits: Qubits, z_register: Register, x_register: Register) -> list[Instruction]:
    """Return instructions that teleport the state of `qubits[0]` to `qubits[2]`."""
    source, ancilla, target = qubits
    return [
        Operation("h", (ancilla,)),
        Operation("cx", (ancilla, target)),
        Operation("cx", (source, ancilla)),
        Operation("h", (source,)),
        Measure((source,), z_register.bits),
        Measure((ancilla,), x_register.bits),
        If(Read(x_register.bits), (Operation("x", (target,)),)),
        If(Read(z_register.bits), (Operation("z", (target,)),)),
    ]

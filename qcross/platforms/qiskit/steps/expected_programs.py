"""The expected results of Qiskit's calls, computed on a Program from their documentation."""

from dataclasses import replace

import numpy as np

from qcross import reference
from qcross.platforms import Options, SimulatorOutput
from qcross.platforms.qiskit.steps.arguments import rotate_indices, select_paulis, select_qubits
from qcross.program import INVERSE, Bit, Block, Body, Measure, Modifier, Operation, Program, Register, walk
from qcross.program.editing import edit_program, map_bits, map_qubits
from qcross.program.gates import Matrix, get_pauli_matrix
from qcross.program.instructions import Instruction, get_qubits, get_reads, make_control

DAMPING_RATES = {"h": (0.3,), "rx": (0.3,), "cx": (0.3, 0.1)}
"""The noise model: for each gate, the amplitude damping that follows on each of its qubits."""


def remove_final_measurements(program: Program, _options: Options) -> Program:
    """Remove each unread measurement of `program` that only barriers and other such measurements follow."""
    kept_nodes: list[Instruction] = []
    used_qubits: set[int] = set()
    read_bits: set[Bit] = set()
    for node in reversed(program.operations):
        match node:
            case Measure(pauli="") if used_qubits.isdisjoint(node.qubits) and read_bits.isdisjoint(node.bits):
                continue
            case Operation(name="barrier") if used_qubits.isdisjoint(node.qubits):
                continue
        kept_nodes.append(node)
        used_qubits |= get_qubits([node])
        read_bits.update(bit for child in walk([node]) for read in get_reads(child) for bit in read.bits)
    return replace(program, operations=tuple(reversed(kept_nodes)))


def _apply_modifier(modifier: Modifier, program: Program) -> Program:
    qubit_count = program.num_qubits + modifier.num_qubits
    body = map_qubits(program.operations, range(modifier.num_qubits, qubit_count))
    block = Block(body, tuple(range(qubit_count)), modifiers=(modifier,))
    return replace(program, num_qubits=qubit_count, operations=(block,), qubit_registers=())


def invert_program(program: Program, _options: Options) -> Program:
    return _apply_modifier(INVERSE, program)


def add_controls(program: Program, options: Options) -> Program:
    return _apply_modifier(make_control(*map(int, reversed(options["state"]))), program)


def raise_to_power(program: Program, options: Options) -> Program:
    return _apply_modifier(Modifier("power", exponent=options["exponent"]), program)


def repeat_program(program: Program, options: Options) -> Program:
    return replace(program, operations=program.operations * options["times"])


def reverse_bits(program: Program, _options: Options) -> Program:
    bit_map = {
        bit: bit if register.kind == "variable" else register.bits[-1 - bit[1]]
        for register in program.registers
        for bit in register.bits
    }
    operations = map_qubits(program.operations, range(program.num_qubits)[::-1])
    return replace(program, operations=map_bits(operations, bit_map))


def reverse_operations(program: Program, _options: Options) -> Program:
    def reverse_body(body: Body) -> Body:
        return tuple(node.with_bodies(map(reverse_body, node.bodies)) for node in reversed(body))

    return replace(program, operations=reverse_body(program.operations))


def compose_with_itself(program: Program, options: Options) -> Program:
    bits, body, shift = program.bits, program.operations, options["shift"]
    bit_map = {bit: bits[index] for bit, index in zip(bits, rotate_indices(len(bits), shift), strict=True)}
    shifted_body = map_bits(map_qubits(body, rotate_indices(program.num_qubits, shift)), bit_map)
    return replace(program, operations=shifted_body + body if options["front"] else body + shifted_body)


def tensor_with_hadamard(program: Program, options: Options) -> Program:
    """Tensor `program` with H on one qubit and one bit. The argument of `tensor` gets the low wire indices."""
    width, register = program.num_qubits + 1, Register("other_bits", 1)
    qubits, other_qubit = (range(width - 1), width - 1) if options["swapped"] else (range(1, width), 0)
    registers = (*program.registers, register) if options["swapped"] else (register, *program.registers)
    operations = (*map_qubits(program.operations, qubits), Operation("h", (other_qubit,)))
    return Program(width, operations, registers)


def permute_qubits(program: Program, options: Options) -> Program:
    sources = tuple(map(complex, rotate_indices(program.num_qubits, -options["shift"])))
    permutation = Operation("permutation", tuple(range(program.num_qubits)), data=sources)
    return replace(program, operations=(*program.operations, permutation))


def _compute_reduced_state(program: Program, options: Options) -> Matrix:
    """Return the density matrix of the selected qubits, of which the first is the least significant."""
    qubits = select_qubits(program, options)[::-1]
    qubit_order = [*qubits, *(qubit for qubit in range(program.num_qubits) if qubit not in qubits)]
    program = replace(program, operations=map_qubits(program.operations, np.argsort(qubit_order).tolist()))
    dimensions = 2 ** len(qubits), 2 ** (program.num_qubits - len(qubits))
    return np.asarray(np.einsum("ajbj->ab", reference.density_matrix(program).reshape(dimensions * 2)))


def _compute_expectation(program: Program, options: Options) -> Matrix:
    observable = get_pauli_matrix(select_paulis(program, options))
    return np.asarray(np.trace(observable @ _compute_reduced_state(program, options)))


def _compute_superoperator(program: Program, _options: Options) -> Matrix:
    """Return the superoperator of `program` in Qiskit's column-stacking convention."""
    width, size = program.num_qubits, 2**program.num_qubits
    bell_pairs = (
        node
        for qubit in range(width)
        for node in (Operation("h", (qubit,)), Operation("cx", (qubit, width + qubit)))
    )
    choi_program = Program(2 * width, (*bell_pairs, *program.operations), program.registers)
    choi_matrix = size * reference.density_matrix(choi_program).reshape((size,) * 4)
    return np.asarray(choi_matrix.transpose(2, 0, 3, 1).reshape(size**2, size**2))


def _add_damping(node: Instruction) -> list[Instruction]:
    if not isinstance(node, Operation) or node.name not in DAMPING_RATES:
        return [node]
    channels = (
        Operation("kraus", (qubit,), data=(1, 0, 0, (1 - damping_rate) ** 0.5, 0, damping_rate**0.5, 0, 0))
        for qubit, damping_rate in zip(node.qubits, DAMPING_RATES[node.name], strict=True)
    )
    return [node, *channels]


REDUCED_STATE = SimulatorOutput("reduced density matrix", _compute_reduced_state)
PROBABILITIES = SimulatorOutput(
    "probabilities", lambda program, options: np.diag(_compute_reduced_state(program, options))
)
ALL_PROBABILITIES = SimulatorOutput(
    "probabilities", lambda program, _: np.diag(reference.density_matrix(program))
)
EXPECTATION = SimulatorOutput("expectation value", _compute_expectation)
SUPEROPERATOR = SimulatorOutput("superoperator", _compute_superoperator)
NOISY_STATE = SimulatorOutput(
    "density matrix", lambda program, _: reference.density_matrix(edit_program(program, _add_damping))
)

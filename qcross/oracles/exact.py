"""Exact comparison of a transformed circuit or a simulator's array with the reference."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from qcross.oracles.contracts import Contract, SimulatorOutput
from qcross.oracles.equivalence import Criterion, check_equivalence
from qcross.oracles.verdicts import Failure, FailureKind
from qcross.program import Bit, InvalidProgram, Program
from qcross.program.editing import map_qubits
from qcross.program.gates import Matrix
from qcross.program.ordering import is_reordering
from qcross.reference import Layout, Preserves


def match_bits(
    input_program: Program, output_program: Program, bit_renamers: Sequence[Callable[[Bit], Bit]] = ()
) -> dict[Bit, Bit]:
    """Map input bits to output bits by name, or by index if the step only renamed them."""
    inputs, outputs = input_program.bits, output_program.bits
    bit_map = {bit: bit for bit in inputs}
    for rename_bit in bit_renamers:
        bit_map = {bit: rename_bit(target) for bit, target in bit_map.items()}
    # A step may rename only some registers, such as those that are measured in parts.
    bit_map |= {bit: bit for bit, target in bit_map.items() if target not in outputs and bit in outputs}
    if len(outputs) == len(inputs) and set(bit_map.values()) != set(outputs):
        return dict(zip(inputs, outputs, strict=True))
    return bit_map


def check_circuit(
    expected: Program, actual: Program, contract: Contract, layout: Layout | None, bits: dict[Bit, Bit]
) -> Failure | None:
    is_identity_mapping = layout is None and all(bit == output_bit for bit, output_bit in bits.items())
    if is_identity_mapping and is_reordering(expected, actual):
        return None
    tolerance = contract.compute_tolerance(expected)
    zero_qubits = frozenset(range(expected.num_qubits) if contract.requires_zero_state else ())
    criterion = Criterion(contract.preserves, tolerance, zero_qubits)
    try:
        discrepancy = check_equivalence(expected, actual, criterion, layout, bits)
    except InvalidProgram as error:
        # Raises again if the input is invalid, which is a harness error.
        check_equivalence(expected, expected, criterion)
        return Failure(FailureKind.INVALID_OUTPUT, str(error))
    if discrepancy is None:
        return None
    distance = discrepancy.distance
    if discrepancy.kind == "phase":
        return Failure(FailureKind.PHASE, f"The global phase differs by {abs(distance):.3g} radians.")
    message = f"Output distance {distance:.2g} exceeds tolerance {tolerance:.2g}."
    return Failure(FailureKind.WRONG_RESULT, message)


def reverse_qubits(program: Program) -> Program:
    operations = map_qubits(program.operations, range(program.num_qubits - 1, -1, -1))
    return replace(program, operations=operations, dimensions=program.dimensions[::-1])


def check_array(
    output: SimulatorOutput, expected: Matrix, actual: Matrix, contract: Contract, program: Program
) -> Failure | None:
    expected, actual, name, size = expected.ravel(), actual.ravel(), output.name, expected.size
    if actual.size != size:
        return Failure(FailureKind.WRONG_RESULT, f"The {name} has {actual.size} entries, not {size}.")
    tolerance = contract.compute_tolerance(program)
    if (error := float(np.abs(actual - expected).max())) <= tolerance:
        return None
    phase = float(np.angle(np.vdot(expected, actual))) if output.has_global_phase else 0.0
    if not np.abs(actual - expected * np.exp(1j * phase)).max() <= tolerance:
        message = f"Entry error {error:.2g} in the {name} exceeds tolerance {tolerance:.2g}."
        return Failure(FailureKind.WRONG_RESULT, message)
    message = f"The global phase of the {name} differs by {abs(phase):.3g} radians."
    return Failure(FailureKind.PHASE, message) if contract.preserves == Preserves.PHASE else None

"""Stabilizer groups of Clifford programs of any width, computed by Stim.

Each input qubit starts maximally entangled with a purifier qubit, so the final state is the Choi state of the
program. A measurement copies its qubit to an environment qubit, and a reset swaps it with one. Two programs are
equivalent if and only if their stabilizers agree after the environment is traced out.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import stim

from qcross.program import Bit, Instruction, Measure, Operation, Program
from qcross.program.gates import GATE_DEFINITIONS
from qcross.program.instructions import flatten_blocks
from qcross.reference.branching import Intractable
from qcross.reference.evolution import apply_node, make_identity

_NON_CLIFFORD_MESSAGE = "too wide to simulate, and not a static Clifford program"
_MAX_GATE_QUBITS = 4
_MAX_ROUNDING = 1e-6
"""The maximum distance from a Clifford gate, per matrix row, at which a gate is rounded to it."""


def compute_stabilizers(
    program: Program, inputs: Sequence[int], outputs: Sequence[int], bits: Sequence[Bit]
) -> tuple[list[stim.PauliString], float]:
    """Return the canonical stabilizers of the `outputs` wires, the `bits` and the purifiers of the `inputs` wires.

    Non-input wires start in |0>, and non-output wires are traced out. The second return value bounds the error of
    rounding each gate to the nearest Clifford gate.
    """
    if program.dimensions or {"key", "rewritten-bit"} <= program.features:
        raise Intractable(_NON_CLIFFORD_MESSAGE)
    nodes = list(map(_require_static_program, flatten_blocks(program.operations)))
    num_copies = sum(len(node.qubits) for node in nodes if isinstance(node, Measure) or node.name == "reset")
    # Traced qubits come first, so that elimination leaves the stabilizers of the other qubits in canonical form.
    wire_order = [*(wire for wire in range(program.num_qubits) if wire not in outputs), *outputs]
    stim_indices = {wire: num_copies + index for index, wire in enumerate(wire_order)}
    first_purifier = num_copies + program.num_qubits
    first_bit = first_purifier + len(inputs)

    circuit = [f"I {first_bit + len(bits) - 1}"]
    for purifier, wire in enumerate(inputs, start=first_purifier):
        circuit += [f"H {purifier}", f"CX {purifier} {stim_indices[wire]}"]
    copies = iter(range(num_copies))
    copy_by_bit: dict[Bit, int] = {}
    total_rounding = 0.0
    for node in nodes:
        wires = [stim_indices[qubit] for qubit in node.qubits]
        if isinstance(node, Measure):
            for wire, bit in zip(wires, node.bits, strict=True):
                copy_by_bit[bit] = next(copies)
                circuit.append(f"CX {wire} {copy_by_bit[bit]}")
        elif node.name == "reset":
            circuit.append(f"SWAP {wires[0]} {next(copies)}")
        elif node.name not in ("barrier", "delay", "gphase") or node.modifiers:
            text, rounding = _convert_gate(replace(node, qubits=tuple(range(len(wires)))))
            circuit.append(text.format(*wires))
            total_rounding += rounding
    for target, bit in enumerate(bits, start=first_bit):
        if bit in copy_by_bit:
            circuit.append(f"CX {copy_by_bit[bit]} {target}")

    simulator = stim.TableauSimulator()
    simulator.do_circuit(stim.Circuit("\n".join(circuit)))
    num_traced = first_purifier - len(outputs)
    stabilizers = simulator.canonical_stabilizers()
    rows = [row[num_traced:] * row.sign for row in stabilizers if not row[:num_traced].weight]
    return rows, total_rounding


def _require_static_program(node: Instruction) -> Operation | Measure:
    if isinstance(node, Operation) or (isinstance(node, Measure) and node.is_computational):
        return node
    raise Intractable(_NON_CLIFFORD_MESSAGE)


@lru_cache(maxsize=1 << 10)
def _convert_gate(gate: Operation) -> tuple[str, float]:
    """Return Stim source for `gate`, with format field i for its qubit i, and the rounding error."""
    if len(gate.qubits) > _MAX_GATE_QUBITS or not GATE_DEFINITIONS[gate.name].is_unitary:
        raise Intractable(_NON_CLIFFORD_MESSAGE)
    dimension = 1 << len(gate.qubits)
    matrix = apply_node(make_identity((2,) * len(gate.qubits)), gate).reshape(dimension, dimension)
    try:
        tableau = stim.Tableau.from_unitary_matrix(matrix, endian="big")
    except ValueError:
        raise Intractable(_NON_CLIFFORD_MESSAGE) from None
    # Stim rounds to a nearby Clifford gate and returns single precision. Up to a common factor, the entries
    # of a Clifford matrix are 0, ±1 and ±i, so rounding them recovers double precision.
    clifford = tableau.to_unitary_matrix(endian="big").astype(complex)
    clifford = np.round(clifford / clifford.flat[np.abs(clifford).argmax()])
    clifford *= np.exp(1j * np.angle(np.vdot(clifford, matrix))) / np.linalg.norm(clifford[0])
    rounding = float(np.linalg.norm(matrix - clifford))
    if not rounding <= _MAX_ROUNDING * dimension:
        raise Intractable(_NON_CLIFFORD_MESSAGE)
    text = "\n".join(
        " ".join([instruction.name, *(f"{{{target.value}}}" for target in instruction.targets_copy())])
        for instruction in tableau.to_circuit()
    )
    return text, rounding

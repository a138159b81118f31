from collections.abc import Collection
from dataclasses import replace

from qcross.program.classical import Bit
from qcross.program.instructions import Body, Instruction, Measure, Operation, get_bits, get_qubits


def split_terminal(body: Body, selected_bits: Collection[Bit] | None = None) -> tuple[Body, dict[Bit, int]]:
    """Return `body` without terminal measurements, and a map from each terminally measured bit to its qubit.

    A top-level measurement with `is_computational` is terminal if no later node uses its bit and only barriers
    use its qubit. If `selected_bits` is set, measurements into other bits stay in the body.
    """
    remaining_nodes: list[Instruction] = []
    terminal_qubits: dict[Bit, int] = {}
    used_qubits: set[int] = set()
    used_bits: set[Bit] = set()
    for node in reversed(body):
        if isinstance(node, Operation):
            remaining_nodes.append(node)
            if node.name != "barrier":
                used_qubits.update(node.qubits)
        elif isinstance(node, Measure) and node.is_computational:
            mid_circuit_pairs = []
            for qubit, bit in zip(node.qubits, node.bits, strict=True):
                is_selected = selected_bits is None or bit in selected_bits
                if qubit in used_qubits or bit in used_bits or not is_selected:
                    mid_circuit_pairs.append((qubit, bit))
                else:
                    terminal_qubits[bit] = qubit
            if mid_circuit_pairs:
                qubits, bits = zip(*mid_circuit_pairs, strict=True)
                remaining_nodes.append(replace(node, qubits=qubits, bits=bits))
            used_qubits.update(node.qubits)
            used_bits.update(node.bits)
        else:
            remaining_nodes.append(node)
            used_qubits |= get_qubits([node])
            used_bits |= get_bits([node])
    return tuple(reversed(remaining_nodes)), terminal_qubits

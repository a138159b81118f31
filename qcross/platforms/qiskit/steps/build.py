"""The step that builds a QuantumCircuit."""

import math

from qcross.platforms import Contract, Options, Transform
from qcross.platforms.graphs import DEVICE_QUBIT_COUNTS
from qcross.platforms.qiskit.contracts import DEFAULT_CONTRACT, ZERO_STATE_CONTRACT
from qcross.platforms.qiskit.expected_errors import BUILD_ERRORS
from qcross.platforms.qiskit.features import get_style_features
from qcross.platforms.qiskit.steps.completions import has_partial_unitary, is_output_defined
from qcross.program import Program, Store, walk
from qcross.program.instructions import get_reads


def _get_contract(program: Program, options: Options) -> Contract:
    """Qiskit may complete a state preparation to any unitary, so require only what all completions agree on."""
    if not has_partial_unitary(program):
        return DEFAULT_CONTRACT(program, options)
    # If the output depends on the completion, the importer reads Qiskit's, which later steps must preserve.
    return (
        ZERO_STATE_CONTRACT(program, options) if is_output_defined(program) else Contract(tolerance=math.inf)
    )


def _check_stores(program: Program, _options: Options) -> str | None:
    """Reject a bitwise store that reads its target. Only stores to registers, which sub-circuits lack, are atomic."""
    registers = () if program.features & get_style_features("own-wires composed") else program.registers
    register_bits = {register.bits for register in registers if register.kind != "loose"}
    stores = (node for node in walk(program.operations) if isinstance(node, Store))
    for store in (store for store in stores if store.bits[1:] and store.bits not in register_bits):
        if any(set(read.bits) & set(store.bits) for read in get_reads(store)):
            return "a bitwise store would overwrite its operand"
    return None


BUILD = Transform(
    "QuantumCircuit",
    template='{% include "circuit.py.j2" %}',
    contract=_get_contract,
    check_precondition=_check_stores,
    max_qubits=DEVICE_QUBIT_COUNTS[-1],
    features_since={
        "style:box": "2.0",
        "gate:modular_adder": "1.3",
        "pauli-measure": "2.3",
        "style:pauli-product": "2.4",
    },
    expected_errors=BUILD_ERRORS,
)

"""The step that builds a tape."""

from dataclasses import replace

from qcross.errors import UntranslatableError
from qcross.platforms import Options, Transform
from qcross.platforms.graphs import DEVICE_QUBIT_COUNTS
from qcross.platforms.pennylane.contracts import EXACT
from qcross.platforms.pennylane.emitter import WIRE_LABELS, emit_function, list_measured_bits
from qcross.program import Program, Register
from qcross.program.editing import map_bits
from qcross.program.instructions import get_bits


def _remove_unwritten_bits(program: Program, _options: Options) -> Program:
    """A tape has no classical memory, so its outcome has only the bits that are measured."""
    if "unwritten-bit" not in program.features:
        return program
    measured_bits = list_measured_bits(program)
    other_bits = sorted(get_bits(program.operations).difference(measured_bits))
    outcome, variables = Register("c", len(measured_bits)), Register("c1", len(other_bits), "variable")
    bit_map = dict(zip((*measured_bits, *other_bits), (*outcome.bits, *variables.bits), strict=True))
    registers = tuple(register for register in (outcome, variables) if register.size)
    return replace(program, operations=map_bits(program.operations, bit_map), registers=registers)


def _check_expressible(program: Program, options: Options) -> str | None:
    try:
        emit_function(program, options.get("labels", "range"))
    except UntranslatableError as error:
        return f"cannot express {error}"
    return None


BUILD = Transform(
    "make_qscript",
    template='{% include "circuit.py.j2" %}',
    options={"labels": ("range", "range", *WIRE_LABELS)},
    contract=EXACT,
    get_expected_program=_remove_unwritten_bits,
    max_qubits=DEVICE_QUBIT_COUNTS[-1],
    check_precondition=_check_expressible,
)

"""Each `check_*` function returns the reason why a step does not support the program, or None."""

import math
import re

from qcross.oracles.statistics import CONFIRMATION_SHOT_FACTOR
from qcross.platforms import Options
from qcross.platforms.cirq.contracts import estimate_gate_count
from qcross.platforms.cirq.emitter.keys import count_records, has_missing_record
from qcross.platforms.cirq.expected_errors import NO_QASM_CONDITION
from qcross.platforms.cirq.features import SUBCIRCUITS
from qcross.program import Body, Compute, Expression, If, Measure, Operation, Program, Read
from qcross.program.angles import evaluate_angle
from qcross.program.features import DYNAMIC_FEATURES
from qcross.program.gates import GATE_DEFINITIONS
from qcross.program.instructions import count_executed_nodes, get_qubits, walk

_MAX_SYMBOLIC_GATES = 40
"""SymPy binds the formulas of a √iSWAP decomposition slowly, so more gates would exceed the timeout."""
_MAX_PAULI_OPERATIONS = 12
"""Each Pauli string is conjugated by every earlier gate, at about a millisecond each."""
_OPERATIONS_PER_SAMPLE = 500
"""The maximum operation count of a sample for which each shot is simulated separately."""
_REPRODUCER_SHOT_FACTOR = 100
"""The multiplier of the shot limit in a reproducer, which then runs for several seconds."""


def _list_operations(body: Body) -> list[Operation]:
    return [node for node in walk(body) if isinstance(node, Operation)]


def check_decomposed_size(program: Program, _options: Options, max_gates: int = 2000) -> str | None:
    """Reject a decomposition above `max_gates`, whose compilation time would exceed the timeout."""
    return "decomposes into too many gates" if estimate_gate_count(program.operations) > max_gates else None


def check_compilable(program: Program, options: Options) -> str | None:
    is_symbolic_sqrt_iswap = "count" in options and "symbol" in program.features
    return check_decomposed_size(program, options, *[_MAX_SYMBOLIC_GATES] * is_symbolic_sqrt_iswap)


def check_operation_count(program: Program, _options: Options) -> str | None:
    return f"more than {_MAX_PAULI_OPERATIONS} operations" if program.size > _MAX_PAULI_OPERATIONS else None


def check_has_subcircuit(program: Program, _options: Options) -> str | None:
    return None if program.features & SUBCIRCUITS else "has no sub-circuit"


def check_unscoped_keys(program: Program, _options: Options) -> str | None:
    return "a scoped key" if any(":" in register.name for register in program.registers) else None


def check_keys_measured(program: Program, _options: Options) -> str | None:
    return None if set(program.bits) <= set(count_records(program.operations)) else "a key is never measured"


def check_deferrable(program: Program, options: Options, *, max_qubits: int = 10) -> str | None:
    """Require unitary conditional gates, and at most `max_qubits` qubits including one ancilla per record."""
    if program.num_qubits + count_records(program.operations).total() > max_qubits:
        return f"more than {max_qubits} qubits including ancillas"
    conditionals = tuple(node for node in walk(program.operations) if isinstance(node, If))
    is_unitary = all(GATE_DEFINITIONS[node.name].is_unitary for node in _list_operations(conditionals))
    return check_keys_measured(program, options) or (None if is_unitary else "a channel cannot be controlled")


def check_terminal_measurements(program: Program, _options: Options) -> str | None:
    measured_qubits: set[int] = set()
    for node in program.operations:
        if node.bodies and any(isinstance(child, Measure) for child in walk([node])):
            return "a measurement inside a sub-circuit"
        if measured_qubits & get_qubits([node]):
            return "a measurement that is not terminal"
        measured_qubits.update(node.qubits if isinstance(node, Measure) else ())
    return None


def check_measurements_last(program: Program, _options: Options) -> str | None:
    flags = [isinstance(node, Measure) for node in program.operations]
    return None if flags == sorted(flags) else "a gate follows a measurement"


def check_clifford_angles(program: Program, _options: Options) -> str | None:
    angles = (evaluate_angle(angle) for node in _list_operations(program.operations) for angle in node.params)
    return "an angle is not a multiple of π/2" if any(angle / (math.pi / 2) % 1 for angle in angles) else None


def get_dynamic_shot_limit(program: Program) -> int:
    node_count = count_executed_nodes(program.operations, while_iterations=3)
    return max(4, _OPERATIONS_PER_SAMPLE // (4 + node_count))


def get_shot_limit(program: Program) -> int:
    return get_dynamic_shot_limit(program) if program.features & DYNAMIC_FEATURES else 1 << 20


def check_sampling(program: Program, options: Options) -> str | None:
    if not count_records(program.operations):
        return "has no measurement"
    # An earlier step may have made the measurements non-terminal after the shots were chosen.
    factor = _REPRODUCER_SHOT_FACTOR if options.get("for_reproducer") else 2 * CONFIRMATION_SHOT_FACTOR
    is_too_slow = options.get("shots", 0) > factor * get_shot_limit(program)
    return "shots exceeds the limit for per-shot simulation" if is_too_slow else None


def check_qasm_export(program: Program, options: Options) -> str | None:
    if not all(re.fullmatch(r"\w*", register.name, re.ASCII) for register in program.registers):
        return "a key is not an OpenQASM identifier, so the exporter renames it"
    return check_decomposed_size(program, options)


def check_qasm2_conditions(program: Program, options: Options) -> str | None:
    """Require each condition of `program` to compare a whole register with an integer, as in OpenQASM 2."""
    register_sizes = {register.name: register.size for register in program.registers}
    for condition in (node.condition for node in program.operations if isinstance(node, If)):
        match condition:
            case Read(bits) if register_sizes[bits[0][0]] == 1:
                pass
            case Compute("==", (Read(bits), int())) if register_sizes[bits[0][0]] == len(bits):
                pass
            case _:
                return NO_QASM_CONDITION
    return check_qasm_export(program, options)


def check_qasm_import(format: str, program: Program, _options: Options) -> str | None:
    """Allow only `==` conditions on gates. QasmOutput's docstring warns that the importer lacks classical control."""
    for node in (node for node in walk(program.operations) if isinstance(node, If)):
        if any(gate.name == "reset" for gate in _list_operations(node.then)):
            return "a conditional reset"
        if format == "qasm3" and _has_bare_read(node.condition):
            return "a condition that is written with !="
    return "a bit is read before it is measured" if has_missing_record(program.operations) else None


def _has_bare_read(condition: Expression) -> bool:
    if isinstance(condition, Compute) and condition.operator == "and":
        return any(map(_has_bare_read, condition.operands))
    return isinstance(condition, Read)

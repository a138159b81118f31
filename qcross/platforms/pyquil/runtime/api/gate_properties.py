"""The properties of the functions of pyquil.gates."""

import ast
import re
from contextlib import suppress

from qcross.platforms.pyquil.runtime.api import gate_checks
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.inventory import Entry
from qcross.runtime.api.surface import CheckCall, Property


def _count_operands(entry: Entry) -> tuple[int, int]:
    """Return the numbers of angles and of qubits."""
    is_qubit = [bool(re.search(r"Qubit|\bint$", item.annotation)) for item in entry.parameters]
    return is_qubit.count(False), is_qubit.count(True)


def _format_gate(entry: Entry, angles: list[str]) -> str:
    qubits = map(str, reversed(range(_count_operands(entry)[1])))
    return f"{entry.name}({', '.join([*angles, *qubits])})"


def _find_documented_matrix(entry: Entry, angles: list[str]) -> str:
    """Return the matrix in the docstring, as in "RZ(phi) = [[...]]", if it is a valid expression."""
    pattern = r"(?m)^ *\w+(?:\((?P<names>[\w, ]*)\))? += (?P<matrix>diag\(.*\)|\[\s*\[[^=]*?\]\])"
    if match := re.search(pattern, entry.docstring):
        names = re.findall(r"\w+", match["names"] or "")
        source = re.sub(r"\b(cos|sin|exp|sqrt|diag|pi)\b", r"np.\1", match["matrix"])
        with suppress(SyntaxError):
            tree = ast.parse(source)
            # A missing comma between two rows parses as a subscript.
            has_subscript = any(isinstance(node, ast.Subscript) for node in ast.walk(tree))
            used_names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
            if not has_subscript and len(names) == len(angles) and used_names <= {"np", *names}:
                matrix = ast.unparse(tree)
                return f"(lambda {', '.join(names)}: {matrix})({', '.join(angles)})" if names else matrix
    return "None"


def generate_simulator_check(builder: ScriptBuilder) -> CheckCall:
    angle_count, qubit_count = _count_operands(builder.entry)
    angles = [values.generate_angle(builder) for _ in range(angle_count)]
    builder.assign("gate", _format_gate(builder.entry, angles))
    builder.assign("state", f"np.array({values.generate_state(builder, 2**qubit_count)}, dtype=complex)")
    builder.assign("documented_matrix", _find_documented_matrix(builder.entry, angles))
    return CheckCall(gate_checks.check_simulators, ["gate", "state", "documented_matrix"])


def generate_modifier_check(builder: ScriptBuilder) -> CheckCall:
    angle_count = _count_operands(builder.entry)[0]
    names = ("dagger", "controlled", "forked")[: 2 + bool(angle_count)]
    modifiers = builder.sample_list(lambda: builder.sample_from(names), 1, 3)
    angles = [values.generate_angle(builder) for _ in range(angle_count << modifiers.count("forked"))]
    builder.assign("make_gate", f"lambda *angles: {_format_gate(builder.entry, ['*angles'])}")
    builder.statements.append(f"make_gate(*[0.5] * {angle_count})")
    return CheckCall(gate_checks.check_modifiers, ["make_gate", values.format_list(angles), str(modifiers)])


def generate_round_trip_check(builder: ScriptBuilder) -> CheckCall:
    instruction = builder.assign("instruction", builder.generate_call())
    if builder.sample_boolean(0.1):
        # The quil package pickles an instruction as text, so the number -2.5 returns as the negation of 2.5.
        builder.mark_unconfirmed("pickling is not documented to preserve the structure of an operand")
        return CheckCall(gate_checks.check_pickled_equality, [instruction])
    return CheckCall(gate_checks.check_instruction_round_trip, [instruction])


PROPERTIES = (
    Property(
        "simulation",
        "The docstring of a gate gives its matrix, which each simulator's do_gate applies.",
        ("gate",),
        generate_simulator_check,
    ),
    Property(
        "modifier",
        "The Quil specification defines DAGGER, CONTROLLED and FORKED by the matrix of the modified gate.",
        ("gate",),
        generate_modifier_check,
    ),
    Property(
        "instruction round trip",
        "Program.out serializes to Quil, which Program parses. Instructions define __deepcopy__ and __reduce__.",
        ("gate", "instruction"),
        generate_round_trip_check,
    ),
)

import shutil
from textwrap import indent

from qcross.program.drawing import draw
from qcross.program.instructions import get_qubits
from qcross.testing.circuit_import import ImportedCircuit, format_qubit, remove_directives
from qcross.testing.light_cones import restrict_to_wires

MAX_NODES = 80
MAX_IDLE_WIDTH = 8
"""A wider circuit is drawn without its idle qubits and its barriers."""


def format_diagram(title: str, circuit: ImportedCircuit) -> str:
    program, labels = circuit.program, circuit.get_wire_labels()
    if program.size > MAX_NODES:
        return f"{title}: {program.size:,} operations on {len(circuit.wires)} qubits, too many to draw."
    if program.num_qubits > MAX_IDLE_WIDTH:
        body = remove_directives(program.operations)
        used_wires = sorted(get_qubits(body))
        program, labels = restrict_to_wires(program, body, used_wires), [labels[wire] for wire in used_wires]
    diagram = draw(program, shutil.get_terminal_size().columns - 8, labels) or "(empty)"
    layout_entries = [
        f"{format_qubit(name)} on {format_qubit(start)}"
        + (f" then {format_qubit(end)}" if end != start else "")
        for name, (start, end) in (circuit.layout or {}).items()
        if not name == start == end
    ]
    layout = f" (layout: {', '.join(layout_entries)})" if layout_entries else ""
    return f"{title}{layout}:\n{indent(diagram, '  ')}"


def make_assertion_error(summary: str, circuit: ImportedCircuit, *description: str) -> AssertionError:
    return AssertionError(join_paragraphs(summary, format_diagram("Circuit", circuit), *description))


def join_paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))

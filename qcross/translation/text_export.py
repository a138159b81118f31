"""Translation to OpenQASM and Quil, with only the gates of each format's specification."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from bloqs import GATES
from qcross import program as ir
from qcross.errors import BadInput, TextError, UntranslatableError
from qcross.formats.libraries import KEYWORDS, QELIB1, QELIB1_EXTENSIONS, STDGATES
from qcross.formats.writing import QASM2, QASM3, make_quil_language
from qcross.formats.writing.options import Language, SyntaxOptions
from qcross.limits import OperationCounter
from qcross.lowering.conditions import enumerate_register_values, is_register_comparison, lower_to_bit_tests
from qcross.lowering.gate_sets import GateSet
from qcross.lowering.memory import AddNote, format_list, normalize_memory, sanitize_names
from qcross.lowering.unrolling import unroll_program
from qcross.program.editing import edit_program
from qcross.program.features import get_gate_features
from qcross.translation.bindings import check_bound_names, find_distinct_runs
from qcross.translation.files import CircuitSource
from qcross.translation.gates import GateRewriter

_QUIL_NAMES = {name: name.upper() for name in "h x y z s t rx ry rz cz swap cswap iswap".split()}  # noqa: SIM905
_QUIL_NAMES |= {"id": "I", "p": "PHASE", "cp": "CPHASE", "cx": "CNOT", "ccx": "CCNOT"}


@dataclass(frozen=True)
class TextFormat:
    language: Language
    gate_set: GateSet
    statements: tuple[str, ...]
    """The operations that it has besides gates."""
    reserved_names: str
    """A regular expression."""


FORMATS = {
    # qelib1.inc has had two definitions of cu3, with different phases.
    "qasm2": TextFormat(
        QASM2,
        GateSet(QELIB1.keys() - {"cu3"}, has_modifiers=False),
        ("reset", "barrier"),
        "|".join((*KEYWORDS[2], *QELIB1, *QELIB1_EXTENSIONS, "u0", "delay")),
    ),
    "qasm3": TextFormat(
        QASM3,
        GateSet({*STDGATES.values(), "u2", "u3"}, has_modifiers=True),
        ("reset", "barrier"),
        "|".join((*KEYWORDS[3], *STDGATES, "u2", "u3")),
    ),
    "quil": TextFormat(
        make_quil_language(_QUIL_NAMES),
        GateSet(_QUIL_NAMES, has_modifiers=True),
        ("reset", "measure_and_discard"),
        "[A-Z]+|(?i:i|pi|mut|sin|cos|sqrt|exp|cis)",
    ),
}


def export_source(
    source: CircuitSource, format_name: str, values: Mapping[str, float]
) -> tuple[str, tuple[str, ...]]:
    """Return the text of `source` in a format of `FORMATS`, and notes. Raise `BadInput` if it cannot express it."""
    text_format, notes = FORMATS[format_name], dict.fromkeys(source.notes)
    if source.untranslatable:
        raise BadInput(f"{source.path}: a translation cannot preserve {'; '.join(source.untranslatable)}.")
    check_bound_names([source], values)
    try:
        # A text has nowhere to store values, so they are substituted, unless the source sweeps over several.
        programs = list(find_distinct_runs(source, values, uses_recorded_values=True))
        if programs[1:]:
            notes[f"The source has {len(programs)} runs. Their symbol values are omitted."] = None
            programs = list(find_distinct_runs(source, values, uses_recorded_values=False))
        if programs[1:]:
            raise UntranslatableError(f"{len(programs)} different circuits; select one with --circuit")
        return write_text(programs[0], text_format, notes.setdefault), tuple(notes)
    except (UntranslatableError, TextError) as error:
        reason = str(error) if isinstance(error, UntranslatableError) else f"the circuit: {error}"
    except RecursionError:
        reason = "branches that are nested so deeply"
    raise BadInput(f"{source.path}: QCross's {text_format.language.title} output cannot express {reason}.")


def write_text(program: ir.Program, text_format: TextFormat, add_note: AddNote) -> str:
    """Return the text of `program`, up to its global phase. Its symbols are written as inputs."""
    is_qasm2 = text_format.language is QASM2
    if is_qasm2 and program.symbols:
        raise UntranslatableError(
            f"the symbols {format_list([item.name for item in program.symbols])}; use --bind"
        )
    readout = normalize_memory(unroll_program(program), add_note, adds_measurements=False)
    if not readout.program.qubit_registers:
        registers = (ir.Register("q", program.num_qubits),)
        readout = replace(readout, program=replace(readout.program, qubit_registers=registers))
    readout = sanitize_names(readout, text_format.reserved_names, {}, add_note, lowercase_registers=is_qasm2)
    features = get_gate_features(*GATES, *text_format.statements, "gphase unitary diagonal prepare")
    program = GateRewriter(features, add_note, evaluates_symbols=False).rewrite_program(readout.program)
    program = edit_program(program, partial(_lower_node, text_format, OperationCounter()))
    if is_qasm2:
        program = enumerate_register_values(program)
    else:
        is_supported = (
            partial(is_register_comparison, program) if text_format.language is QASM3 else lambda _: False
        )
        program = lower_to_bit_tests(program, is_supported)
    output_bits = set(readout.digits)
    if scratch_names := [item.name for item in program.registers if output_bits.isdisjoint(item.bits)]:
        add_note(
            f"These variables are declared as bits, so they are in the outcome: {format_list(scratch_names)}."
        )
    return text_format.language.write_program(program, SyntaxOptions())


def _lower_node(
    text_format: TextFormat, counter: OperationCounter, node: ir.Instruction
) -> Iterable[ir.Instruction]:
    if not isinstance(node, ir.Operation) or node.name in text_format.statements:
        yield node
        return
    for gate in text_format.gate_set.lower_gate(node):
        counter.add_operations(1)
        yield gate

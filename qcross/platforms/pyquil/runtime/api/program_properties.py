"""The properties of Program's methods and of the functions of pyquil.quil."""

from qcross.platforms.pyquil.runtime.api import rules
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.references import Reference, Variables, declare_reference_property
from qcross.runtime.api.values import format_list

_DEFINITIONS = (
    "DECLARE theta REAL[2]",
    "DEFGATE G:\n    0, 1\n    1, 0",
    "DEFGATE P AS PERMUTATION:\n    1, 0",
    "DEFCIRCUIT C q:\n    H q",
    "DEFCAL Y 0:\n    NOP",
    "DEFCAL DAGGER X 0:\n    FENCE 0",  # `_add_instruction` deliberately replaces one that differs only in modifiers.
    "DEFCAL MEASURE 0 addr:\n    NOP",
    'DEFFRAME 0 "rf":\n    SAMPLE-RATE: 1.0',
    "DEFWAVEFORM w:\n    1, 2",
)
_EDITS = (
    "target.inst(X(0))",
    "target.declare('added')",
    "target.defgate('ADDED', np.eye(2))",
    "target.wrap_in_numshots_loop(7)",
    "target.measure_all()",
    "target.inst('DEFCAL Z 1:\\n    NOP')",
    "target.__iadd__(H(0))",
    "setattr(target, 'instructions', [Z(0)])",
)


def _generate_definitions(builder: ScriptBuilder) -> str:
    return repr(builder.sample_distinct(_DEFINITIONS, builder.sample_integer(1, 3)))


_VARIABLES: Variables = {
    **rules.VARIABLES,
    "definitions": _generate_definitions,
    "defined": "Program(definitions, gates)",
    "edit_program": lambda builder: (
        f"lambda target: {format_list(builder.sample_distinct(_EDITS, builder.sample_integer(1, 3)))}"
    ),
    "list_lines": "lambda source: sorted(source.out().split('\\n'))",
    "name": rules.generate_region_name,
    "bit": rules.sample_source("1", "0"),
    "count": rules.sample_source("2", "3", "1000"),
    "placeholders": "QubitPlaceholder.register(width)",
    "abstract": "Program(Gate(item.name, item.params, [placeholders[index] "
    "for index in item.get_qubit_indices()]) for item in gates)",
    "mapping": "dict(zip(placeholders, range(width)))",
    "flag": "MemoryReference('flag')",
    "header": "Program(DECLARE('flag'), MOVE(flag, bit))",
    "run_program": "lambda source: PyQVM(width, ReferenceWavefunctionSimulator, "
    "seed=1).execute(source).wf_simulator.wf",
    "calibrated": "Program('DEFCAL RX(%t) q:\\n    RZ(%t) q\\nDEFCAL RX(0.5) 0:\\n    X 0\\nDEFCAL RX(%t) 1:\\n"
    "    Y 1')",
}
_OTHER = "program_unitary(other, width)"
_REFERENCES = (
    *(
        Reference("Program.inst", f"Program().inst({form})", "Program(*gates)")
        for form in ("gates", "item for item in gates", "Program(gates)", "[[item] for item in gates]")
    ),
    Reference("Program.out", "program_unitary(Program(program.out()), width)", "unitary"),
    Reference("Program.out", "Program(defined.out(calibrations=False)).calibrations", "[]"),
    Reference(
        "Program.gate",
        "Program([Program().gate(item.name, item.params, item.qubits) for item in gates])",
        "program",
    ),
    Reference("Program.dagger", "program_unitary(program.dagger(), width)", "unitary.conj().T"),
    Reference(
        "Program.__add__ merge_programs",
        "program_unitary(merge_programs([program, other]), width)",
        f"{_OTHER} @ unitary",
    ),
    Reference(
        "Program.prepend_instructions",
        "program_unitary(program.prepend_instructions(other_gates), width)",
        f"unitary @ {_OTHER}",
    ),
    Reference(
        "Program.__add__ Program.inst", "edit_program(defined + other)\ndefined.out()", "defined.out()"
    ),
    Reference(
        "Program.copy", "edit_program(defined.copy())\ndefined.out(), defined.num_shots", "defined.out(), 1"
    ),
    Reference(
        "Program.copy Program.wrap_in_numshots_loop", "defined.wrap_in_numshots_loop(5).copy().num_shots", "5"
    ),
    Reference(
        "Program.__getstate__ Program.copy",
        "list_lines(pickle.loads(pickle.dumps(defined)))",
        "list_lines(defined)",
    ),
    Reference(
        "Program.instructions Program.declare",
        "defined.instructions, defined.calibrations\nedit_program(defined)\n"
        "sorted(defined.declarations) == sorted(Program(defined.out()).declarations)",
        "True",
    ),
    Reference(
        "Program.copy_everything_except_instructions",
        "list_lines(defined.copy_everything_except_instructions() + defined.instructions)",
        "list_lines(defined)",
    ),
    Reference(
        "Program.get_all_instructions",
        "list_lines(Program(defined.get_all_instructions()))",
        "list_lines(defined)",
    ),
    Reference(
        "Program.filter_instructions",
        "list_lines(defined.filter_instructions(lambda item: True))",
        "list_lines(defined)",
    ),
    Reference(
        "Program.filter_instructions",
        "program.filter_instructions(lambda item: len(item.qubits) == 1)",
        "Program([item for item in gates if len(item.qubits) == 1])",
    ),
    Reference(
        "Program.remove_quil_t_instructions",
        "(calibrated + program + FENCE(0) + DELAY(0, 1.0)).remove_quil_t_instructions().out()",
        "program.out()",
    ),
    Reference(
        "Program.get_qubit_indices Program.get_qubits",
        "program.get_qubit_indices(), program.get_qubits()",
        "({index for item in gates for index in item.get_qubit_indices()},) * 2",
    ),
    Reference(
        "Program.defgate",
        "np.array(Program(Program().defgate('G', matrix).out()).defined_gates[0].matrix, dtype=complex)",
        "matrix",
    ),
    Reference(
        "Program.declare",
        "reference = program.declare(name, 'REAL', 3)\nparsed = Program((program + RZ(reference[2], 0)).out())\n"
        "parsed[-1].params[0], parsed.declarations[name].memory_size",
        "MemoryReference(name, 2), 3",
    ),
    Reference(
        "Program.measure_all get_classical_addresses_from_program",
        "get_classical_addresses_from_program(program.measure_all())",
        "{'ro': sorted(program.get_qubit_indices())}",
    ),
    Reference(
        "Program.measure Program.reset Program.no_noise",
        "Program().measure(qubit, (name, 1)).reset(qubit).no_noise().out()",
        "'MEASURE %d %s[1]\\nRESET %d\\nPRAGMA NO-NOISE\\n' % (qubit, name, qubit)",
    ),
    Reference(
        "Program.if_then Program.resolve_label_placeholders",
        "header.if_then(flag, program, other).resolve_label_placeholders()\nrun_program(header)",
        f"state if bit else {_OTHER}[:, 0]",
    ),
    Reference(
        "Program.while_do instantiate_labels",
        "run_program(Program(instantiate_labels(header.while_do(flag, program + MOVE(flag, 0)))))",
        "state if bit else np.eye(2**width)[0]",
    ),
    Reference(
        "Program.with_loop",
        "looped = program.with_loop(count, MemoryReference('counter'), Label('start'), Label('end'))\n"
        "[item for item in looped if isinstance(item, Gate)], [item.right for item in looped if 'MOVE' in str(item)]",
        "gates, [count]",
    ),
    Reference(
        "Program.control_flow_graph",
        "graph = (program + Program('LABEL @next') + other).control_flow_graph()\n"
        "[block.instructions() for block in graph.basic_blocks()]",
        "[gates, other_gates]",
    ),
    Reference("address_qubits", "address_qubits(abstract, mapping).out()", "program.out()"),
    *(
        Reference(
            f"Program.{call.partition('(')[0]}",
            f"abstract.{call}\nabstract.out(), abstract.get_qubit_indices()",
            "program.out(), program.get_qubit_indices()",
        )
        for call in (
            "resolve_qubit_placeholders_with_mapping(mapping)",
            "resolve_placeholders_with_custom_resolvers(qubit_resolver=mapping.get)",
        )
    ),
    *(
        Reference(
            f"Program.{method}",
            f"mixed = abstract + X(qubit)\nmixed.{method}()\nlen(Program(mixed.out()).get_qubit_indices())",
            "len(program.get_qubit_indices()) + 1",
        )
        for method in ("resolve_placeholders", "resolve_qubit_placeholders")
    ),
    Reference(
        "Program.calibrate Program.get_calibration Program.match_calibrations",
        "gate = RX(0.25 * (1 + bit), qubit)\n"
        "calibrated.calibrate(gate)[0].name, calibrated.get_calibration(gate).instrs[0].name",
        "('X' if bit and qubit == 0 else 'Y' if qubit == 1 else 'RZ',) * 2",
    ),
    Reference(
        "Program.define_noisy_readout",
        "text = Program().define_noisy_readout(qubit, probability, 0.75)[0].freeform_string\n"
        "[float(item) for item in text.strip('()').split()]",
        "np.array([probability, 0.25, 1 - probability, 0.75])",
    ),
    Reference(
        "Program.define_noisy_gate",
        "text = Program().define_noisy_gate('G', targets, [matrix])[0].freeform_string\n"
        "[complex(Program('RX(%s) 0' % item)[0].params[0]) for item in text[1:-1].split()]",
        "matrix.ravel()",
    ),
    Reference(
        "merge_with_pauli_noise",
        "[item.name for item in merge_with_pauli_noise(gates, [0.7, 0.1, 0.1, 0.1], [qubit]) "
        "if isinstance(item, Gate)]",
        "[item for gate in gates for item in (gate.name, 'pauli_noise')]",
    ),
    *(
        Reference(
            f"Program.{name}",
            f"len(program.{name})\nprogram.inst(definitions)\nlen(program.{name})",
            f"sum(item.startswith({prefix!r}) for item in definitions)",
        )
        for name, prefix in (
            ("declarations", "DECLARE"),
            ("frames", "DEFFRAME"),
            ("waveforms", "DEFWAVEFORM"),
            ("measure_calibrations", "DEFCAL MEASURE"),
            ("calibrations", ("DEFCAL Y", "DEFCAL DAGGER")),
        )
    ),
    Reference(
        "format_parameter", "Program('RX(%s) 0' % format_parameter(angle))[0].params[0]", "complex(angle)"
    ),
    Reference("percolate_declares", "percolate_declares(program + DECLARE(name))[0]", "DECLARE(name)"),
)

PROPERTIES = (
    declare_reference_property(
        "program method",
        "The docstring of the method defines its result.",
        ("method", "function"),
        _VARIABLES,
        _REFERENCES,
    ),
)

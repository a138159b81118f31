"""`Program` methods, binding, expression simplification, calibrations and placeholders."""

from dataclasses import replace
from functools import partial

from qcross.platforms import Contract, Options, Transform
from qcross.platforms.pyquil.features import DEFINITIONS, LABELS, MEMORY, NON_GATES, QUIL_T
from qcross.platforms.pyquil.steps.build import NO_DEFGATE
from qcross.program import INVERSE, Block, For, Measure, Program, Register
from qcross.program.editing import measure_all, remove_terminal_measurements
from qcross.program.instructions import get_qubits

KEEP_GATES: dict[str, Options] = {"keep-gates": {}}
"""The preparation for calls that take only gates."""

_SIMPLIFIER_CONTRACT = Contract(per_gate_tolerance=1e-9)
"""The simplifier rounds a number within 1e-10 of zero or one (`is_zero` and `is_one` in quil-rs)."""
_DEFCIRCUIT = frozenset({"style:defcircuit"})


def _invert_program(program: Program, _options: Options) -> Program:
    block = Block(program.operations, tuple(range(program.num_qubits)), modifiers=(INVERSE,))
    return replace(program, operations=(block,))


def _repeat_program(program: Program, options: Options) -> Program:
    return replace(program, operations=(For(program.operations, tuple(range(options.get("times", 2)))),))


def _measure_used_qubits(program: Program, _options: Options) -> Program:
    if not (qubits := tuple(sorted(get_qubits(program.operations)))):
        return program
    operations = (*program.operations, Measure(qubits, tuple(("ro", qubit) for qubit in qubits)))
    return replace(program, operations=operations, registers=(Register("ro", qubits[-1] + 1),))


def _check_not_nested(program: Program, _options: Options) -> str | None:
    """Reject a nested `program`: `instantiate_labels` restarts at 1 in each call, so labels may collide."""
    is_nested = any(register.name == "always" for register in program.registers)
    return "already nested in a branch" if is_nested else None


_make_step = partial(Transform, relation="circuit-method", call="methods.call_method", weight=0.3)
_make_rebuild_step = partial(_make_step, call="methods.rebuild_program")
_make_slice_step = partial(
    _make_step, call="methods.split_and_join", options={"cut": (1, 0, 2, 3, 5, -1, -2)}
)
# Repetition moves measurements into mid-circuit, where each doubles the reference simulator's branch count.
_make_repeat_step = partial(_make_step, get_expected_program=_repeat_program, max_qubits=4)
_make_quil_step = partial(Transform, project="quil", relation="simulator-option")
_make_expression_step = partial(
    _make_quil_step,
    call="methods.reassign_angles",
    requires=frozenset({"symbol", "formula"}),
    depends_on=("Program.instructions",),
)
_make_label_step = partial(
    _make_step,
    call="methods.resolve_labels",
    options={"depth": (1, 2, 3)},
    check_precondition=_check_not_nested,
    max_qubits=6,
    weight=0.2,
)
# Expansion simplifies formulas, and the call lists the instructions.
_make_calibration_step = partial(
    _make_step,
    project="quil",
    contract=_SIMPLIFIER_CONTRACT,
    depends_on=("Program.instructions", "Expression.into_simplified"),
)

CALIBRATION_STEPS = (
    _make_calibration_step("Program.calibrate", call="methods.calibrate_gates"),
    # An unresolved formal qubit cannot be imported, so these instructions are compared as text.
    _make_calibration_step(
        "Program.calibrate(MEASURE)",
        call="methods.calibrate_measurements",
        outputs=("source_lines", "expanded_lines"),
        component="Program.calibrate",
        postconditions={
            "A calibration's measurement gets the gate's qubit.": "methods.has_original_measurements"
        },
        requires=frozenset({"measure"}),
        weight=0.05,
    ),
)

STEPS = (
    Transform(
        "substitute",
        call="methods.bind_symbols",
        relation="parameters",
        requires=frozenset({"symbol"}),
        removes=frozenset({"symbol", "formula"}),
    ),
    Transform(
        "keep-gates",
        call="methods.keep_gates",
        component="Program.instructions",
        get_expected_program=lambda program, _: replace(remove_terminal_measurements(program), registers=()),
        rejects=NON_GATES | _DEFCIRCUIT | {"symbol"},
        removes=MEMORY,
    ),
    Transform(
        "measure-every-qubit",
        call="methods.measure_every_qubit",
        arguments={"register_name": lambda program, _: measure_all(program, "meas").registers[-1].name},
        component="Program.measure",
        get_expected_program=lambda program, _: measure_all(program, "meas"),
    ),
    _make_step(
        "Program.dagger",
        weight=1,
        get_expected_program=_invert_program,
        # "The program must contain only gate applications."
        rejects=NON_GATES | MEMORY | DEFINITIONS | {"symbol"},
        build_options=NO_DEFGATE,
        prepare=KEEP_GATES,
    ),
    _make_repeat_step("Program.__add__", call="methods.duplicate_program", rejects=LABELS | _DEFCIRCUIT),
    _make_repeat_step(
        "Program.with_loop",
        call="methods.repeat_in_loop",
        options={"times": (2, 1, 3)},
        rejects=frozenset({"for"}),  # The labels must be unused.
        since="4.6",
    ),
    _make_step(
        "Program.measure_all",
        call="methods.call_in_place",
        get_expected_program=_measure_used_qubits,
        rejects=MEMORY | QUIL_T | _DEFCIRCUIT | {"store"},
    ),
    _make_slice_step("Program.__getitem__"),
    _make_slice_step("Program.prepend_instructions"),
    _make_step("Program.copy"),
    _make_rebuild_step("Program.copy_everything_except_instructions"),
    _make_rebuild_step("Program.instructions"),
    _make_rebuild_step("Program.get_all_instructions", since="4.16"),
    _make_rebuild_step("Program.filter_instructions", since="4.9"),
    _make_step("Program.remove_quil_t_instructions", since="4.9"),
    # A DEFCIRCUIT belongs to no basic block.
    _make_step(
        "Program.control_flow_graph",
        call="methods.join_basic_blocks",
        weight=1,
        rejects=_DEFCIRCUIT,
        since="4.16",
    ),
    _make_rebuild_step("AbstractInstruction.__deepcopy__", weight=0.5),
    _make_rebuild_step("AbstractInstruction.__reduce__", weight=0.5, since="4.16"),
    _make_step("Gate.params", call="methods.reassign_angles", weight=1, requires=frozenset({"formula"})),
    _make_expression_step("Expression.into_simplified", contract=_SIMPLIFIER_CONTRACT),
    _make_expression_step("Expression.evaluate"),
    _make_quil_step(
        "quil.Program.into_simplified",
        call="methods.simplify_program",
        depends_on=("Program.out",),
        weight=0.5,
    ),
)

PLACEHOLDER_STEPS = (
    _make_step("address_qubits", call="methods.resolve_qubits"),
    _make_step("Program.resolve_placeholders_with_custom_resolvers", call="methods.resolve_qubits"),
    _make_label_step("Program.resolve_placeholders"),
    _make_label_step("Program.resolve_label_placeholders"),
    _make_label_step("instantiate_labels"),
)

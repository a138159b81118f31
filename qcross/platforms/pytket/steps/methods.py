"""Circuit's methods, and conversions to tableaux and ZX diagrams."""

from functools import partial

from qcross.platforms import Transform
from qcross.platforms.pytket.contracts import EXACT, UP_TO_PHASE
from qcross.platforms.pytket.features import MODIFIERS, NOT_UNITARY, SYMBOLS, WIRE_SWAPS
from qcross.platforms.pytket.steps import expected_programs
from qcross.platforms.pytket.steps.preconditions import check_register_order
from qcross.platforms.step_builders import DEFAULT_FALSE
from qcross.program.editing import get_unused_name
from qcross.program.features import get_gate_features

_BIT_FEATURES = NOT_UNITARY | {"unwritten-bit"}

_make_step = partial(
    Transform, relation="circuit-method", call="methods.call_in_place", contract=EXACT, weight=0.5
)
_make_reversal = partial(_make_step, rejects=NOT_UNITARY, weight=2)
_make_shift_step = partial(_make_step, arguments={"indices": expected_programs.list_shifted_indices})

STEPS = (
    _make_step(
        "symbol_substitution",
        call="methods.substitute_symbols",
        relation="parameters",
        options={"how": ("at once", "in parts", "through symbols")},
        requires=frozenset({"symbol"}),
        removes=SYMBOLS,
        weight=2,
    ),
    Transform(
        "measure_all",
        call="methods.measure_all",
        arguments={"register_name": lambda program, _: get_unused_name(program, "meas")},
        contract=EXACT,
        get_expected_program=expected_programs.measure_all,
    ),
    _make_step("copy", call="methods.call_method", weight=0.2),
    _make_reversal(
        "dagger", call="methods.call_method", get_expected_program=expected_programs.invert_program
    ),
    _make_reversal(
        "transpose",
        call="methods.transpose_circuit",
        get_expected_program=expected_programs.transpose_program,
        max_qubits=4,
    ),
    _make_step("append", call="methods.append_copy", get_expected_program=expected_programs.append_copy),
    _make_shift_step(
        "add_circuit",
        call="methods.add_shifted_copy",
        options={"shift": (0, 1, 2)},
        get_expected_program=expected_programs.append_copy,
        depends_on=("append",),
    ),
    _make_shift_step(
        "rename_units",
        call="methods.shift_qubits",
        options={"shift": (1, 2, 0)},
        get_expected_program=expected_programs.shift_qubits,
    ),
    _make_step(
        "flatten_registers",
        rejects=frozenset({"variable"}),
        check_precondition=check_register_order,
    ),
    _make_step("replace_SWAPs", options={"tk2": DEFAULT_FALSE}, requires=get_gate_features("swap")),
    _make_step(
        "replace_implicit_wire_swaps",
        requires=WIRE_SWAPS,
        postconditions={"no wires cross": "methods.has_no_wire_swaps"},
    ),
    _make_step(
        "QControlBox",
        call="methods.add_controls",
        options={"state": ("1", "0", "11", "01", "10")},
        get_expected_program=expected_programs.add_controls,
        rejects=_BIT_FEATURES,
        max_qubits=4,
    ),
    _make_step(
        "UnitaryTableau",
        call="methods.convert_through_tableau",
        options={"reverse": DEFAULT_FALSE},
        contract=UP_TO_PHASE,
        gates=get_gate_features("id h x y z s sdg sx sxdg cx cy cz swap ecr iswap permutation")
        | get_gate_features("tk_v tk_vdg tk_zzmax tk_bridge"),
        rejects=NOT_UNITARY | MODIFIERS | {"block"},
        weight=1,
    ),
    _make_step(
        "circuit_to_zx",
        call="methods.convert_through_zx",
        outputs=("circuit", "initial_layout", "final_layout"),
        options={"reduced": DEFAULT_FALSE},
        contract=UP_TO_PHASE,
        gates=get_gate_features("id h x z rx rz cx cz swap permutation"),
        rejects=_BIT_FEATURES | MODIFIERS | {"block"},
        has_layout=True,
    ),
)

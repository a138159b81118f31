"""QuantumCircuit's methods, and the converters."""

from functools import partial

from bloqs import GATES
from qcross.platforms import Transform
from qcross.platforms.qiskit import features
from qcross.platforms.qiskit.contracts import DEFAULT_CONTRACT, EXACT_CONTRACT, NEGLIGIBLE_ANGLE_CONTRACT
from qcross.platforms.qiskit.expected_errors import UNBOUND_ERRORS
from qcross.platforms.qiskit.steps import expected_programs, preconditions
from qcross.platforms.step_builders import DEFAULT_FALSE
from qcross.program.editing import measure_all
from qcross.program.features import get_gate_features

_NON_GATE_FEATURES = features.NOT_UNITARY | {"gate:barrier", "gate:delay", "unwritten-bit"}
_NON_GATE_FEATURES |= features.get_style_features("clifford isometry instruction composed")
_NOT_AN_INSTRUCTION = features.CLASSICAL - {"store"}
"""`circuit_to_instruction` raises for control flow and variables."""
_SYMBOLIC_FEATURES = frozenset({"symbol", "formula"})

_make_step = partial(
    Transform, relation="circuit-method", call="methods.call_method", contract=EXACT_CONTRACT
)
_make_dag_step = partial(_make_step, call="methods.round_trip_dag")
_make_gate_step = partial(_make_step, check_precondition=preconditions.check_only_gates)
_make_compose_step = partial(
    _make_step,
    call="methods.compose_with_itself",
    component="compose",
    options={"shift": (0, 1, 2)},
    get_expected_program=expected_programs.compose_with_itself,
)

STEPS = (
    _make_step(
        "assign_parameters",
        call="methods.assign_parameters",
        relation="parameters",
        options={"how": ("by name", "in order", "in place", "in parts", "as NumPy", "through symbols")},
        requires=frozenset({"symbol"}),
        removes=_SYMBOLIC_FEATURES,
        contract=DEFAULT_CONTRACT,  # The importer reads some unbound controlled gates by their definition.
        weight=3,
    ),
    _make_step(
        "remove_final_measurements",
        call="methods.call_in_place",
        get_expected_program=expected_programs.remove_final_measurements,
        rejects=frozenset({"loose-bit"}),
        removes=features.MEASURE | {"partial-measure"},
        depends_on=("RemoveFinalMeasurements",),
    ),
    _make_step(
        "measure_all",
        call="methods.call_in_place",
        relation="",
        get_expected_program=lambda program, _: measure_all(program, "meas"),
    ),
    _make_step("copy", weight=0.3),
    _make_step("deepcopy", call="methods.deepcopy_circuit", weight=0.3),
    _make_step("decompose", keywords={"reps": (1, 2, 3)}, contract=DEFAULT_CONTRACT, weight=2),
    _make_dag_step("circuit_to_dag"),
    _make_dag_step("DAGCircuit.__deepcopy__", weight=0.5),
    _make_dag_step("DAGCircuit.__setstate__", weight=0.3),
    _make_dag_step(
        "DAGCircuit.layers",
        options={"method": ("layers", "serial_layers")},
        weight=0.3,
    ),
    _make_step(
        "ParameterExpression.__hash__",
        call="methods.hash_angles",
        outputs=("angles",),
        requires=_SYMBOLIC_FEATURES,
        weight=0.5,
    ),
    _make_dag_step("circuit_to_dagdependency", contract=NEGLIGIBLE_ANGLE_CONTRACT),
    _make_step("to_instruction", call="methods.wrap_circuit", rejects=_NOT_AN_INSTRUCTION),
    _make_gate_step("to_gate", call="methods.wrap_circuit", rejects=_NON_GATE_FEATURES),
    _make_step(
        "inverse",
        keywords={"annotated": DEFAULT_FALSE},
        get_expected_program=expected_programs.invert_program,
        contract=DEFAULT_CONTRACT,
        rejects=features.NOT_UNITARY,
        weight=2,
    ),
    _make_gate_step(
        "control",
        call="methods.add_controls",
        options={"state": ("1", "0", "11", "01", "10"), "annotated": DEFAULT_FALSE},
        get_expected_program=expected_programs.add_controls,
        contract=DEFAULT_CONTRACT,
        rejects=_NON_GATE_FEATURES | {"style:namesake"},
        max_qubits=4,
    ),
    _make_gate_step(
        "power",
        call="methods.raise_to_power",
        options={"exponent": (2, 3, -1, 0, -2)},
        keywords={"annotated": DEFAULT_FALSE},
        get_expected_program=expected_programs.raise_to_power,
        contract=DEFAULT_CONTRACT,
        rejects=_NON_GATE_FEATURES | _SYMBOLIC_FEATURES,
        expected_errors=UNBOUND_ERRORS,
        max_qubits=4,
    ),
    _make_step(
        "repeat",
        arguments={"arguments": lambda _, options: [options["times"]]},
        options={"times": (2, 1, 3, 0)},
        get_expected_program=expected_programs.repeat_program,
        rejects=_NOT_AN_INSTRUCTION,
    ),
    _make_step(
        "reverse_bits",
        get_expected_program=expected_programs.reverse_bits,
        rejects=frozenset({"loose-bit"}),
        check_precondition=preconditions.check_single_clbit_access,
    ),
    # The method also reverses the definitions of all other gates, so they have no expected result.
    _make_step(
        "reverse_ops",
        get_expected_program=expected_programs.reverse_operations,
        gates=get_gate_features(*GATES, "gphase barrier reset"),
        rejects=features.CLASSICAL | features.MODIFIERS | {"style:clifford", "style:linear", "pauli-measure"},
        weight=0.5,
    ),
    _make_compose_step(
        "compose", keywords={"front": DEFAULT_FALSE, "wrap": (False, False, True)}, rejects=features.CLASSICAL
    ),
    # Only counts can detect an incorrectly mapped condition, so the program must have a measurement.
    _make_compose_step(
        "compose-dynamic",
        keywords={"front": DEFAULT_FALSE, "wrap": (False,)},
        requires=features.MEASURE,
        rejects=frozenset({"variable"}),
        check_precondition=preconditions.require_any_feature("no classical logic", *features.CLASSICAL),
    ),
    _make_step(
        "tensor",
        call="methods.tensor_with_hadamard",
        options={"swapped": DEFAULT_FALSE},
        get_expected_program=expected_programs.tensor_with_hadamard,
        check_precondition=preconditions.check_tensor_names,
        max_qubits=8,
    ),
)

"""The embedded simulators, PyQVM on each of them, and the two functions that compute a program's unitary."""

from functools import partial
from typing import TypedDict

from qcross.platforms import DENSITY_MATRIX, STATE, UNITARY, Contract, Options, Sampler, Simulator
from qcross.platforms.pyquil.expected_errors import PYQVM_ERRORS, SIMULATOR_ERRORS
from qcross.platforms.pyquil.features import DEFGATES, MEMORY, MODIFIERS, NON_GATES, QUIL_T, SERVER_ONLY
from qcross.platforms.pyquil.lowering import lower_program
from qcross.platforms.pyquil.steps.build import NO_DEFGATE, NON_PARAMETRIC
from qcross.platforms.pyquil.steps.expected_programs import EXPECTATION, NOISES, NOISY_DENSITY, list_products
from qcross.platforms.pyquil.steps.methods import KEEP_GATES
from qcross.platforms.step_builders import make_constant_arguments
from qcross.platforms.steps import SEEDS, Arguments
from qcross.program import Program, walk
from qcross.program.features import get_gate_features
from qcross.reference import Preserves

_NUMPY_SIMULATOR = "NumpyWavefunctionSimulator"
_REFERENCE_SIMULATOR = "ReferenceWavefunctionSimulator"
_DENSITY = "ReferenceDensitySimulator"
_TO_UNITARY = "quil.Program.to_unitary"

_MAX_DENSE_QUBITS = 6
"""The reference simulators expand each gate to a full-width matrix, which takes seconds on ten qubits."""
_EXACT_PHASE = Contract(Preserves.PHASE)
"""Quil defines no global phase, so it is checked only for the steps that serve as baselines."""


class _NumpyFields(TypedDict):
    little_endian: bool
    max_qubits: int


_NUMPY_FIELDS: _NumpyFields = {"little_endian": False, "max_qubits": 14}
_UNSIMULATED_FEATURES = NON_GATES | SERVER_ONLY | {"symbol"}
_NON_UNITARY_FEATURES = _UNSIMULATED_FEATURES | MEMORY
_NONSTANDARD_FEATURES = _NON_UNITARY_FEATURES | DEFGATES
"""The simulators' docs refer users to PyQVM for DEFGATEs."""
_PYQVM_REJECTED_FEATURES = SERVER_ONLY | QUIL_T | get_gate_features("phased_unitary measure_and_discard")


def _has_modifiers(program: Program, _options: Options) -> bool:
    return bool(program.features & MODIFIERS)


def _select_simulator(name: str) -> Arguments:
    return make_constant_arguments(simulator_name=name)


def _count_instructions(program: Program) -> int:
    """Estimate the length of `program` in Quil, where a branch or loop takes four instructions."""
    return sum(4 if node.bodies else 1 for node in walk(lower_program(program).operations))


def _check_length(max_length: int, program: Program, _options: Options) -> str | None:
    """Limit `program` to `max_length` instructions: PyQVM converts the whole program at each instruction fetch."""
    return f"more than {max_length} instructions" if _count_instructions(program) > max_length else None


_make_simulator = partial(
    Simulator,
    call="simulators.compute_state",
    relation="backend",
    output=STATE,
    little_endian=True,
    max_qubits=_MAX_DENSE_QUBITS,
    rejects=_NONSTANDARD_FEATURES,
    prepare=KEEP_GATES,
    build_options=NO_DEFGATE,
    expected_errors=SIMULATOR_ERRORS,
)
_make_pyqvm_step = partial(
    _make_simulator,
    call="simulators.run_pyqvm",
    arguments=_select_simulator(_REFERENCE_SIMULATOR),
    component="PyQVM",
    relation="simulator-option",
    check_precondition=partial(_check_length, 150),
    expected_errors=PYQVM_ERRORS,
    weight=0.3,
)
_make_memory_step = partial(
    _make_pyqvm_step, requires=frozenset({"symbol"}), rejects=_NONSTANDARD_FEATURES - {"symbol"}, prepare={}
)
_make_unitary_step = partial(_make_simulator, call="simulators.compute_unitary", output=UNITARY)
_make_quil_step = partial(
    _make_unitary_step, component=_TO_UNITARY, project="quil", relation="simulator-option"
)
_make_sampler = partial(
    Sampler,
    call="simulators.sample_bitstrings",
    relation="backend",
    requires=frozenset({"measure"}),
    rejects=_UNSIMULATED_FEATURES | DEFGATES,
    max_qubits=_MAX_DENSE_QUBITS,
    build_options=NO_DEFGATE,
    weight=0.3,
)


def _make_pyqvm_sampler(simulator: str, rejects: frozenset[str], build_options: Options) -> Sampler:
    return Sampler(
        f"PyQVM({simulator}).read_memory",
        call="simulators.sample_pyqvm",
        arguments=_select_simulator(simulator),
        component="PyQVM",
        relation="simulator-option",
        requires=frozenset({"measure"}),
        rejects=_PYQVM_REJECTED_FEATURES | rejects | {"symbol"},
        build_options=build_options,
        max_qubits=4,
        check_precondition=partial(_check_length, 32),
        get_max_shots=lambda program: max(16, 6000 // (_count_instructions(program) + 4) ** 2),
        expected_errors=PYQVM_ERRORS,
    )


STEPS = (
    _make_sampler(
        "sample_bitstrings",
        arguments={**_select_simulator(_NUMPY_SIMULATOR), "lift_gates": _has_modifiers},
        component=f"{_NUMPY_SIMULATOR}.sample_bitstrings",
        # Reproducers confirm other steps' failures with this sampler, so it rejects the gates it miscomputes.
        rejects=_UNSIMULATED_FEATURES | get_gate_features("piswap sqisw barenco"),
        max_qubits=14,
        build_options={},
    ),
    *(
        _make_sampler(f"{name}.sample_bitstrings", arguments=_select_simulator(name), component=name)
        for name in (_REFERENCE_SIMULATOR, _DENSITY)
    ),
    _make_simulator(_NUMPY_SIMULATOR, **_NUMPY_FIELDS),
    _make_simulator(_REFERENCE_SIMULATOR, contract=_EXACT_PHASE, weight=0.5),
    _make_simulator(
        _DENSITY, arguments=make_constant_arguments(attribute="density"), output=DENSITY_MATRIX, weight=0.5
    ),
    _make_unitary_step("program_unitary", rejects=_NON_UNITARY_FEATURES, contract=_EXACT_PHASE),
    # PyQVM passes a standard gate directly to its simulator, which is therefore the component.
    _make_pyqvm_step("PyQVM", arguments={}, component=_NUMPY_SIMULATOR, relation="backend", **_NUMPY_FIELDS),
    _make_pyqvm_step(
        f"PyQVM({_REFERENCE_SIMULATOR})",
        relation="backend",
        rejects=_NON_UNITARY_FEATURES | _PYQVM_REJECTED_FEATURES,
        build_options=NON_PARAMETRIC,
        weight=1,
    ),
    _make_memory_step("PyQVM(memory_map)", call="simulators.run_pyqvm_with_memory_map"),
    _make_memory_step("PyQVM(MOVE)", call="simulators.run_pyqvm_with_moves", weight=0.2, **_NUMPY_FIELDS),
    _make_pyqvm_step(
        "PyQVM(post_gate_noise_probabilities)",
        call="simulators.run_noisy_pyqvm",
        component="",
        options={"noise": NOISES, "probability": (0.25, 0.01, 1.0, 0.0)},
        output=NOISY_DENSITY,
        max_qubits=4,
    ),
    _make_pyqvm_sampler(_NUMPY_SIMULATOR, frozenset(), NON_PARAMETRIC),
    _make_pyqvm_sampler(_REFERENCE_SIMULATOR, DEFGATES, NO_DEFGATE),
    _make_pyqvm_sampler(_DENSITY, DEFGATES, NO_DEFGATE),
    *(
        _make_simulator(
            f"{name}.expectation",
            call="simulators.compute_expectation",
            arguments={**_select_simulator(name), "products": list_products},
            relation="simulator-option",
            options={"seed": SEEDS},
            output=EXPECTATION,
            contract=_EXACT_PHASE,
            little_endian=False,
            weight=0.3,
        )
        for name in (_NUMPY_SIMULATOR, _REFERENCE_SIMULATOR)
    ),
    # The `quil` package has fewer gates than PyQuil, and raises an error for the others.
    _make_quil_step(
        _TO_UNITARY,
        gates=get_gate_features(
            "id h x y z s t rx ry rz p cz cx ccx swap cswap iswap pswap cp cphase00 cphase01 cphase10"
        ),
        depends_on=("Program.out",),
    ),
    # Most of `to_unitary` handles modifiers, which are rarely stacked unless a step requires it.
    _make_quil_step(
        f"{_TO_UNITARY}(modifiers)",
        gates=get_gate_features("h x s rx ry p cx cp"),
        requires=frozenset({"stacked-modifiers"}),
        depends_on=("Program.out", _TO_UNITARY),
    ),
    # The two unitary functions require a program of only gates, so HALT is tested only in PyQVM.
    _make_pyqvm_step("PyQVM(HALT)", options={"halt": (False, True, True, True)}, weight=0.1),
)

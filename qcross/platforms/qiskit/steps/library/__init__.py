"""A step for each library gate. The program prepares its input, and HighLevelSynthesis unrolls it."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from random import Random
from typing import Any, Unpack

from qcross.platforms import Contract, Options, Transform
from qcross.platforms.qiskit.contracts import ROUNDING
from qcross.platforms.qiskit.expected_errors import PLUGIN_ERRORS
from qcross.platforms.qiskit.features import MODIFIERS, NOT_UNITARY
from qcross.platforms.qiskit.steps.arguments import ARGUMENT_SEEDS
from qcross.platforms.qiskit.steps.library import formulas
from qcross.platforms.step_builders import DEFAULT_FALSE, DEFAULT_TRUE, Choices, TransformFields
from qcross.program import Block, Operation, Program, make_control
from qcross.program.editing import map_qubits
from qcross.program.features import get_gate_features
from qcross.reference import Preserves

type _Generator = Callable[[Random, int], formulas.GateInstance]

_OPTIONS: Choices = {
    "pick": ARGUMENT_SEEDS,
    "controlled": ("", "", "1", "0"),
    "undone": (False, False, True),
    "annotated": DEFAULT_FALSE,
}
_ARGUMENT_NAMES = ("arguments", "operand", "product_formula", "has_optional_ancilla", "qargs", "width")


@lru_cache(maxsize=16)
def _allocate_gate(
    generate_gate: _Generator, qubit_count: int, seed: int, control_state: str, spare_count: int
) -> dict[str, Any]:
    """Return a gate's fields and qubits. Its control, its outputs and any missing input are new qubits."""
    gate = generate_gate(Random(seed), qubit_count)
    start = max(qubit_count, gate.input_count)
    stop = start + gate.output_count
    qargs = [*([stop] if control_state else []), *range(gate.input_count), *range(start, stop)]
    return gate._asdict() | {"qargs": qargs, "width": stop + len(control_state) + spare_count}


def _get_argument(generate_gate: _Generator, name: str, program: Program, options: Options) -> Any:
    seed, control_state, spare_count = options["pick"], options["controlled"], options.get("spare", 0)
    return _allocate_gate(generate_gate, program.num_qubits, seed, control_state, spare_count)[name]


def _append_gate(generate_gate: _Generator, program: Program, options: Options) -> Program:
    get_argument = partial(_get_argument, generate_gate, program=program, options=options)
    body, qargs, qubit_count = map(get_argument, ("body", "qargs", "width"))
    modifiers = tuple(make_control(int(state)) for state in options["controlled"])
    operations = program.operations + ((Operation("h", (qargs[0],)),) if modifiers else ())
    if not options["undone"]:
        operations += (Block(map_qubits(body, qargs[len(modifiers) :]), tuple(qargs), modifiers=modifiers),)
    return replace(program, num_qubits=qubit_count, operations=operations, qubit_registers=())


def _make_step(
    name: str, generate_gate: _Generator, plugins: str = "", **fields: Unpack[TransformFields]
) -> Transform:
    """Return the step `name`. `plugins` lists the operation's name in HLSConfig, and then its methods."""
    plugin, *methods = plugins.split() or [""]
    keywords: Choices = {"qubits_initially_zero": DEFAULT_TRUE} if plugins else {}
    plugin_options: Choices = {"spare": (0, 1, 2, 3), **keywords, "method": ("default", *methods)}
    fields["options"] = {**_OPTIONS, **(plugin_options if plugins else {}), **fields.get("options", {})}
    arguments = {argument: partial(_get_argument, generate_gate, argument) for argument in _ARGUMENT_NAMES}
    defaults = TransformFields(
        component=name.partition("-")[0],
        relation="single-pass",
        call="library.append_gate",
        arguments={**arguments, "plugin": lambda *_: plugin},
        keywords=keywords,
        contract=Contract(Preserves.PHASE, requires_zero_state=True, tolerance=ROUNDING),
        get_expected_program=partial(_append_gate, generate_gate),
        gates=get_gate_features("h x y sx t rx ry cx"),
        rejects=NOT_UNITARY | MODIFIERS | {"block", "symbol", "odd-name"},
        expected_errors=PLUGIN_ERRORS,
        max_qubits=5,
        since="2.0",
        weight=0.2,
    )
    return Transform(name, **defaults | fields)


STEPS = (
    _make_step(
        "HalfAdderGate",
        partial(formulas.generate_adder, 0),
        "HalfAdder qft_d00 ripple_c04 ripple_r25 ripple_v95",
    ),
    _make_step("FullAdderGate", partial(formulas.generate_adder, 1), "FullAdder ripple_c04 ripple_v95"),
    _make_step("MultiplierGate", formulas.generate_multiplier, "Multiplier cumulative_h18 qft_r17"),
    _make_step("IntegerComparatorGate", formulas.generate_comparator, "IntComp noaux twos"),
    # It has no definition, and its only plugin needs up to four clean qubits.
    _make_step(
        "WeightedSumGate",
        formulas.generate_weighted_sum,
        options={"spare": (4,), "controlled": ("",), "undone": (False,), "annotated": (False,)},
    ),
    _make_step("QuadraticFormGate", formulas.generate_quadratic_form, weight=0.1),
    _make_step("AndGate", partial(formulas.generate_logic_gate, all), weight=0.1),
    _make_step("OrGate", partial(formulas.generate_logic_gate, any), weight=0.1),
    _make_step("BitFlipOracleGate", partial(formulas.generate_oracle, False)),
    _make_step("PhaseOracleGate", partial(formulas.generate_oracle, True)),
    _make_step("LinearPauliRotationsGate", formulas.generate_linear_rotations, weight=0.1),
    _make_step("PolynomialPauliRotationsGate", formulas.generate_polynomial_rotations, weight=0.1),
    _make_step("PiecewiseLinearPauliRotationsGate", formulas.generate_piecewise_linear),
    _make_step("PiecewisePolynomialPauliRotationsGate", formulas.generate_piecewise_polynomial),
    _make_step("MCMTGate", formulas.generate_multi_target, "mcmt noaux vchain xgate"),
    _make_step("UCGate", formulas.generate_multiplexer),
    _make_step(
        "PauliEvolutionGate",
        partial(formulas.generate_evolution, "SparsePauliOp", "IXYZ"),
        "PauliEvolution basic mcts rustiq",
        options={"spare": (0,), "saved": DEFAULT_FALSE},
        weight=0.4,
    ),
    _make_step(
        "PauliEvolutionGate-of-projectors",
        partial(formulas.generate_evolution, "SparseObservable", "IIXYZ01+-rl"),
        options={"saved": DEFAULT_FALSE},
        since="2.2",
        weight=0.4,
    ),
)

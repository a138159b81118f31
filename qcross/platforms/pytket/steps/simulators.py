"""pytket's simulators, and the sampler that QCross builds on them."""

from functools import partial

from qcross import reference
from qcross.platforms import STATE, UNITARY, Sampler, Simulator, SimulatorOutput
from qcross.platforms.inlining import inline_invocation
from qcross.platforms.pytket.contracts import EXACT
from qcross.platforms.pytket.features import BOXES, MODIFIERS, NOT_UNITARY, SYMBOLS
from qcross.platforms.pytket.lowering import lower_program
from qcross.platforms.step_builders import DEFAULT_FALSE
from qcross.program import Bit, Compute, Program, Store, walk
from qcross.program.features import DYNAMIC_FEATURES
from qcross.runtime.protocol import Invocation

_MAX_QUBITS = 11
"""The limit of `get_statevector` and `get_unitary` (`max_number_of_qubits` in CircuitSimulator.hpp)."""


def _get_sampler_parts(program: Program, expected: Program | None = None) -> set[str]:
    """Return the sampler's parts that `program` needs. A reproducer also needs those of its `expected` program."""
    features = program.features | (expected or program).features
    if program.num_qubits <= _MAX_QUBITS and features.isdisjoint(DYNAMIC_FEATURES):
        return set()
    if expected is None:
        has_stores = "store" in lower_program(program).features
        return {"branches", "stores", "expressions", "tables"} if has_stores else {"branches"}
    helper_names = {"branches"}
    for node in walk(program.operations + expected.operations):
        if isinstance(node, Store):
            is_table, is_expression = "truth-table" in node.style, isinstance(node.value, Compute)
            helper_names |= {"stores", "tables" if is_table else "expressions" if is_expression else "stores"}
    return helper_names


def emit_sampler(program: Program, outcome_bits: list[Bit], shots: int, seed: int | None) -> str:
    """Return the statements of a translation that sample `circuit` into `counts`."""
    arguments = {"shots": shots, "seed": seed, "features": program.features, "outcome_bits": outcome_bits}
    parts, module = _get_sampler_parts(program), "qcross.platforms.pytket.runtime.sampler"
    return inline_invocation(Invocation(module, "sample_counts", arguments | {"parts": parts}, ("counts",)))


_make_simulator_step = partial(
    Simulator,
    relation="simulator-option",
    call="methods.call_method",
    contract=EXACT,
    rejects=NOT_UNITARY | SYMBOLS,
    max_qubits=6,
    depends_on=("get_unitary",),
)

STEPS = (
    Sampler(
        "BackendResult",
        relation="backend",
        call="sampler.sample_counts",
        arguments={
            "parts": lambda program, options: _get_sampler_parts(program, options.get("expected_program")),
            "register_names": lambda program, _: [*dict.fromkeys(name for name, _ in program.bits)],
        },
        contract=EXACT,
        rejects=SYMBOLS,
        depends_on=("get_unitary",),
        weight=0.5,
    ),
    _make_simulator_step("get_statevector", relation="backend", output=STATE, max_qubits=_MAX_QUBITS),
    _make_simulator_step("get_unitary", relation="backend", output=UNITARY, depends_on=()),
    _make_simulator_step(
        "get_unitary_times_other",
        call="simulators.compute_columns",
        output=SimulatorOutput("unitary", lambda program, _: reference.unitary(program)[:, ::-2]),
        weight=0.5,
    ),
    _make_simulator_step(
        "BackendResult.get_state",
        call="simulators.get_result_state",
        options={"listed": DEFAULT_FALSE, "stored": DEFAULT_FALSE},
        output=STATE,
        little_endian=True,
        weight=0.3,
    ),
    _make_simulator_step(
        "circuit_to_symbolic_unitary",
        call="simulators.compute_symbolic_unitary",
        output=UNITARY,
        rejects=NOT_UNITARY | BOXES | MODIFIERS | {"formula"},
        check_precondition=lambda program, _: "more than 3 operations" if program.size > 3 else None,
        max_qubits=2,
        depends_on=(),
        weight=0.3,
    ),
)

"""Benchmarks of `qcross.testing`, `bloqs`, and the reducer that triage and `check` share."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path
from random import Random
from typing import Any

import circuits
import command_tasks  # noqa: F401 - its tasks come first in the table.
import numpy as np
from numpy.typing import NDArray
from tasks import Workload, register_task

from bloqs import GATES
from qcross import Operation, Program, testing
from qcross.formats import read_qasm3
from qcross.program import evaluate_angle
from qcross.testing import sdks

type Shots = NDArray[np.int64]


def generate_qiskit_circuit(gate_count: int, rng: Random) -> object:
    return sdks.build_circuit(
        circuits.generate_program(gate_count, rng.randint(5, 9), rng), sdks.resolve_platform("qiskit")
    )


def prepend_identity(program: Program) -> Program:
    """Return an equivalent but unequal program, to bypass the fast path for equal programs."""
    return replace(program, operations=(*[Operation("h", (0,))] * 2, *program.operations))


@register_task("reduction", 200, "gates")
def setup_reduction(input_size: int, rng: Random, _: Path) -> Workload:
    """`check_transform` fails on its first circuit, so the remaining time is reduction."""
    trigger_gates = rng.sample(["h", "x", "y", "s", "t"], 2)

    def apply_faulty_transform(program: Program) -> Program:
        names = {node.name for node in program.operations if isinstance(node, Operation)}
        extra_gates = [Operation("t", (0,))] * names.issuperset(trigger_gates)
        return Program(program.num_qubits, (*program.operations, *extra_gates))

    def run_reduction() -> None:
        try:
            testing.check_transform(
                apply_faulty_transform, qubits=6, samples=1, min_gates=input_size, max_gates=input_size
            )
        except testing.TransformFailed as failure:
            counterexample = failure.report.counterexample
            assert counterexample and counterexample.program.size == 2

    return run_reduction


def setup_equivalence(platform: str, input_size: int, rng: Random, _: Path) -> Workload:
    program = circuits.generate_program(input_size, rng.randint(5, 9), rng)
    return partial(
        testing.assert_equivalent,
        sdks.build_circuit(program, sdks.resolve_platform(platform)),
        prepend_identity(program),
    )


for platform in ("program", "qiskit", "cirq", "pyquil"):
    register_task(f"assert_equivalent, {platform}", 1000, "gates")(partial(setup_equivalence, platform))


@register_task("assert_equivalent, branching", 200, "gates")
def setup_branching_equivalence(input_size: int, rng: Random, _: Path) -> Workload:
    program = read_qasm3(circuits.generate_qasm3(input_size, 3, rng, branch_probability=0.05))
    return partial(testing.assert_equivalent, program, prepend_identity(program))


@register_task("assert_state", 1000, "gates")
def setup_state(input_size: int, rng: Random, _: Path) -> Workload:
    circuit = generate_qiskit_circuit(input_size, rng)
    return partial(testing.assert_state, circuit, testing.state(circuit))


@register_task("assert_ancillas_clean", 1000, "gates")
def setup_ancillas(input_size: int, rng: Random, _: Path) -> Workload:
    program = circuits.generate_program(input_size, num_qubits := rng.randint(5, 9), rng)
    extended_program = Program(num_qubits + 1, (*program.operations, *[Operation("cx", (0, num_qubits))] * 2))
    return partial(testing.assert_ancillas_clean, extended_program, [num_qubits])


@register_task("assert_expectation", 500, "qubits")
def setup_expectation(size: int, rng: Random, _: Path) -> Workload:
    angles = [rng.uniform(-3, 3) for _ in range(size)]
    rotations = [Operation("ry", (qubit,), (angle,)) for qubit, angle in enumerate(angles)]
    entanglers = [Operation("cz", (qubit - 1, qubit)) for start in (1, 2) for qubit in range(start, size, 2)]
    program = Program(size, (*rotations, *entanglers))
    qubit = rng.randrange(size)
    return partial(testing.assert_expectation, program, {qubit: "Z"}, np.cos(angles[qubit]))


@register_task("assert_gate_counts, _depth, _basis, _coupling", 1000, "gates")
def setup_structure(size: int, rng: Random, _: Path) -> Workload:
    names, num_qubits = [*rng.sample(circuits.ONE_QUBIT_GATES, 3), "cx"], rng.randint(10, 100)
    program = Program(
        num_qubits, tuple(circuits.sample_gate(name, num_qubits, rng) for name in rng.choices(names, k=size))
    )
    circuit, edges = (
        sdks.build_circuit(program, sdks.resolve_platform("qiskit")),
        list(combinations(range(num_qubits), 2)),
    )

    def assert_structure() -> None:
        testing.assert_gate_counts(circuit, {"total": size})
        testing.assert_depth(circuit, at_most=size)
        testing.assert_basis(circuit, names)
        testing.assert_coupling(circuit, edges)

    return assert_structure


def sample_shots(shot_count: int, rng: Random, num_qubits: int | None = None) -> Shots:
    return np.random.default_rng(rng.randrange(10**6)).integers(
        2, size=(shot_count, num_qubits or rng.randint(3, 10))
    )


def setup_distribution(convert: Callable[[Shots], Any], input_size: int, rng: Random, _: Path) -> Workload:
    rows = sample_shots(max(input_size, 1000), rng, num_qubits := rng.randint(3, 6))
    target = Program(num_qubits, tuple(Operation("h", (qubit,)) for qubit in range(num_qubits)))
    return partial(testing.assert_distribution, convert(rows), target)


register_task("assert_distribution, an array", 100_000, "shots")(partial(setup_distribution, np.asarray))
register_task("assert_distribution, a list", 10_000, "shots")(partial(setup_distribution, np.ndarray.tolist))


@register_task("assert_sampled_expectation", 10_000, "shots")
def setup_sampled_expectation(input_size: int, rng: Random, _: Path) -> Workload:
    return partial(
        testing.assert_sampled_expectation, sample_shots(max(input_size, 100), rng, rng.randint(20, 60)), 0
    )


@register_task("plan_distribution", 1000, "outcomes")
def setup_plan(input_size: int, rng: Random, _: Path) -> Workload:
    weights = np.array([rng.random() for _ in range(max(input_size, 2))])
    target = {f"{outcome:020b}": probability for outcome, probability in enumerate(weights / weights.sum())}
    return partial(testing.plan_distribution, target, detect=rng.uniform(0.02, 0.1))


@register_task("check_property", 50, "gates")
def setup_property(input_size: int, rng: Random, _: Path) -> Workload:
    circuit = generate_qiskit_circuit(input_size, rng)
    expected = testing.state(circuit)
    return partial(testing.check_property, lambda variant: testing.assert_state(variant, expected), circuit)


@register_task("programs", 100, "examples")
def setup_programs(input_size: int, rng: Random, _: Path) -> Workload:
    from hypothesis import given, seed, settings

    property_test = given(testing.programs(qubits=rng.randint(2, 6)))(lambda _: None)
    return seed(rng.random())(settings(max_examples=input_size, deadline=None, database=None)(property_test))


def sample_table_gates(gate_count: int, rng: Random) -> list[Operation]:
    num_qubits = rng.randint(5, 20)
    return [circuits.sample_gate(name, num_qubits, rng) for name in rng.choices(list(GATES), k=gate_count)]


@register_task("bloqs, matrices", 1000, "gates")
def setup_matrices(input_size: int, rng: Random, _: Path) -> Workload:
    nodes = sample_table_gates(input_size, rng)
    calls = [(node.name, list(map(evaluate_angle, node.params))) for node in nodes]
    return lambda: [GATES[name].matrix(*angles) for name, angles in calls]


@register_task("bloqs, a Cirq circuit", 500, "gates")
def setup_cirq_circuit(input_size: int, rng: Random, _: Path) -> Workload:
    import cirq

    from bloqs.ext.cirq import Gates

    nodes = sample_table_gates(input_size, rng)
    return lambda: cirq.Circuit(
        getattr(Gates, GATES[node.name].class_name)(*node.params)(*map(cirq.LineQubit, node.qubits))
        for node in nodes
    )


@register_task("bloqs, a decomposed Quil program", 200, "gates")
def setup_quil_program(input_size: int, rng: Random, _: Path) -> Workload:
    import pyquil

    from bloqs.ext.pyquil import Gates, decompose, get_custom_get_definitions

    nodes = sample_table_gates(input_size, rng)
    return lambda: decompose(
        pyquil.Program(
            get_custom_get_definitions(*{node.name for node in nodes}),
            [getattr(Gates, GATES[node.name].class_name)(*node.params)(*node.qubits) for node in nodes],
        )
    )


@register_task("bloqs, counts", 100_000, "shots")
def setup_counts(input_size: int, rng: Random, _: Path) -> Workload:
    from bloqs.ext.pyquil import get_qiskit_like_output

    return partial(get_qiskit_like_output, sample_shots(input_size, rng))

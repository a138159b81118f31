from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given, strategies
from random_programs import BIT_CONSTRAINTS, generate_programs, swarm_programs

from qcross import reference
from qcross.cases import ProgramConstraints
from qcross.program import Block, For, If, Measure, Operation, Program, Read, Register
from qcross.program.editing import add_qubits, map_qubits, measure_all
from qcross.reference import Intractable, Layout, Preserves, difference, equivalence

REGISTER = Register("c", 2)
BIT_0, BIT_1 = ((bit,) for bit in REGISTER.bits)
H_GATE, X_GATE, Z_GATE, RESET = (Operation(name, [0]) for name in ("h", "x", "z", "reset"))
X_ON_1, CX_GATE = Operation("x", [1]), Operation("cx", [0, 1])
MEASURE_0, MEASURE_1 = Measure((0,), BIT_0), Measure((1,), BIT_1)


def compare_bodies(expected_body, actual_body, *arguments, register=REGISTER, **options):
    return difference(
        Program(2, expected_body, (register,)), Program(2, actual_body, (register,)), *arguments, **options
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([H_GATE, Z_GATE, H_GATE], [X_GATE]),
        ([Z_GATE, MEASURE_0], [MEASURE_0]),
        ([MEASURE_0], [MEASURE_0, Z_GATE]),
        ([MEASURE_0, MEASURE_0], [MEASURE_0]),
        ([CX_GATE, MEASURE_0], [MEASURE_0, If(Read(BIT_0), (X_ON_1,))]),
        ([Operation("swap", [0, 1]), MEASURE_0], [Measure((1,), BIT_0), Operation("swap", [0, 1])]),
        ([X_GATE, MEASURE_0, X_GATE], [replace(MEASURE_0, invert=(0,))]),
        ([H_GATE, MEASURE_0, H_GATE], [replace(MEASURE_0, pauli="X")]),
        ([H_GATE, RESET], [RESET]),
        ([RESET, CX_GATE], [RESET]),
        ([For((H_GATE, CX_GATE), (0, 1))], [Block((H_GATE, CX_GATE), (1, 0)), H_GATE, CX_GATE]),
    ],
)
def test_difference_is_zero_for_equivalent_programs(before, after):
    assert compare_bodies(before, after).distance < 1e-12
    assert compare_bodies(after, before).distance < 1e-12


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([Z_GATE], []),
        ([CX_GATE], [Operation("cx", [1, 0])]),
        ([Operation("rz", [0], [1.0])], [Operation("rz", [0], [1.0001])]),
        ([MEASURE_0], []),
        ([MEASURE_0], [Measure((0,), BIT_1)]),
        ([MEASURE_0, MEASURE_1], [Measure((1, 0), REGISTER.bits)]),
        ([MEASURE_0], [MEASURE_0, X_GATE]),
        ([MEASURE_0], [replace(MEASURE_0, invert=(0,))]),
        ([MEASURE_0], [replace(MEASURE_0, confusion=((0.99, 0.01), (0.0, 1.0)))]),
        ([MEASURE_0, If(Read(BIT_0), (X_ON_1,))], [If(Read(BIT_0), (X_ON_1,)), MEASURE_0]),
        ([MEASURE_0, If(Read(BIT_0), (X_ON_1,))], [MEASURE_0, If(Read(BIT_0), (), (X_ON_1,))]),
        (
            [MEASURE_0, Measure((1,), BIT_0)],
            [Measure((1,), BIT_0)],
        ),  # Measuring qubit 0 only changes the mixed state.
        ([RESET], []),
        ([For((H_GATE, CX_GATE), (0, 1))], [For((H_GATE, CX_GATE), (0,))]),
    ],
)
def test_difference_detects_mutation(before, after):
    assert compare_bodies(before, after).distance > 1e-6
    assert compare_bodies(after, before).distance > 1e-6


def test_difference_compares_key_histories():
    first_measure, second_measure = Measure((0,), BIT_0), Measure((1,), BIT_0)
    key_register = Register("c", 1, "key")
    assert (
        compare_bodies(
            [first_measure, second_measure, first_measure],
            [second_measure, first_measure, first_measure],
            register=key_register,
        ).distance
        > 0.01
    )
    assert (
        compare_bodies(
            [first_measure, second_measure, first_measure], [second_measure, first_measure, first_measure]
        ).distance
        < 1e-12
    )


def test_difference_respects_preserves_and_from_zeros():
    assert compare_bodies([MEASURE_0, X_ON_1], [MEASURE_0], Preserves.DISTRIBUTION).distance < 1e-12
    assert compare_bodies([X_GATE, MEASURE_0], [MEASURE_0], Preserves.DISTRIBUTION).distance > 0.01
    assert compare_bodies([CX_GATE], [], from_zeros=True).distance < 1e-12
    shifted_body = [H_GATE, Operation("gphase", [], [0.5])]
    assert compare_bodies([H_GATE], shifted_body).phase == 0
    assert compare_bodies([H_GATE], shifted_body, Preserves.PHASE).phase == pytest.approx(0.5)


def test_difference_applies_bit_map():
    assert (
        compare_bodies(
            [MEASURE_0, X_GATE], [Measure((0,), BIT_1), X_GATE], bits={BIT_0[0]: BIT_1[0], BIT_1[0]: BIT_0[0]}
        ).distance
        < 1e-12
    )


def test_difference_requires_uncomputed_ancilla():
    input_program, ancilla_gates = Program(1, [Z_GATE]), [CX_GATE, Operation("z", [1])]
    assert difference(input_program, Program(2, [*ancilla_gates, CX_GATE])).distance < 1e-12
    assert difference(input_program, Program(2, ancilla_gates)).distance > 0.01


def test_difference_detects_small_error_with_many_measured_qubits():
    expected, actual = (measure_all(Program(12, [Operation("rx", [0], [angle])])) for angle in (1.0, 1.01))
    assert 0.002 < difference(expected, actual).distance < 0.02


def route_randomly(program, rng, ancilla_count):
    """Return `program` on permuted wires with a swap before each node, and the resulting layout."""
    qubit_count = program.num_qubits + ancilla_count
    wires = rng.sample(range(qubit_count), qubit_count)
    initial_wires, nodes = tuple(wires[: program.num_qubits]), []
    for node in program.operations:
        first_index, second_index = rng.sample(range(qubit_count), 2)
        nodes += [
            Operation("swap", (wires[first_index], wires[second_index])),
            *map_qubits((node,), swap_wires(wires, first_index, second_index)),
        ]
    return Program(qubit_count, nodes, program.registers), Layout(
        initial_wires, tuple(wires[: program.num_qubits])
    )


def swap_wires(wires, first_index, second_index):
    wires[first_index], wires[second_index] = wires[second_index], wires[first_index]
    return wires


@given(swarm_programs.filter(lambda program: not program.dimensions), strategies.integers(0, 1000))
def test_difference_accepts_routing_and_detects_ancilla_flip(program, seed):
    output_program, layout = route_randomly(program, Random(seed), ancilla_count=1)
    for preserved_property in Preserves:
        result = difference(program, output_program, preserved_property, layout=layout)
        assert max(result.distance, result.phase) < 1e-10
    ancilla_flip = Operation("x", [min(set(range(output_program.num_qubits)) - set(layout.final))])
    assert (
        difference(
            program,
            replace(output_program, operations=(*output_program.operations, ancilla_flip)),
            layout=layout,
        ).distance
        > 0.01
    )


def test_difference_is_one_for_non_injective_layout():
    assert compare_bodies([], [], layout=Layout((0, 0), (0, 1))).distance == 1


def test_difference_agrees_with_unitaries_on_dropped_gate():
    for program in generate_programs(
        "clifford-t", BIT_CONSTRAINTS.exclude_features(frozenset({"measure"})), 100
    ):
        truncated_program = replace(program, operations=program.operations[1:])
        overlap = (
            np.vdot(reference.unitary(program), reference.unitary(truncated_program)) / 2**program.num_qubits
        )
        assert (difference(program, truncated_program).distance < 1e-9) == (abs(overlap) > 1 - 1e-9)


@pytest.mark.parametrize("from_zeros", [False, True])
@pytest.mark.parametrize("preserves", [Preserves.DISTRIBUTION, Preserves.STATE])
def test_stabilizer_comparison_agrees_with_state_vectors(preserves, from_zeros, monkeypatch):
    verdicts = []
    for seed, program in enumerate(generate_programs("clifford", BIT_CONSTRAINTS, 80)):
        rng = Random(seed)
        nodes = list(program.operations)
        nodes.insert(rng.randrange(len(nodes)), rng.choice([RESET, Z_GATE, *nodes[-1:]]))
        program = replace(program, operations=nodes)
        output_program, layout = route_randomly(
            replace(program, operations=[node for node in nodes if rng.random() < 0.93]), rng, 1
        )
        state_result = difference(program, output_program, preserves, from_zeros=from_zeros, layout=layout)
        with monkeypatch.context() as patch:
            patch.setattr(equivalence, "MAX_AMPLITUDES", 0)
            stabilizer_result = difference(
                program, output_program, preserves, from_zeros=from_zeros, layout=layout
            )
        assert stabilizer_result.distance == (state_result.distance > 1e-9)
        verdicts.append(stabilizer_result.distance)
    assert 5 < sum(verdicts) < 75


def test_difference_checks_layout_of_wide_clifford_programs():
    for program in generate_programs("wide-clifford", ProgramConstraints(BIT_CONSTRAINTS.features, 150), 4):
        output_program, layout = route_randomly(program, Random(0), ancilla_count=3)
        assert difference(program, output_program, layout=layout).distance == 0
        wrong_layout = replace(layout, final=(*layout.final[1::-1], *layout.final[2:]))
        assert difference(program, output_program, layout=wrong_layout).distance == 1


@pytest.mark.parametrize("gate", [Operation("t", [0]), Operation("rz", [0], [0.001])])
def test_difference_raises_intractable_for_wide_non_clifford_program(gate):
    program = add_qubits(Program(1, [gate]), (2,) * 40)
    with pytest.raises(Intractable, match="not a static Clifford program"):
        difference(program, program)

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from random import Random

import pytest

from qcross.cases import plugins
from qcross.cases.pipelines import get_platform_constraints
from qcross.program import If, Measure, Operation, Program, Read, Register
from qcross.program.ordering import is_reordering
from qcross.reference import Intractable, Preserves, difference

H_GATE, X_GATE, CX_GATE = Operation("h", (0,)), Operation("x", (1,)), Operation("cx", (0, 1))
BIT_0, BIT_1 = ("c", 0), ("c", 1)
MEASURE = Measure((0,), (BIT_0,))
CONDITIONAL_X = If(Read((BIT_0,)), (X_GATE,))


@pytest.mark.parametrize(
    ("first_body", "second_body", "expected"),
    [
        ((H_GATE, X_GATE, CX_GATE), (X_GATE, H_GATE, CX_GATE), True),
        ((H_GATE, CX_GATE), (CX_GATE, H_GATE), False),
        ((H_GATE, MEASURE, CONDITIONAL_X), (H_GATE, CONDITIONAL_X, MEASURE), False),
        ((X_GATE, Measure((0, 1), (BIT_0, BIT_1))), (MEASURE, X_GATE, Measure((1,), (BIT_1,))), True),
        ((X_GATE, Measure((0, 1), (BIT_0, BIT_1))), (X_GATE, Measure((0, 1), (BIT_1, BIT_0))), False),
        ((H_GATE, Operation("gphase", (), (1.0,))), (H_GATE, Operation("gphase", (), (2.0,))), False),
    ],
)
def test_is_reordering_requires_disjoint_wires(first_body, second_body, expected):
    assert (
        is_reordering(*(Program(2, body, (Register("c", 2),)) for body in (first_body, second_body)))
        is expected
    )


@pytest.mark.parametrize("platform", ["qiskit", "cirq"])
def test_is_reordering_implies_equivalence(platform):
    constraints, verdicts = (
        replace(get_platform_constraints(plugins.load_platforms()[platform]), max_qubits=4),
        Counter(),
    )
    for rng in map(Random, range(300)):
        program = plugins.load_generators()["swarm"].generate_program(rng, constraints)
        if program is None or len(program.operations) < 2:
            continue
        nodes, index = list(program.operations), rng.randrange(1, len(program.operations))
        nodes.insert(index - 1, nodes.pop(index))
        swapped_program = replace(program, operations=tuple(nodes))
        verdicts[is_equivalent := is_reordering(program, swapped_program)] += 1
        if is_equivalent:
            with suppress(Intractable):
                result = difference(
                    program, swapped_program, Preserves.PHASE, from_zeros="gate:prepare" in program.features
                )
                assert result.distance < 1e-9 and result.phase < 1e-9
    assert min(verdicts[True], verdicts[False]) > 30

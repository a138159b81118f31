from itertools import product
from random import Random

import numpy as np
import pytest

from bloqs import GATES
from qcross import reference
from qcross.cases import plugins
from qcross.cases.pipelines import get_platform_constraints
from qcross.platforms.pyquil.gates import NATIVE_GATES
from qcross.platforms.pyquil.lowering import lower_program
from qcross.program import Compute, Measure, Modifier, Operation, Program, Read, Register, Store, Symbol, walk
from qcross.reference import Preserves

BUILD_OPTIONS = [{}, {"defgate": True}, {"defgate": True, "parametric": True}]


@pytest.mark.parametrize("build_options", BUILD_OPTIONS)
def test_lower_program_preserves_semantics(pyquil, build_options):
    rng, constraints = Random(1), get_platform_constraints(pyquil)
    programs = (plugins.load_generators()["swarm"].generate_program(rng, constraints) for _ in range(120))
    for program in filter(constraints.is_satisfied_by, filter(None, programs)):
        difference = reference.difference(program, lower_program(program, **build_options), Preserves.PHASE)
        assert max(difference.distance, difference.phase) < 1e-8, program


@pytest.mark.parametrize("gate", GATES.values(), ids=lambda gate: gate.name)
def test_forked_gate_is_inlined_without_definitions(gate):
    angles = tuple(0.3 + index for index in range(2 * len(gate.params)))
    node = Operation(gate.name, tuple(range(gate.num_qubits + 1)), angles, (Modifier("fork"),))
    program = Program(gate.num_qubits + 1, (node,))
    inlined_program = lower_program(program)
    assert {subgate.name for subgate in inlined_program.operations} <= NATIVE_GATES.keys()
    np.testing.assert_allclose(reference.unitary(inlined_program), reference.unitary(program), atol=1e-12)


@pytest.mark.parametrize(
    ("name", "angles", "build_options", "expected_names"),
    [
        ("rzx", (0.5,), {"defgate": True}, {"unitary"}),
        ("rzx", (0.5,), {"defgate": True, "parametric": True}, {"rzx"}),
        ("rzx", (Symbol("t", 0.5),), {"defgate": True}, {"cz", "rx"}),
        ("ryy", (0.5,), {"defgate": True}, {"ryy"}),
    ],
)
def test_build_options_select_gate_form(name, angles, build_options, expected_names):
    program = Program(2, (Operation(name, (0, 1), angles),))
    assert {node.name for node in walk(lower_program(program, **build_options).operations)} == expected_names


@pytest.mark.parametrize("operator", ["and", "or", "^", "==", "!=", "<", ">="])
def test_store_can_read_its_target_bit(operator):
    register = Register("c", 2)
    low_bit, high_bit = (Read((bit,)) for bit in register.bits)
    random_measurements = (Operation("h", (0,)), Operation("h", (1,)), Measure((0, 1), register.bits))
    for operands in product([low_bit, high_bit, Compute("not", (low_bit,)), 1], repeat=2):
        program = Program(
            2, (*random_measurements, Store(low_bit.bits, Compute(operator, operands))), (register,)
        )
        assert reference.difference(program, lower_program(program)).distance < 1e-12, operands
